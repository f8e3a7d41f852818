"""Refusing a recognised garment that cannot be folded as it lies, with the true reason."""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_

import numpy as np
import shapely

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Settings
from foldback_core.types import Array, Observation
from foldback_garments.categories import CATEGORIES, FOLDING_AREA
from foldback_garments.outline_checks import too_large
from foldback_garments.recognition import Recognition, recognise
from foldback_garments.recognition.recogniser import LEAST_FIT
from foldback_garments.recognition.visibility import Cause, unseen_edges

_SIZE_SLACK = 0.06
"""How far a side may be beyond the range that the policy learned on, in metres."""
_OUTLIERS = 0.015
"""The share of the training garments at each end of a range that is left out of it."""
_AREA_SLACK = 0.04
"""How far the cloth may lie outside the folding area, in metres."""
_LEAST_COVER = 0.85
"""Of its corners' quadrilateral, for a rectangle of which only a corner is out of place."""
_NAMES = {"top": "a top", "pants": "pants", "rectangle": "a towel or a napkin"}
_CHECKS = "check the category, and that no part of it has the table's colour"
_UNSEEN: dict[Cause, str] = {
    "out of view": "it runs out of the camera's view or off the table near {}; move it inward",
    "behind an arm": "an arm hides its edge near {}; move it, or give the arm another home",
    "no depth": "the camera gives no depth at its edge near {}; is it dark or shiny there?",
}


class SizeRange(Settings):
    """The least and greatest width and length of a category's flat garments, in metres."""

    low: tuple[float, float]
    high: tuple[float, float]

    @classmethod
    def of(cls, sizes: Iterable[Array]) -> "SizeRange":
        """Less the few that were misjudged."""
        low, high = np.quantile(list(sizes), [_OUTLIERS, 1 - _OUTLIERS], axis=0).round(3)
        return cls(low=tuple(low), high=tuple(high))

    def __or__(self, other: "SizeRange") -> "SizeRange":
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return SizeRange(low=tuple(low), high=tuple(high))


def _unseen(places: dict[Cause, Array], *causes: Cause) -> str | None:
    for cause in causes:
        if cause in places:
            return _UNSEEN[cause].format("({:.2f}, {:.2f})".format(*places[cause]))
    return None


def _out_of_area(edge: Array) -> str | None:
    beyond = shapely.distance(FOLDING_AREA, shapely.points(edge))
    if beyond.max() <= _AREA_SLACK:
        return None
    x, y = edge[beyond.argmax()]
    near, right, far, left = FOLDING_AREA.bounds
    return (
        f"it is out of reach at ({x:.2f}, {y:.2f}); move or turn it to lie within x from "
        f"{near:.2f} to {far:.2f} and y from {right:.2f} to {left:.2f}"
    )


def is_flat_enough(found: Recognition) -> bool:
    """A rectangle of which only a corner is out of place needs no flattening: a pull mends it."""
    if found.family == "rectangle" and found.state == "folded":
        corners = shapely.Polygon(list(found.outline.landmarks.values()))
        return bool(shapely.Polygon(found.outline.points).area >= _LEAST_COVER * corners.area)
    return found.state == "flat"


def _not_flat(found: Recognition) -> str | None:
    return None if is_flat_enough(found) else f"it is {found.state}; lay it out flat"


def _wrong_outline(observation: Observation, found: Recognition) -> str | None:
    if found.fit >= LEAST_FIT:
        return None
    other = recognise(observation)
    if other.family != found.family and other.fit >= LEAST_FIT:
        return f"its outline is that of {_NAMES[other.family]}; {_CHECKS}"
    return (
        f"its outline is not that of {_NAMES[found.family]}; lay it flat, {_CHECKS}. Any flat "
        "outline folds as the category other"
    )


def _known_sizes(found: Recognition, sizes: Mapping[str, SizeRange]) -> SizeRange:
    """A top's width depends on how its sleeves lie, and a plain outline may lie either way."""
    if found.family in ("rectangle", "pants"):
        return sizes[found.category]
    kin = (name for name, category in CATEGORIES.items() if category.family == found.family)
    known = reduce(or_, (sizes[name] for name in kin if name in sizes))
    if found.family == "other":
        known |= SizeRange(low=known.low[::-1], high=known.high[::-1])
    return known


def _wrong_size(found: Recognition, sizes: SizeRange) -> str | None:
    size = found.outline.size
    if advice := too_large(found.outline.points, 2 * _AREA_SLACK):
        return f"it is too large: at {size[0]:.2f} by {size[1]:.2f} m, {advice}"
    large, small = (
        size > np.add(sizes.high, _SIZE_SLACK),
        size < np.subtract(sizes.low, _SIZE_SLACK),
    )
    if not (large | small).any():
        return None
    widths, lengths = (f"{a:.2f} to {b:.2f}" for a, b in zip(sizes.low, sizes.high, strict=True))
    return (
        f"it is too {'large' if large.any() else 'small'}: {size[0]:.2f} by {size[1]:.2f} m, "
        f"where the policy learned on {widths} by {lengths}"
    )


def require_foldable(
    observation: Observation, found: Recognition, sizes: Mapping[str, SizeRange]
) -> None:
    """Raise `UNFAMILIAR_GARMENT` with the first reason, since it may be the cause of the others."""
    edge = found.on_table(found.outline.points)
    unseen = unseen_edges(observation, edge)
    shape = _not_flat(found) or _wrong_outline(observation, found)
    size = _wrong_size(found, _known_sizes(found, sizes))
    if shape or size:
        # A garment that is seen in part seems folded or small. But a heap hides the table itself.
        hidden = found.state != "crumpled" and _unseen(unseen, *_UNSEEN)
        reason = hidden or shape or size
    else:
        reason = _out_of_area(edge) or _unseen(unseen, "out of view")
    if reason:
        message = f"cannot fold this as a {found.category}: {reason}"
        raise FoldBackError(ErrorCode.UNFAMILIAR_GARMENT, message.replace("a pants", "pants"))
