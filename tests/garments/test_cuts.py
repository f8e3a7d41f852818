"""Drawn outlines are garments that can be meshed, of the size that was asked for."""

import numpy as np
import pytest
import shapely

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import GARMENTS
from foldback_garments.categories import CATEGORIES, LANDMARKS
from foldback_garments.cuts import draw_outline
from foldback_garments.outline_checks import check_arrangement

HALF_SLIT = 0.0075


def _corner_sizes(category):
    kind = CATEGORIES[category]
    return [(width, length) for width in kind.width for length in kind.length or [width]]


def test_those_that_are_recognised_are_the_first_categories():
    assert tuple(CATEGORIES)[: len(GARMENTS)] == GARMENTS


@pytest.mark.parametrize("unusual", [False, True])
@pytest.mark.parametrize("category", CATEGORIES)
def test_an_outline_is_a_simple_polygon_with_its_landmarks_on_the_edge(category, unusual):
    rng = np.random.default_rng(0)
    for size in [None] * 8 + _corner_sizes(category) * 2 + [(0.25, 0.25)]:
        outline = draw_outline(category, rng, size, unusual)
        polygon = shapely.Polygon(outline.points)
        assert polygon.is_valid and polygon.exterior.is_ccw
        assert tuple(outline.landmarks) == LANDMARKS[outline.family]
        marks = shapely.points(list(outline.landmarks.values()))
        assert polygon.exterior.distance(marks).max() < 1e-9
        check_arrangement(outline)
        if size:
            assert polygon.bounds == pytest.approx([*np.divide(size, -2), *np.divide(size, 2)])


@pytest.mark.parametrize("category", ["pants", "tshirt", "long-tshirt"])
def test_no_slit_is_too_narrow_to_mesh(category):
    rng = np.random.default_rng(1)
    for size in _corner_sizes(category) * 3:
        polygon = shapely.Polygon(draw_outline(category, rng, size).points)
        assert polygon.buffer(HALF_SLIT).buffer(-HALF_SLIT).area - polygon.area < 3e-4


@pytest.mark.parametrize("category", CATEGORIES)
def test_giving_the_size_leaves_the_other_draws_alone(category):
    free, same, other = (np.random.default_rng(2) for _ in range(3))
    drawn = draw_outline(category, free)
    assert draw_outline(category, same, tuple(drawn.size)).points == pytest.approx(drawn.points)
    draw_outline(category, other, (0.6, 0.4))
    assert free.random() == other.random()


def test_an_unknown_category_is_refused_with_the_known_ones():
    with pytest.raises(FoldBackError, match=r"'sock'.*long-tshirt") as caught:
        draw_outline("sock", np.random.default_rng(0))
    assert caught.value.code == ErrorCode.UNKNOWN_GARMENT
