"""Finding where expected cloth now lies, in views that are made by geometry."""

from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from foldback_garments.outline import turned
from foldback_garments.recognition.alignment import alignment, locator, onto_cloth, ring_of

EXPECTED = shapely.box(0.4, -0.2, 1.0, 0.2)
CORNER = np.array([0.98, 0.18])


def view_of(cloth):
    places = np.mgrid[0.2:1.3:0.006, -0.5:0.5:0.006].reshape(2, -1).T
    points = np.pad(places[shapely.contains_xy(cloth, *places.T)], ((0, 0), (0, 1)))
    return SimpleNamespace(
        garment_points=points, robot=points[:0], table=np.zeros(3), viewpoint=np.array([0.7, 0, 1])
    )


@pytest.mark.parametrize("shift", [(0.02, 0), (0, -0.03), (-0.015, 0.015)])
def test_a_corner_follows_a_garment_that_has_slid(shift):
    view = view_of(shapely.transform(EXPECTED, lambda points: points + shift))
    assert locator(EXPECTED, view)(CORNER) == pytest.approx(CORNER + shift, abs=0.006)


@pytest.mark.parametrize(
    "seen",
    [EXPECTED - shapely.box(0, -1, 2, -0.13), EXPECTED | shapely.box(0.3, -0.27, 1.1, -0.1)],
    ids=["a side is missing", "a shadow passes for cloth"],
)
def test_a_fault_in_the_mask_on_one_side_does_not_move_a_corner_on_the_other(seen):
    assert locator(EXPECTED, view_of(seen))(CORNER) == pytest.approx(CORNER, abs=0.006)


def test_a_pick_follows_a_corner_that_has_slipped_and_no_other_pick_moves():
    cloth = EXPECTED - shapely.Polygon([(0.9, 0.2), (1.0, 0.1), (1.0, 0.2)])
    view = view_of(cloth)
    view.dense = view_of(shapely.box(0, -1, 2, 1)).garment_points
    slipped, sound = onto_cloth(np.array([CORNER, CORNER * (1, -1)]), view)
    assert shapely.contains_xy(cloth, *slipped)
    assert np.linalg.norm(slipped - CORNER) < 0.07
    assert sound == pytest.approx(CORNER * (1, -1))


def test_a_pick_stays_where_an_arm_hides_the_cloth():
    hidden = shapely.box(0.9, 0.1, 1.1, 0.3)
    view = view_of(EXPECTED - hidden)
    view.dense, view.table_height = view.garment_points, lambda x, y: 0.0
    view.robot = (view_of(hidden).garment_points + view.viewpoint) / 2
    assert onto_cloth(CORNER[None], view)[0] == pytest.approx(CORNER)


def test_a_square_that_a_drag_has_turned_is_followed():
    ring, turn = ring_of(shapely.box(0.6, 0.4, 0.8, 0.6)), np.radians(35)
    edge = turned(ring - (0.7, 0.5), turn) + np.array([0.7, 0.5])
    assert alignment(ring, edge)[0] == pytest.approx(turn, abs=np.radians(3))
