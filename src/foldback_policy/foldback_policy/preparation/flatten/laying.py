"""Laying by two points: the hands part to their flat distance, lift, and lay with a drag."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.types import Array
from foldback_garments.outline import turned
from foldback_garments.places.place_map import PlaceMap
from foldback_policy.preparation.flatten.scored import ScoredMove
from foldback_policy.preparation.motions import LIFT, LOW, Carry, at_height

_PICKS_APART = 0.09
"""The least room that two hands need between their picks, m."""
_OFFERED = 12
_SAME_PICK = 0.06
_SAME_GRASP = 0.07
_REPEAT_ERROR = 0.004
_MOST_LEARNED = 0.06
_VARIETY = 0.004
_DEEPEST = 0.79
"""Cloth that reaches farther behind the hands is laid along the table, m."""
_WIDEST_SIDEWAYS = 0.62
_SIDEWAYS = (0.46, 0.42, 0.37, 0.3)
"""How far to either side the hands go then, m."""
_TAUT = 0.008
"""The hands part by this much more than the flat distance, m."""
_FARTHEST = (1.11, 1.05, 0.97)
_NEAREST = (0.27, 0.35, 0.45)
_RUN_OUT = 0.22
"""The stroke is this much longer than the cloth, if there is room, m."""
_CLEAR = 0.08
_LANDING = 0.045
"""The hands drag at this height, m."""


def lays(
    seen: PlaceMap, tips: Array, ceiling: float, earlier: list[tuple[Array, float]]
) -> Iterator[ScoredMove]:
    """`earlier` has the (2, 2) places of each lay so far, and the `disorder` that it left."""
    tips, places = tips[seen.lays.grasps], seen.places[seen.lays.grasps]
    apart = cdist(tips[:, :2], tips[:, :2])
    first, second = np.nonzero(np.triu(apart > _PICKS_APART))
    errors = seen.lays.errors[first, second]
    for pair, result in earlier:
        near = np.linalg.norm(abs(places[:, None]) - abs(pair), axis=2) < _SAME_GRASP
        alike = (near[first, 0] & near[second, 1]) | (near[first, 1] & near[second, 0])
        errors += alike * (_REPEAT_ERROR + np.clip(result - errors, 0, _MOST_LEARNED) / 2)
    left = errors.copy()
    for _ in range(min(_OFFERED, len(left))):
        pair = left.argmin()
        hands = [first[pair], second[pair]]
        span, length, depth = (float(each[*hands]) for each in seen.lays[2:])
        span = max(span, apart[*hands]) + _TAUT
        lay = _Lay(tips[hands], places[hands], span, length, depth, ceiling)
        yield ScoredMove(float(errors[pair]), lay.carries)
        # If the arms cannot make this one, they can hardly make one that is much like it.
        alike = np.linalg.norm(tips[:, None] - tips[hands], axis=2).min(axis=1) < _SAME_PICK
        left += _VARIETY * (alike[first] & alike[second])
        left[pair] = np.inf


@dataclass(frozen=True, eq=False)
class _Lay:
    picks: Array
    places: Array
    span: float
    length: float
    """How far the cloth hangs below the hands."""
    depth: float
    """How far it reaches behind them when it lies flat."""
    ceiling: float

    def carries(self) -> Iterator[Carry]:
        if self.depth > _DEEPEST and self.span < _WIDEST_SIDEWAYS:
            ways = np.array([1, -1]) * (1 if self.picks[:, 1].mean() < 0 else -1)
            for reach, way in product(_SIDEWAYS, ways):
                yield self._carry(
                    np.array([TABLE_MIDDLE[0], -way * reach]),
                    np.array([TABLE_MIDDLE[0], way * reach]),
                )
        strokes = []
        for nearest, farthest in product(_NEAREST, _FARTHEST):
            near = max(
                min(TABLE_MIDDLE[0] - self.depth / 2, farthest - self.length - _RUN_OUT), nearest
            )
            strokes.append((min(near + self.length + _RUN_OUT, farthest), near))
        for far, near in dict.fromkeys(strokes):
            yield self._carry(np.array([far, 0]), np.array([near, 0]))

    def _carry(self, start: Array, stop: Array) -> Carry:
        """With the middle of the hands going from high over `start` to `stop`."""
        picks, stroke = self.picks, float(np.linalg.norm(stop - start))
        forward, hang = (stop - start) / stroke, min(self.length + _CLEAR, self.ceiling)
        across = turned(forward, np.pi / 2)
        sides = (
            np.outer((0.5, -0.5), across)
            * self.span
            * (1 if (picks[0] - picks[1])[:2] @ across > 0 else -1)
        )
        lifted = [
            at_height(picks[:, :2], z)
            for z in (picks[:, 2].max().clip(0) + LIFT, min(3 * LIFT, hang))
        ]
        path = (0.15, 0.85 * hang), (0, hang), (min(hang, 0.87 * stroke), _LANDING), (stroke, LOW)
        hands = [at_height(start + along * forward + sides, z) for along, z in path]
        message = "lifting it by two points, and laying it out"
        return Carry(
            np.array([picks, *lifted, *hands]), message, "lay", span=self.span, held=self.places
        )
