"""How far a fold's creases are from those of the known fold that it was meant to be."""

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.folds.creases import Crease, Stage, Strategy
from foldback_garments.folds.expectation import Expectation
from foldback_garments.folds.neatness import fold_error
from foldback_garments.folds.recipe import DEFAULT, read_recipe
from foldback_garments.folds.strategies import strategies_of
from foldback_garments.outline import Outline, turned
from foldback_garments.recognition import recognise_points

_PITCH = 0.008  # m between the points that stand for the flat cloth
_HEIGHT = 0.002  # m, of those points over the table
_LEAST_POINTS = 200
_THINNING = 7  # one point in this many is folded
_NEAR = 0.06  # m; a fold this near a known one was meant to be it, whatever its creases
_SAME_WAY = np.cos(np.radians(35))  # creases that are turned less than this run the same way
_SMALLER = 0.8  # of a known fold's footprint; misplaced creases do not fold a garment smaller


def crease_error(expected: Expectation) -> float:
    """The mean distance of the cloth from its place in the known fold that was meant, or 0.

    A plan that told its creases is expected to make those, so its error shows in the outline.
    """
    if len(expected.meant):
        return 0.0
    flat = shapely.Polygon(expected.flat).buffer(0)
    axes = (np.arange(low, high, _PITCH) for low, high in np.reshape(flat.bounds, (2, 2)).T)
    points = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    points = points[shapely.contains_xy(flat, *points.T)]
    if len(expected.creases) < 2 or len(points) < _LEAST_POINTS:
        return 0.0
    found = recognise_points(np.pad(points, ((0, 0), (0, 1)), constant_values=_HEIGHT))
    if found.doubt():
        return 0.0
    creases = turned(expected.creases - np.outer((1, 0), found.centre), -found.yaw)
    own = turned(points[::_THINNING] - found.centre, -found.yaw)
    return error_from_known_folds(found.outline, own, creases)


def error_from_known_folds(outline: Outline, points: Array, creases: Array) -> float:
    """Of (N, 2) points of the cloth and (C, 2, 2) creases, all in the outline's coordinates.

    It grows without limit as creases stray. It is 0 for a fold that was taught, which has
    another number of creases, has them in other directions, or ends clearly smaller.
    """
    stage = Stage(tuple(Crease(*each) for each in creases))
    planned, errors = Strategy("planned", outline.points, (stage,)), []
    for known in strategies_of(outline, read_recipe(DEFAULT)):
        if len(_directions(known)) == len(creases):
            error = fold_error(planned.fold(points), known.fold(points))
            if error < _NEAR or _is_attempt_at(known, planned):
                errors.append(error)
    return min(errors, default=0.0)


def _directions(strategy: Strategy) -> Array:
    return np.array([crease.outward for stage in strategy.stages for crease in stage.creases])


def _is_attempt_at(known: Strategy, planned: Strategy) -> bool:
    agreements = np.abs((_directions(known) * _directions(planned)).sum(axis=1))
    same_way = bool((agreements > _SAME_WAY).all())
    return same_way and planned.footprint_share > _SMALLER * known.footprint_share
