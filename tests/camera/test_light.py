from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from foldback_core.cell import TABLE_Z
from support.lit_tables import BLACK, BLUE, GREY, TOWEL, X, Y, box, garment_in, look, table

BLUE_TOWEL = TOWEL, BLUE, 0.003
WAVES = 0.01 * np.sin(9 * X + 7 * Y)


def shadow(where):
    return (1 - 0.35 * where)[:, None]


def iou(cloud, empty_table=None):
    found = garment_in(cloud, empty_table)
    return (found & TOWEL).sum() / (found | TOWEL).sum()


LIGHTS = {
    "darker": 0.7,
    "brighter and warmer": np.array([1.4, 1.3, 1.15]),
    "a shadow along the hem": shadow(box(0.86, 0, 0.1, 0.6)),
    "a soft shadow of an arm": shadow(np.exp(-(((Y - 0.2) / 0.05) ** 4)) * (X < 0.6)),
    "half in shade": shadow(X + Y > 0.6),
}


# An overlap of 0.97 is an outline that is 3 mm off, or half a cell.
@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("recorded", [None, table(light=shadow(box(0.5, 0.1, 0.3, 0.2)))])
def test_light_and_waves_do_not_move_the_outline(light, recorded):
    assert iou(table(BLUE_TOWEL, light=LIGHTS[light], lift=WAVES), recorded) > 0.97


@pytest.mark.parametrize("shade", [0.7, 1.3])
def test_grey_cloth_on_a_grey_table_is_found_and_the_shadow_beside_it_is_not(shade):
    cloth = TOWEL, shade * np.array(GREY), 0.002
    assert iou(table(cloth, light=shadow(box(0.35, 0.3, 0.3, 0.1)), lift=WAVES)) > 0.97


def test_a_shadow_in_the_shape_of_a_towel_is_not_one():
    assert not look(table(light=shadow(TOWEL), lift=WAVES)).garment.any()


PATTERNS = {
    "stripes": Y % 0.1 // 0.025 % 3 == 0,
    "a wide band": np.abs(Y) < 0.04,
    "a border": ~box(0.68, 0, 0.29, 0.49),
    "end bands": np.abs(Y) > 0.235,
}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_in_the_very_colour_of_the_table_is_part_of_the_garment(pattern):
    assert iou(table((TOWEL, BLUE, 0.004), (TOWEL & PATTERNS[pattern], GREY, 0))) > 0.94


def test_a_pool_of_light_around_the_garment_is_no_border():
    pool = 1 + 0.3 * np.exp(-((X - 0.68) ** 2 + Y**2) / 0.3**2)
    assert iou(table(BLUE_TOWEL, light=pool[:, None])) > 0.97


def test_a_recorded_mat_is_table_in_any_light_and_one_that_is_gone_does_no_harm():
    mat = box(0.8, 0.2, 0.4, 0.4), (0.2, 0.5, 0.2), 0.002
    later = {"light": np.array([0.8, 0.75, 0.65]), "lift": WAVES}
    assert iou(table(mat, BLUE_TOWEL, **later)) < 0.8
    assert iou(table(mat, BLUE_TOWEL, **later), table(mat)) > 0.95
    assert iou(table(BLUE_TOWEL, **later), table(mat)) > 0.97


def test_a_blurred_edge_stays_where_it_is():
    shape = len(np.unique(X)), -1
    share = ndimage.gaussian_filter(TOWEL.reshape(shape).astype(float), 1).reshape(-1, 1)
    assert iou(table((TOWEL, None, 0.003), light=1 + share * (np.divide(BLUE, GREY) - 1))) > 0.97


@pytest.mark.parametrize(("side", "every"), [(0.08, 1), (0.14, 1), (0.14, 5), (0.3, 13)])
def test_a_small_cloth_or_a_sparse_cloud_gains_no_table(side, every):
    square = box(0.7, 0, side, side)
    cloud = table((square, BLUE, 0.002))
    cloud = replace(cloud, points=cloud.points[::every], colors=cloud.colors[::every])
    found = garment_in(cloud)
    assert (found != square[::every]).sum() < 0.012 / side * square[::every].sum()


def test_cloth_may_cover_most_of_the_table():
    large = box(0.7, 0, 0.8, 1.0)
    assert np.mean(garment_in(table((large, BLACK, 0.002))) == large) > 0.99


def test_waves_in_depth_are_taken_out_of_the_table():
    view = look(table(BLUE_TOWEL, lift=WAVES))
    x, y, z = view.points[~view.garment].T
    assert np.std(z - view.table @ (x, y, np.ones_like(x))) < 0.002
    assert view.table_height(0.7, 0) == pytest.approx(TABLE_Z, abs=0.002)
