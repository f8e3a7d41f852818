"""What an outline must be for a garment to be simulated and folded from it."""

import re

import numpy as np
import shapely

from foldback_core.errors import bad_input
from foldback_core.types import Array
from foldback_garments.categories import FOLDING_AREA
from foldback_garments.outline import Outline, least_box

_LIKELY_UNITS = {"millimetres or pixels": (150, 5000), "centimetres or inches": (10, 150)}
"""What an outline is probably measured in, by the longer side of its bounding box."""
_FARTHEST = 1e6
_LEAST_SIDE = 0.10
_OFF_CLOTH = 0.04
"""How far a landmark may lie outside the outline."""
_TURNS = np.radians(np.arange(0, 180, 0.25))
_LEAST_CORNER_SHARE = 0.6
"""How much of a rectangle's area its four corners must span."""
_LEAST_STEP = 0.02
_ABOVE = {
    "top": [("hem_{}", "armpit_{}"), ("armpit_{}", "shoulder_{}"), ("armpit_{}", "neck_{}")],
    "pants": [("waist_{}", "crotch"), ("waist_{}", "cuff_outer_{}"), ("waist_{}", "cuff_inner_{}")],
}
"""Pairs of landmarks, of which the second lies farther along +y."""
_APART = {"top": ("hem", "armpit", "shoulder", "cuff_high"), "pants": ("waist", "cuff_outer")}
"""The landmarks whose left and right lie on either side of the garment's middle."""


def check_shape(points: Array, landmarks: dict[str, Array]) -> None:
    """Refuse unless (K, 2) points, in any frame, bound a garment that has these landmarks on it."""
    if np.abs([*points, *landmarks.values()]).max() > _FARTHEST:
        raise bad_input(f"it has a coordinate beyond {_FARTHEST:,.0f}; give x, y in metres")
    _check_units(np.ptp(points, axis=0))
    polygon = shapely.Polygon(points)
    _check_size(polygon.convex_hull)
    if not polygon.is_valid:
        place = re.findall(r"-?\d[\d.e+-]*", shapely.is_valid_reason(polygon))
        near = ", ".join(f"{float(value):.3f}" for value in place)
        raise bad_input(f"the outline crosses itself near ({near}); list its points in order")
    if polygon.area < _LEAST_SIDE**2:
        raise bad_input(f"the outline is too small: it encloses {polygon.area * 1e4:.0f} cm2")
    for name, point in landmarks.items():
        if (distance := polygon.distance(shapely.Point(point))) > _OFF_CLOTH:
            raise bad_input(f"the landmark {name} lies {distance:.3g} m off the cloth")


def check_arrangement(outline: Outline) -> None:
    """Refuse unless the landmarks lie as a garment's do, so that creases can follow from them."""
    marks = outline.landmarks
    if outline.family == "other":
        return
    if outline.family == "rectangle":
        spanned = shapely.MultiPoint(list(marks.values())).convex_hull.area
        if spanned < _LEAST_CORNER_SHARE * shapely.Polygon(outline.points).area:
            raise bad_input("the landmarks corner_0 to corner_3 are not at the four corners")
        return
    for name in _APART[outline.family]:
        if marks[f"{name}_right"][0] - marks[f"{name}_left"][0] < 2 * _LEAST_STEP:
            raise bad_input(f"the landmarks {name}_left and {name}_right are not on opposite sides")
    for pair in _ABOVE[outline.family]:
        for side in ("left", "right"):
            low, high = (name.format(side) for name in pair)
            if marks[high][1] - marks[low][1] < _LEAST_STEP:
                raise bad_input(f"the landmarks {low} and {high} are swapped or in one place")


def _check_units(size: Array) -> None:
    for units, (low, high) in _LIKELY_UNITS.items():
        if low <= size.max() < high:
            raise bad_input(
                f"the outline measures {size[0]:.0f} by {size[1]:.0f}, so it seems to be in "
                f"{units}; give it in metres"
            )


def _check_size(hull: shapely.Geometry) -> None:
    short, long = least_box(corners := shapely.get_coordinates(hull))
    size = f"{short:.3g} by {long:.3g} m"
    if short < _LEAST_SIDE:
        raise bad_input(
            f"the outline is too small: {size}, and the least is {_LEAST_SIDE} m a side"
        )
    if advice := too_large(corners):
        raise bad_input(f"the outline is too large: at {size}, {advice}")


def too_large(points: Array, slack: float = 0.0) -> str | None:
    """If (K, 2) points fit the folding area at no turn, that and what would make them fit."""
    corners = shapely.get_coordinates(shapely.multipoints(points).convex_hull.simplify(1e-4))
    # Each direction's extent; that at right angles to it is half the list away.
    spans = np.ptp(corners @ [np.cos(_TURNS), np.sin(_TURNS)], axis=0)
    depth, breadth = np.ptp(shapely.get_coordinates(FOLDING_AREA), axis=0)
    excess = np.array([spans - depth, np.roll(spans, len(spans) // 2) - breadth])
    too_wide, too_long = excess[:, excess.max(axis=0).argmin()]
    if max(too_wide, too_long) <= slack + 1e-9:
        return None
    least = {"narrower": too_wide, "shorter": too_long}
    needs = " and ".join(f"{100 * by + 0.5:.0f} cm {how}" for how, by in least.items() if by > 0)
    return (
        f"it fits the folding area of {depth:.2f} by {breadth:.2f} m at no turn. It must be "
        f"{needs}: lay its sleeves in, or fold it in half by hand, and ask for the category other"
    )
