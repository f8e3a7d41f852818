"""The frame and the corners of an outline that has no landmarks of its own."""

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.categories import LANDMARKS
from foldback_garments.outline import Outline, box_centre, turned

_HALF_TURN = 360  # directions that are tried in half a turn
_BOX_WEIGHT = 0.05  # m of asymmetry that a box of twice the area counts as
_ACROSS_COST = 0.002  # m, so that of two axes that serve alike, the longer is taken
_DIAGONALS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


def axis_yaw(points: Array) -> float:
    """The turn of the flat coordinates of a (K, 2) outline.

    Garments are their own mirror images. The least box would not do: it follows a skirt's side.
    """
    shape = shapely.Polygon(points).buffer(0)
    hull = shapely.get_coordinates(shape.convex_hull) - shapely.get_coordinates(shape.centroid)
    angles = np.arange(2 * _HALF_TURN) * np.pi / _HALF_TURN
    reach = (hull @ [np.cos(angles), np.sin(angles)]).max(axis=0)
    axes, offsets = np.arange(_HALF_TURN)[:, None], np.arange(0, _HALF_TURN, 6)
    asymmetry = np.abs(reach[axes + offsets] - reach[axes - offsets]).mean(axis=1)
    lengths = reach[:_HALF_TURN] + reach[_HALF_TURN:]
    widths = np.roll(lengths, _HALF_TURN // 2)
    boxes = lengths * widths
    costs = asymmetry + _BOX_WEIGHT * boxes / boxes.min() + _ACROSS_COST * (widths > lengths)
    best = int(costs.argmin())
    narrow_end = best if reach[best] >= reach[best + _HALF_TURN] else best + _HALF_TURN
    return float(angles[narrow_end] - np.pi / 2)


def plain_outline(category: str, points: Array) -> tuple[Outline, Array, float]:
    """The outline of (K, 2) anticlockwise points in flat coordinates, and their centre and turn."""
    yaw = axis_yaw(points)
    flat = turned(points, -yaw)
    middle = box_centre(flat)
    flat -= middle
    corners = flat[(flat / np.ptp(flat, axis=0) @ _DIAGONALS.T).argmax(axis=0)]
    landmarks = dict(zip(LANDMARKS["other"], corners, strict=True))
    return Outline(category, flat, landmarks), turned(middle, yaw), yaw
