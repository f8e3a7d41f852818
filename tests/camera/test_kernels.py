"""The compiled steps of ingest, against the same done plainly."""

import numpy as np
import pytest

from foldback_camera.cropping import crop
from foldback_camera.grid import Grid
from foldback_core.cell import Cell
from foldback_core.robot.camera_frames import camera_in_base
from foldback_core.settings import IngestSettings
from foldback_core.types import Cloud


@pytest.mark.parametrize("frame", ["optical", "body", "base"])
def test_a_crop_keeps_the_points_in_the_box_with_their_colours(frame):
    rng, box = np.random.default_rng(0), IngestSettings().crop
    points = rng.uniform(-1.5, 1.5, (60, 80, 4)).astype(np.float32)[..., :3]
    points[::7, ::3, 1], points[::5, ::4, 2] = np.nan, np.inf
    cloud = Cloud(points, rng.integers(256, size=points.shape, dtype=np.uint8), frame)
    transform = camera_in_base(Cell().camera, frame)
    with np.errstate(invalid="ignore"):
        moved = points @ transform[:3, :3].T + transform[:3, 3]
    inside = ((moved >= box.low) & (moved <= box.high)).all(axis=2)
    cropped = crop(cloud, Cell(), box)
    assert inside.sum() > 50
    assert cropped.points == pytest.approx(moved[inside], abs=1e-6)
    assert np.array_equal(cropped.colors, cloud.colors[inside])


def test_every_point_has_a_cell_inside_the_border():
    points = np.random.default_rng(0).uniform(-0.5, 0.3, (5000, 3)).astype(np.float32)
    cells, shape, pitch, _ = Grid.over(points, 0.008, 2, border=2)
    found = np.column_stack(np.unravel_index(cells, shape))
    assert np.array_equal(found - 2, (points[:, :2] - points[:, :2].min(axis=0)) / pitch // 1)
    assert tuple(found.max(axis=0) + 3) == shape
