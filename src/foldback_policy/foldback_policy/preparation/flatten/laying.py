"""Laying by two points: the hands part to the flat distance between them, lift, and lay with a drag.

Hanging, each node sinks as low as its distances through the cloth to the two hands allow. What
sinks below its flat place has folded over, and lands out of place.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.types import Array
from foldback_garments.outline import turned
from foldback_garments.places.flat_shape import FlatShape
from foldback_garments.places.flatness import Flatness, disorder
from foldback_garments.places.place_map import PlaceMap
from foldback_policy.preparation.flatten.pinches import Pinches
from foldback_policy.preparation.flatten.scored import ScoredMove
from foldback_policy.preparation.motions import LIFT, LOW, Carry, at_height

_LEAST_SPAN = 0.16
_PICKS_APART = 0.09
"""The least room that two hands need between their picks, m."""
_MOST_PINCHES = 90
_OFFERED = 12
_STIFFNESS = 0.02
"""Cloth that would sink by less than this holds itself up, m."""
_LONGEST = 0.66
"""A longer tail is not drawn out from under the rest, m."""
_MOST_TAIL_ERROR = 0.09
"""However long a tail is, a move or two put it right, m."""
_USUAL_ERROR = 0.008
"""What even a perfect pair leaves, m."""
_DIRTY_ERROR = 0.05
"""What is added by a pinch that takes a second layer, m."""
_TWIST_ERROR = 0.02
"""What is added when the hands cross the cloth over, m."""
_BARE_SHARE = 0.25
"""So much of the error counts for a limb that trails on the table, which one move puts right."""
_FOLDED_SHARE = 1.6
_FREE_END = 0.08
"""A limb must trail this far past the rest for that, m."""
_LIMB_ERROR = 0.04
"""What a lay leaves of a garment that is all limbs, which twist and cross the body, m."""
_DETOUR_ERROR = 0.07
"""For each metre by which the way between the hands goes round, as it does between two cuffs. Unless
the garment hangs clear, limbs that are held so stay twisted."""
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


@dataclass(frozen=True, eq=False)
class _Hanging:
    """For each pair of pinches and each node: (P, M) distances, m."""

    flat: Array
    """From the line between the hands, on the flat garment."""
    hangs: Array
    """Below the hands."""
    bare: Array
    """Whether it would land on the table, and not on the rest of the garment."""

    @classmethod
    def of(cls, shape: FlatShape, places: Array, first: Array, second: Array) -> "_Hanging":
        ways = places[second] - places[first]
        spans = np.linalg.norm(ways, axis=1, keepdims=True)
        normals = turned(ways / spans, np.pi / 2)
        normals *= np.sign(
            ((shape.nodes.mean(axis=0) - places[first]) * normals).sum(1, keepdims=True)
        )
        flat = normals @ shape.nodes.T - (normals * places[first]).sum(axis=1, keepdims=True)
        reach = shape.distances_from(places)
        one, other = reach[first] ** 2, reach[second] ** 2
        along = np.clip((one - other + spans**2) / (2 * spans), 0, spans)
        hangs = np.sqrt(np.maximum(np.minimum(one - along**2, other - (spans - along) ** 2), 0))
        deepest = np.where(hangs - flat < _STIFFNESS, flat, 0).max(axis=1, keepdims=True)
        return cls(
            flat,
            hangs,
            (hangs > deepest) & (hangs.max(axis=1, keepdims=True) > deepest + _FREE_END),
        )

    @property
    def errors(self) -> Array:
        folded = np.maximum(self.hangs - self.flat - _STIFFNESS, 0) * np.where(
            self.bare, _BARE_SHARE, _FOLDED_SHARE
        )
        return folded + np.clip(2 * (self.hangs - _LONGEST), 0, _MOST_TAIL_ERROR)


def lays(
    seen: PlaceMap,
    flatness: Flatness,
    pinches: Pinches,
    ceiling: float,
    earlier: list[tuple[Array, float]],
) -> Iterator[ScoredMove]:
    """`earlier` has the (2, 2) places of each lay so far, and the `disorder` that it left."""
    best = np.argsort(-(pinches.single + pinches.on_edge))[:_MOST_PINCHES]
    tips, places, single = pinches.tips[best], pinches.places[best], pinches.single[best]
    first, second = np.triu_indices(len(best), 1)
    spans = np.linalg.norm(places[first] - places[second], axis=1)
    apart = np.linalg.norm((tips[first] - tips[second])[:, :2], axis=1)
    usable = (spans > _LEAST_SPAN) & (apart > _PICKS_APART)
    first, second, spans = first[usable], second[usable], spans[usable]
    hanging = _Hanging.of(seen.shape, places, first, second)
    errors = (
        _USUAL_ERROR
        + disorder(hanging.errors)
        + _DIRTY_ERROR * (2 - single[first] - single[second])
    )
    laid = flatness.pose.on_table(places)
    crossed = (laid[first] - laid[second])[:, 1] * (tips[first] - tips[second])[:, 1] < 0
    errors += _TWIST_ERROR * crossed * flatness.open_share
    detours = (
        seen.shape.distances_from(places)[first, seen.shape.nearest_nodes(places)[second]] - spans
    )
    errors += _DETOUR_ERROR * detours * (hanging.hangs.max(axis=1) > ceiling)
    errors += _LIMB_ERROR * seen.shape.limb_share
    for pair, result in earlier:
        near = np.linalg.norm(abs(places[:, None]) - abs(pair), axis=2) < _SAME_GRASP
        alike = (near[first, 0] & near[second, 1]) | (near[first, 1] & near[second, 0])
        errors += alike * (_REPEAT_ERROR + np.clip(result - errors, 0, _MOST_LEARNED) / 2)
    left = errors.copy()
    for _ in range(min(_OFFERED, len(left))):
        pair = left.argmin()
        hands = [first[pair], second[pair]]
        lay = _Lay(
            tips[hands],
            places[hands],
            spans[pair] + _TAUT,
            hanging.hangs[pair].max(),
            hanging.flat[pair].max(),
            ceiling,
        )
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
