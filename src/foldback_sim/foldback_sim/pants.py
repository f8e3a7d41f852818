"""The outline and folding strategies of pants. Flat, the legs point along +y."""

import numpy as np
import shapely

from foldback_core.types import ARM_NAMES, ARMS, LEFT, RIGHT, Array
from foldback_sim.cell.garment import Garment
from foldback_sim.outlines import Cut, finished, with_left
from foldback_sim.strategy import ASTRIDE, Fold, Strategy, along_edge, bringing

_X, _Y = np.eye(2)
_WAIST, _CUFF_OUT, _CUFF_IN = 0, 2, 3


def pants(width: float, length: float, cut: Cut) -> tuple[Array, Array]:
    """The outline. Landmarks: per leg the waist's corner, the hip and the cuff's two corners."""
    half = width / 2
    # The waist follows the length, so a wide box holds slim legs that are spread apart.
    waist = min(length * cut.between(0.16, 0.26), half * cut.between(0.70, 0.80))
    rise = length * cut.between(0.32, 0.42)
    hip = np.array([waist + (half - waist) * cut.between(0.3, 0.65), rise])
    cuff = waist * cut.between(0.66, 0.86)
    outer = np.array([half, length - cuff * (half - hip[0]) / (length - rise)])
    leg = np.array([[waist, 0], hip, outer, [half - cuff, length]])
    corners = with_left(np.vstack([leg, [0.014, rise + 0.02], [0, rise]]))
    return finished(corners, np.concatenate([leg, leg * [-1, 1]]), (width, length), cut.rng)


def _strategy(garment: Garment, sign: int, waist_arm: int, last: int) -> Strategy:
    far, near = garment.landmarks.reshape(2, 4, 2)[::sign]
    grips = {
        waist_arm: along_edge(garment.outline, far[_WAIST], _Y, (0, 1)),
        1 - waist_arm: along_edge(garment.outline, far[_CUFF_OUT], -_Y, (0, 1)),
    }
    ends = near[_WAIST] * [0.5, 1], near[[_CUFF_OUT, _CUFF_IN]].mean(axis=0)
    start, goal = ends if last == waist_arm else ends[::-1]
    leg = shapely.Polygon(garment.outline) & shapely.box(0, -1, -sign, 1)
    spots = along_edge(shapely.get_coordinates(leg.convex_hull), start, _X, ASTRIDE)
    folds = Fold(np.zeros(2), sign * _X, grips), bringing(start, goal, {last: spots})
    laid = tuple(fold.on_table(garment) for fold in folds)
    return Strategy(f"legs-{ARM_NAMES[last]}", laid, preferred=last == waist_arm)


def pants_strategies(garment: Garment) -> list[Strategy]:
    """Both hands lay the far leg on the near one. One hand brings waist and cuffs together."""
    sign = 1 if np.cos(garment.yaw) > 0 else -1
    return [_strategy(garment, sign, RIGHT if sign > 0 else LEFT, last) for last in ARMS]
