"""Refusing a recognised garment that cannot be folded as it lies, with the true reason."""

from collections.abc import Iterable

import numpy as np
import shapely
from scipy.spatial import KDTree

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Settings
from foldback_core.types import Array, Observation
from foldback_garments.categories import FOLDING_AREA
from foldback_garments.outline import box_sides
from foldback_garments.recognition import Recognition, recognise
from foldback_garments.recognition.recogniser import LEAST_FIT

_SIZE_SLACK, _OUTLIERS = 0.06, 0.015
_AREA_SLACK = 0.04
_LEAST_COVER = 0.85
"""Of its corners' quadrilateral, for a rectangle of which only a corner is out of place."""
_RECTANGULAR, _FLARED = 0.92, 0.87
_BEYOND_EDGE, _SEEN_WITHIN, _LONGEST_UNSEEN, _RIM_PITCH = 0.03, 0.022, 0.15, 0.01
_TREE_POINTS = 30_000
_NAMES = {"top": "a top", "pants": "pants", "rectangle": "a towel or a napkin"}
_CHECKS = "check the category, and that no part of it has the table's colour"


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


def _out_of_view(observation: Observation, edge: Array) -> str | None:
    """Where the camera sees the garment's edge, it also sees table just beyond."""
    ring = shapely.Polygon(edge).convex_hull.buffer(_BEYOND_EDGE).exterior
    around = shapely.get_coordinates(ring.interpolate(np.arange(0, ring.length, _RIM_PITCH)))
    stride = max(len(observation.dense) // _TREE_POINTS, 2)
    tree = KDTree(observation.dense[::stride, :2], balanced_tree=False)
    unseen = np.isinf(tree.query(around, distance_upper_bound=_SEEN_WITHIN)[0])
    if unseen.sum() * _RIM_PITCH < _LONGEST_UNSEEN:
        return None
    x, y = around[unseen][unseen.sum() // 2]
    return f"it runs out of the camera's view near ({x:.2f}, {y:.2f}); move it, or the camera"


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
    """The policy itself mends a rectangle of which only a corner is out of place."""
    if found.family == "rectangle" and found.state == "folded":
        corners = shapely.Polygon(list(found.outline.landmarks.values()))
        return bool(shapely.Polygon(found.outline.points).area >= _LEAST_COVER * corners.area)
    return found.state == "flat"


def _not_flat(found: Recognition) -> str | None:
    return None if is_flat_enough(found) else f"it is {found.state}; lay it out flat"


def _box_sides(found: Recognition) -> Array | None:
    """Of a rectangle that fills its least box. The net knows only those of the usual sizes."""
    outline = shapely.Polygon(found.outline.points)
    return box_sides(outline, _RECTANGULAR) if found.family == "rectangle" else None


def _are_shorts(found: Recognition) -> bool:
    """With next to no gap between their legs, the net takes them for a flat rectangle."""
    outline = shapely.Polygon(found.outline.points)
    taken = (found.family, found.state) == ("rectangle", "flat") and found.fit >= LEAST_FIT
    return taken and box_sides(outline, _FLARED) is None


def _wrong_outline(observation: Observation, found: Recognition) -> str | None:
    if found.fit >= LEAST_FIT or _box_sides(found) is not None:
        return None
    other = recognise(observation)
    if found.family == "pants" and _are_shorts(other):
        return None
    if other.family != found.family and other.fit >= LEAST_FIT:
        return f"its outline is that of {_NAMES[other.family]}; {_CHECKS}"
    return f"its outline is not that of {_NAMES[found.family]}; lay it flat, {_CHECKS}"


def _wrong_size(found: Recognition, sizes: SizeRange) -> str | None:
    sides = _box_sides(found)
    size = found.outline.size if sides is None else sides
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


def require_foldable(observation: Observation, found: Recognition, sizes: SizeRange) -> None:
    """Raise `UNFAMILIAR_GARMENT` with the first reason, since it may be the cause of the others."""
    edge = found.on_table(found.outline.points)
    reason = (
        _out_of_area(edge)
        # A heap hides the table behind it, and a garment that is partly out of view seems folded.
        or (found.state == "crumpled" and _not_flat(found))
        or _out_of_view(observation, edge)
        or _not_flat(found)
        or _wrong_outline(observation, found)
        or _wrong_size(found, sizes)
    )
    if reason:
        message = f"cannot fold this as a {found.category}: {reason}"
        raise FoldBackError(ErrorCode.UNFAMILIAR_GARMENT, message.replace("a pants", "pants"))
