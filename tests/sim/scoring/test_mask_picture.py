import numpy as np
import pytest
import shapely

from foldback_sim.scoring.pictures import draw_masks

CENTRE = np.array([0.68, 0.0])
PIXELS_PER_SQUARE_METRE = 480**2


def painted(shape):
    return np.array(draw_masks({"black": shape}, CENTRE))[..., 0] == 0


@pytest.mark.parametrize("radius", [1e-5, 0.03])
def test_a_mask_is_painted_whole_but_for_its_true_holes(radius):
    holes = shapely.MultiPoint([(0.6, -0.1), (0.8, 0.0), (0.6, 0.1)]).buffer(radius)
    shape = shapely.box(0.5, -0.2, 0.9, 0.2) - holes
    assert painted(shape).sum() == pytest.approx(shape.area * PIXELS_PER_SQUARE_METRE, rel=0.005)


def test_the_robot_is_at_the_bottom_and_its_left_on_the_left():
    rows, columns = np.nonzero(painted(shapely.box(0.4, 0.1, 0.5, 0.2)))
    assert columns.max() < 320 < rows.min()
