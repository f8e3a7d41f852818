"""Laying flat a rectangle's one corner that is folded over, or pushed in behind a ridge."""

from collections.abc import Iterator

import numpy as np
import shapely

from foldback_garments.outline import turned
from foldback_garments.recognition import Recognition
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.preparation.motions import LIFT, LOW, PRESS, Carry

MOVE = "corner"
_LEAST_MISSING = 0.025  # m from where a corner belongs to the nearest cloth
_RIM_DEPTH = 0.015  # m; the edge this near the missing corner is a crease or a tip
_LEAST_CREASE = 0.08  # m wide; a tip is narrower
_INSET = 0.028  # m from the corner's tip to the pick
_ABOVE_LOWER_LAYER = 0.0045  # m from a layer's middle to fingertips that leave it on the table
_LOWER = 0.0015  # m


def corner_pulls(seen: Silhouette, found: Recognition, misses: int) -> Iterator[Carry]:
    """On a flap the fingers close between the layers, and lower for each time that they missed."""
    corners = shapely.points([point[:2] for point in found.landmarks.values()])
    ways = shapely.shortest_line(seen.shape.convex_hull, corners)
    near, corner = shapely.get_coordinates(ways[shapely.length(ways).argmax()])
    if (missing := float(np.linalg.norm(corner - near))) < _LEAST_MISSING:
        return
    outward = (corner - near) / missing
    rim = seen.edge[(seen.edge - near) @ outward > -_RIM_DEPTH]
    pick, height = near - _INSET * outward, PRESS
    if np.ptp(rim @ turned(outward, np.pi / 2)) > _LEAST_CREASE:
        pick = near - (missing - _INSET) * outward
        height = float(np.median(seen.points[:, 2])) / 2 + _ABOVE_LOWER_LAYER - _LOWER * misses
    way = corner - _INSET * outward - pick
    path = (0, height), (0.1, LIFT), (0.5, LIFT), (1, LOW)
    waypoints = np.array([[(*(pick + share * way), z)] for share, z in path])
    yield Carry(waypoints, "laying a corner flat", MOVE)
