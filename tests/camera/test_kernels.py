"""The compiled steps of ingest, against the same done plainly."""

import numpy as np

from foldback_camera.grid import Grid


def test_every_point_has_a_cell_inside_the_border():
    points = np.random.default_rng(0).uniform(-0.5, 0.3, (5000, 3)).astype(np.float32)
    cells, shape, pitch, _ = Grid.over(points, 0.008, 2, border=2)
    found = np.column_stack(np.unravel_index(cells, shape))
    assert np.array_equal(found - 2, (points[:, :2] - points[:, :2].min(axis=0)) / pitch // 1)
    assert tuple(found.max(axis=0) + 3) == shape
