"""What the network is shown of one stage: points along the flap's rim, as its crease sees them.

Nothing tells it the category or the recipe, so every flap of every garment teaches the others.
"""

from functools import lru_cache
from typing import NamedTuple, get_args

import numpy as np
import shapely

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.types import Array
from foldback_garments.categories import Family
from foldback_garments.folds.creases import Crease
from foldback_garments.outline import turned
from foldback_garments.routes.goals import MoveKind, StageGoal
from foldback_garments.routes.grips import inner_ring
from foldback_garments.routes.router import SHOULDERS
from foldback_policy.network.fold_frame import FAMILIES

RIM_POINTS = 64
FEATURES = 63
_KINDS = get_args(MoveKind)
_INSETS = (0.018, 0.008)  # m from the edge to the rim; the second for a flap that has no room
_PITCH = 0.003  # m between the points from which the rim's are chosen
_NEIGHBOURS = np.array([-30, -13, -5, 5, 13, 30])  # in pitches along the rim
_ANGLES = np.array([-1.57, -1.1, -0.8, -0.5, 0, 0.5, 0.8, 1.1, 1.57])  # from the flap's direction
_NEAR = 0.02  # m; distances are shown on this scale, and on the next
_FAR = 0.15  # m
_USUAL_REACH = 0.85  # m from a shoulder


class StageInput(NamedTuple):
    """Positions are in the garment's flat coordinates. A batch has a leading axis on each."""

    features: Array
    """(RIM_POINTS, FEATURES)"""
    points: Array
    """(RIM_POINTS, 2)"""
    outward: Array
    """(RIM_POINTS, 2) the direction of each point's flap."""
    images: Array
    """(RIM_POINTS, 2) where the stage takes each point."""
    turns_over: Array
    """() 1 for a fold, and 0 for a drag."""


def _rim(goal: StageGoal, flap: int, count: int) -> tuple[Array, Array] | None:
    """(count, 2) points within the flap, and the (count, 6, 2) ways to their neighbours."""
    for inset in _INSETS:
        if (ring := inner_ring(goal.cores[flap], inset)).is_empty:
            continue
        places = np.arange(0, ring.length, _PITCH)
        points = shapely.get_coordinates(shapely.line_interpolate_point(ring, places))
        if len(inside := np.flatnonzero(goal.flaps[flap].beyond(points) > 0)):
            chosen = inside[np.linspace(0, len(inside) - 1, count).round().astype(int)]
            around = points[(chosen[:, None] + _NEIGHBOURS) % len(points)]
            return points[chosen], around - points[chosen, None]
    return None


def _shape_features(goal: StageGoal, flap: Crease, points: Array, around: Array) -> Array:
    axes = np.array([flap.outward, flap.along]).T
    own = (points - flap.point) @ axes
    # How far the rim reaches beyond each point, in several directions, tells the corners.
    reach = own @ [np.cos(_ANGLES), np.sin(_ANGLES)]
    gaps = reach.max(axis=0) - reach
    bends = around @ axes / (_PITCH * abs(_NEIGHBOURS[:, None]))
    to_edge = shapely.distance(goal.shape.exterior, shapely.points(points))
    sizes = np.tile([own[:, 0].max(), np.ptp(own[:, 1])], (len(own), 1))
    lengths = np.column_stack([own[:, 0], sizes, to_edge]) / _FAR
    near, far = np.tanh(gaps / _NEAR), np.tanh(gaps / _FAR)
    return np.column_stack([lengths, near, far, bends.reshape(len(own), -1)])


def _reach_features(ends: Array, outward: Array) -> Array:
    """From the (N, 2, 2) picks and places, and the flap's direction, all in `base`."""
    reaches = np.linalg.norm(ends[:, :, None] - SHOULDERS, axis=-1) - _USUAL_REACH
    parts = (ends - TABLE_MIDDLE) / _FAR, reaches / _FAR, outward
    return np.column_stack([part.reshape(len(ends), -1) for part in parts])


@lru_cache(maxsize=64)
def stage_input(
    goal: StageGoal, family: Family, x: float, y: float, yaw: float
) -> StageInput | None:
    """For a garment that was laid with its centre at x and y. None if a flap cannot be held."""
    count, parts = RIM_POINTS // len(goal.flaps), []
    for index, flap in enumerate(goal.flaps):
        if (rim := _rim(goal, index, count)) is None:
            return None
        parts.append((_shape_features(goal, flap, *rim), rim[0], np.tile(flap.outward, (count, 1))))
    shapes, points, outward = map(np.concatenate, zip(*parts, strict=True))
    images = goal.apply(points)
    ends = turned(np.stack([points, images], 1), yaw) + (x, y)  # noqa: RUF005
    stage = [
        *(goal.kind == kind for kind in _KINDS),
        *(family == each for each in FAMILIES),
        goal.flap_layers - 1,
        goal.stack_under_flap - 1,
        len(goal.layers) == 1,
        np.linalg.norm(goal.drag) / _FAR,
    ]
    own = shapes, _reach_features(ends, turned(outward, yaw)), outward
    features = np.column_stack([*own, np.tile(stage, (RIM_POINTS, 1))])
    arrays = features, points, outward, images, np.array(not goal.drag.any())
    return StageInput(*(array.astype(np.float32) for array in arrays))
