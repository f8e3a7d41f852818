import numpy as np
import pytest
from scipy.spatial.distance import cdist

from foldback_camera.farthest_points import farthest_points


@pytest.mark.parametrize("extent", [(1, 1.4, 0.01), (0.3, 0.3, 0.3), (1, 0, 0), (0, 0, 0.5)])
def test_each_point_is_the_farthest_from_those_before_it(extent):
    points = (np.random.default_rng(0).random((5000, 3)) * extent).astype(np.float32)
    distances = cdist(points[farthest_points(points, 300)], points)
    left = np.minimum.accumulate(distances)[:-1]
    assert distances[0, 0] == 0
    np.testing.assert_allclose(left[range(299), distances[1:].argmin(1)], left.max(1), atol=1e-6)


def test_points_in_one_place_are_repeated():
    assert len(farthest_points(np.ones((50, 3), np.float32), 10)) == 10
