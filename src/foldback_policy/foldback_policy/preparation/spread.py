"""Telling whether a garment has been flattened. The net alone takes some folded shapes for flat."""

from collections.abc import Sequence

import numpy as np
import shapely

from foldback_core.types import Array, Preparation
from foldback_garments.outline import box_sides
from foldback_garments.recognition import Recognition
from foldback_garments.recognition.recogniser import LEAST_FIT
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.preparation.grips import INSET, Side, inside, sides_of
from foldback_policy.preparation.history import History
from foldback_policy.preparation.pulls import ROLL_HEIGHT

SURE, CERTAIN = 0.7, 0.95
"""Fits from which the landmarks are believed, and from which the family is."""
MOST_LOPSIDED = 0.045
_MOST_RELIEF, _LEAST_SYMMETRY, _PLAINLY_SYMMETRIC = 0.013, 0.91, 0.95
_PATIENCE, _EASED_RELIEF, _EASED_SHARE, _NEAR_SYMMETRY = 2, 0.022, 0.91, 0.84
"""After so many moves that left its area as it is, what remains are creases that have set."""
_RIM_POINTS, _RIM_INSET, _RIM_QUANTILE, _TUCK_HEIGHT, _UNTUCKINGS = 19, 0.018, 0.3, 0.0038, 2
_SAME_AREA, _NARROWEST, _BOXY = 0.04, 0.255, 0.86
_NARROWEST_HALF = 0.135
"""Of the smallest napkin, nearly, in metres."""
_THINNEST_STACK = 0.008
"""The height of the three or more layers that any garment makes at under that width, in metres."""


def pair_of(found: Recognition, name: str) -> Array:
    """(2, 2) the left and right landmarks, on the table."""
    return np.array([found.landmarks[f"{name}_{side}"][:2] for side in ("left", "right")])


def lopsidedness(found: Recognition) -> float:
    """How much farther a top reaches to its right than to its left."""
    marks, across = found.outline.landmarks, found.outline.points[:, 0]
    return float(across.max() + across.min() - marks["hem_left"][0] - marks["hem_right"][0])


def is_too_narrow(found: Recognition) -> bool:
    """For any garment. A napkin that is folded exactly in half looks like a towel."""
    return bool(found.outline.size.min() < _NARROWEST)


def is_a_scrap(seen: Silhouette, found: Recognition) -> bool:
    """Whether it is too narrow and too thin to be any garment, however that were folded."""
    narrow = found.outline.size.min() < _NARROWEST_HALF
    return bool(narrow and np.median(seen.points[:, 2]) < _THINNEST_STACK)


def _symmetry(found: Recognition) -> float:
    """How far the outline agrees with its mirror image, or a rectangle's with its corners' box."""
    shape = shapely.Polygon(found.outline.points)
    if found.family == "rectangle":
        box = shapely.oriented_envelope(shapely.Polygon(list(found.outline.landmarks.values())))
        return float((shape & box).area / (shape | box).area)
    middle = np.mean([point[0] for point in found.outline.landmarks.values()])
    image = shapely.Polygon(found.outline.points * (-1, 1) + (2 * middle, 0))
    return float((shape & image).area / shape.area)


def _sleeves_are_out(found: Recognition, past: History) -> bool:
    """After any other lay a top's neck or sleeves may lie folded, and it still seem flat."""
    return past.ends_with("side") and abs(lopsidedness(found)) < MOST_LOPSIDED


def is_halved(seen: Silhouette) -> bool:
    """Whether it is a rectangle that is too narrow for any garment."""
    sides = box_sides(seen.shape, _BOXY)
    return bool(sides is not None and sides[0] < _NARROWEST)


def tucked_side(seen: Silhouette) -> Side | None:
    """Of a rectangle. Its outline hides a flap along a whole side, but that side stands higher."""
    if box_sides(seen.shape, _BOXY) is None:
        return None

    def roll(side: Side) -> float:
        along = np.linspace(side.picks[0], side.picks[1], _RIM_POINTS)[2:-2]
        rim = inside(seen.shape, along, _RIM_INSET)
        return float(np.quantile(seen.heights.at(rim), _RIM_QUANTILE))

    side = max(sides_of(seen.shape, INSET, 0), key=roll)
    return side if roll(side) - np.median(seen.points[:, 2]) > _TUCK_HEIGHT else None


def is_nearly_spread(seen: Silhouette, found: Recognition) -> bool:
    """Whether most of it is one layer, in about a garment's shape."""
    single = np.median(seen.points[:, 2]) < ROLL_HEIGHT
    shaped = _symmetry(found) > _NEAR_SYMMETRY or (found.state == "flat" and found.fit > CERTAIN)
    return bool(single and found.fit > SURE and shaped)


def is_spread(seen: Silhouette, found: Recognition, done: Sequence[Preparation]) -> bool:
    past, area, symmetry = History(done), seen.shape.area, _symmetry(found)
    settled = (abs(past.areas / area - 1) < _SAME_AREA).sum() >= _PATIENCE
    settled |= past.ends_with(*["side"] * (_PATIENCE + 1))
    leaves_a_fold = ("draw",), ("draw", "lay"), ("peel",), ("untuck",)
    return (
        found.state == "flat"
        and found.fit > (LEAST_FIT if symmetry > _PLAINLY_SYMMETRIC else SURE)
        and seen.relief < (_EASED_RELIEF if settled else _MOST_RELIEF)
        and area > (_EASED_SHARE if settled else 1 - _SAME_AREA) * max(step.area for step in done)
        and symmetry > (_NEAR_SYMMETRY if settled else _LEAST_SYMMETRY)
        and not any(past.ends_with(*moves) for moves in leaves_a_fold)
        and (settled or found.family != "top" or _sleeves_are_out(found, past))
        and not is_too_narrow(found)
        and (past.moves.count("untuck") >= _UNTUCKINGS or not tucked_side(seen))
    )
