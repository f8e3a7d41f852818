"""How far a fold's creases are from those of the known fold that it was meant to be."""

import numpy as np
import shapely

from foldback_garments.folds.creases import Crease, Stage
from foldback_garments.folds.expectation import Expectation
from foldback_garments.folds.neatness import fold_error
from foldback_garments.folds.strategies import strategies_of
from foldback_garments.outline import turned
from foldback_garments.recognition import recognise_points

_PITCH, _HEIGHT, _LEAST_POINTS, _THINNING = 0.008, 0.002, 200, 7
_MEANT_OTHERWISE = 0.06
"""A fold that is farther than this from every known one was taught, and may be right."""


def crease_error(expected: Expectation) -> float:
    """The mean distance of the cloth from its place in the nearest known fold, or else 0."""
    flat = shapely.Polygon(expected.flat).buffer(0)
    axes = (np.arange(low, high, _PITCH) for low, high in np.reshape(flat.bounds, (2, 2)).T)
    points = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    points = points[shapely.contains_xy(flat, *points.T)]
    if len(expected.creases) < 2 or len(points) < _LEAST_POINTS:
        return 0.0
    found = recognise_points(np.pad(points, ((0, 0), (0, 1)), constant_values=_HEIGHT))
    if found.doubt():
        return 0.0
    points = points[::_THINNING]
    folded = Stage("first-half", tuple(Crease(*each) for each in expected.creases)).fold(points)
    own = turned(points - found.centre, -found.yaw)
    errors = [
        fold_error(folded, strategy.fold(own))
        for strategy in strategies_of(found.outline)
        if sum(len(stage.creases) for stage in strategy.stages) == len(expected.creases)
    ]
    return min((error for error in errors if error < _MEANT_OTHERWISE), default=0.0)
