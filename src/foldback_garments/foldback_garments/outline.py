"""A flat garment's outline and landmarks, and the frame that they are given in."""

from dataclasses import dataclass

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.categories import LANDMARKS, Family, category_named

_AXIS_ENDS = {"top": (("hem",), ("armpit", "shoulder")), "pants": (("waist",), ("cuff_outer",))}
"""The pairs of landmarks at the -y end of a garment, and those toward its +y end."""


@dataclass(frozen=True, eq=False)
class Outline:
    """A garment in flat coordinates: metres from the centre of its bounding box.

    A top's neck and the pants' legs point along +y, and `_right` landmarks lie toward +x. A
    rectangle's long side runs along y, and its corners go anticlockwise from (-x, -y). Any
    other shape's axis of symmetry runs along y, with its narrower end toward +y.
    """

    category: str
    points: Array
    """(K, 2), anticlockwise. The first is not repeated."""
    landmarks: dict[str, Array]
    """(2,) for each of the family's `LANDMARKS`, in that order."""

    @property
    def family(self) -> Family:
        return category_named(self.category).family

    @property
    def size(self) -> Array:
        """The bounding box's width and length."""
        return np.ptp(self.points, axis=0)

    def mirrored(self) -> "Outline":
        """As it lies face down."""
        marks = sides_swapped(np.array(list(self.landmarks.values())) * (-1, 1))
        landmarks = dict(zip(self.landmarks, marks, strict=True))
        return Outline(self.category, self.points[::-1] * (-1, 1), landmarks)


def sides_swapped(landmarks: Array) -> Array:
    """(L, 2) in a family's order, which has left and right in pairs before any in the middle."""
    return landmarks[np.minimum(np.arange(len(landmarks)) ^ 1, len(landmarks) - 1)]


def turned(points: Array, angle: float) -> Array:
    """(..., 2) points, turned anticlockwise about the origin."""
    cos, sin = np.cos(angle), np.sin(angle)
    return points @ np.array([[cos, sin], [-sin, cos]])


def rigid_fit(points: Array, goal: Array, weights: Array | None = None) -> tuple[float, Array]:
    """The turn about the origin, and then the shift, that take (N, 2) points nearest their goal."""
    start, end = (np.average(each, 0, weights) for each in (points, goal))
    spokes = (points - start) @ [1, 1j] * (1 if weights is None else weights)
    turn = float(np.angle(np.vdot(spokes, (goal - end) @ [1, 1j])))
    return turn, end - turned(start, turn)


def box_centre(points: Array) -> Array:
    """The centre of the bounding box of (K, 2) points."""
    return (points.min(axis=0) + points.max(axis=0)) / 2


def yaw_of(family: Family, landmarks: dict[str, Array]) -> float:
    """The angle by which flat coordinates are turned, in the frame of these (x, y) landmarks.

    It does not matter which side is called left. Of a rectangle's two answers, this is the one
    within a quarter turn of zero, and its corners may be numbered in any order.
    """
    if family == "rectangle":
        return _rectangle_yaw(np.array([landmarks[name] for name in LANDMARKS[family]]))
    start, end = (
        np.mean([landmarks[f"{name}_{side}"] for name in names for side in ("left", "right")], 0)
        for names in _AXIS_ENDS[family]
    )
    x, y = end - start
    return float(np.arctan2(-x, y))


def anticlockwise(corners: Array) -> Array:
    """(4, 2) corners in order, from the one toward (-x, -y)."""
    x, y = (corners - corners.mean(axis=0)).T
    ring = corners[np.argsort(np.arctan2(y, x))]
    return np.roll(ring, -np.argmin(ring.sum(axis=1)), axis=0)


def _rectangle_yaw(corners: Array) -> float:
    a, b, c, d = anticlockwise(corners)
    x, y = max(d - a + c - b, b - a + c - d, key=lambda side: float(side @ side))
    return float((np.arctan2(-x, y) + np.pi / 2) % np.pi - np.pi / 2)


def largest_part(shape: shapely.Geometry) -> shapely.Polygon:
    """Without its holes."""
    return shapely.Polygon(max(shapely.get_parts(shape), key=shapely.area).exterior)


def least_box(points: Array) -> Array:
    """(2,) the sides of the least rectangle that holds (K, 2) points, the shorter first."""
    box = shapely.get_coordinates(shapely.oriented_envelope(shapely.linestrings(points)))
    sides = np.linalg.norm(np.diff(box[:3], axis=0), axis=1)
    return np.sort(np.pad(sides, (0, 2 - len(sides))))  # Points in a line have only one.


def box_sides(shape: shapely.Polygon, least_share: float) -> Array | None:
    """(2,) of its least box, the shorter first, if it fills that share of it."""
    sides = least_box(shapely.get_coordinates(shape))
    return sides if shape.area >= least_share * sides.prod() else None
