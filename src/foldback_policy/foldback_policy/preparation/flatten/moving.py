"""Moving one point to its place, which pulls straight the cloth between it and what is in place.

Where the cloth is tucked under, the point at the crease is first moved inward, which turns the tuck
out. The other hand moves a point of its own meanwhile, or holds the garment against the pull.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from foldback_core.types import Array
from foldback_garments.categories import FOLDING_AREA
from foldback_garments.outline import turned
from foldback_garments.places.flatness import IN_PLACE, Flatness, disorder
from foldback_garments.places.place_map import PlaceMap
from foldback_policy.preparation.flatten.pinches import Pinches
from foldback_policy.preparation.flatten.scored import ScoredMove
from foldback_policy.preparation.motions import LIFT, LOW, Carry

_OFFERED = 10
"""So many pinches of each kind are considered, and so many moves are offered."""
_LEAST_OPEN = 0.35
"""With less of the garment in place, its pose means little."""
_LEAST_OFFSET = 0.012
"""A point that is nearer its place is not worth moving, m."""
_DIRTY_LOSS = 0.6
"""The share of a gain that is lost instead if the pinch takes a second layer."""
_TURN_OUT_GAIN = 0.6
"""The share of a tuck's error that turning it out is worth, since a second move must follow."""
_LEAST_TUCK = 0.03
"""Of a hidden node's error, m."""
_LONGEST_TUCK = (0.1, 0.22)
"""Turning out a tuck is worth less and less between these lengths, since it spoils the rest, m."""
_MOST_SPOILED = (1.2, 2.0)
"""Unless it lifts no more than so many nodes for each that it mends, as at the end of a leg."""
_LOOK_AHEAD = 4
"""Against a lay, these moves are worth what so many of them would mend."""
_URGENCY = 0.1
"""The share of what one move leaves that counts beside that."""
_OVERSHOOT = 0.015
"""A point is pulled this far past its place, m."""
_ARC = np.radians([(50, 35), (20, 18)])
"""On the way down, the taut cloth's angles above the table, and toward the side where it hangs."""
_SLACK = 0.92
"""At the top of the arc, the hand is this share of the cloth's length from its root."""
_ON_THE_WAY = 0.012
"""A node lies along a pull if the way through it is longer by less than this, m."""
_TWIST_REACH = 0.4
_COVERED_LOSS = 0.7
"""The share of a gain that is lost if other cloth covers that much of the way, m."""
_APART = 0.17
"""The least distance between two hands' picks, and between their places, m."""
_OPPOSED = -0.6
"""Two pulls hold the garment against each other if their directions' cosine is below this."""
_UNHELD_LOSS = 0.03
"""This much of each node's gain may be lost when nothing holds the garment, which then slides, m."""
_SECOND_HAND = 0.0002
"""What a second pinch must gain to be worth its risk of failing, m."""
_AREA = np.reshape(FOLDING_AREA.bounds, (2, 2))


@dataclass(frozen=True, eq=False)
class _Pull:
    """One hand's share of a move."""

    path: Array
    """(5, 3) from the pick to the place."""
    gains: Array
    """(M,) by how much each node's error is expected to fall."""
    place: Array
    outward: Array
    """(2,) the direction on the table in which it pulls the garment."""
    single: float
    turns_out: bool = False


def _unit(way: Array) -> Array:
    return way / (np.linalg.norm(way) + 1e-9)


class _Pulls:
    """The pulls that one view allows."""

    def __init__(self, seen: PlaceMap, flatness: Flatness, pinches: Pinches) -> None:
        self._nodes, self._flatness, self._pinches = seen.shape.nodes, flatness, pinches
        self._offsets = flatness.offsets[pinches.index]
        placed = self._nodes[flatness.errors <= IN_PLACE]
        anchor = placed[np.linalg.norm(placed - placed.mean(axis=0), axis=1).argmin()]
        self._from_anchor = seen.shape.distances_from(anchor[None])[0]
        self._from_pinch = seen.shape.distances_from(pinches.places)
        through = self._from_pinch + self._from_anchor
        self._detours = through - through.min(axis=1, keepdims=True)
        self._gains = np.clip(flatness.errors - self._detours, 0, 1.5 * self._offsets[:, None])

    def to_places(self) -> list[_Pull]:
        """Each is the best for what those before it leave, or else for the same nodes."""
        single = self._pinches.single
        chances = (single - _DIRTY_LOSS * (1 - single)) * (self._offsets > _LEAST_OFFSET)
        # Of a twisted limb's two edges, the one that shows must go back over the other.
        straight = (self._detours < _ON_THE_WAY) & (self._from_pinch < _TWIST_REACH)
        chances *= 1 - _COVERED_LOSS * (straight & self._flatness.hidden).sum(
            axis=1
        ) / straight.sum(axis=1).clip(1)
        gains, chosen = self._gains * chances.clip(0)[:, None], []
        left = gains.copy()
        while len(chosen) < _OFFERED and left.max() > 0:
            chosen.append(best := int(left.sum(axis=1).argmax()))
            left -= 0.5 * np.minimum(left, left[best])
            left[best] = 0
        return [self._to_its_place(at, gains[at]) for at in chosen]

    def holding_against(self, pull: _Pull) -> _Pull | None:
        """By a point of the edge that is in place, straight across the garment."""
        pinches = self._pinches
        ways = self._flatness.pose.on_table(pinches.places) - pull.path[-1, :2]
        lengths = np.linalg.norm(ways, axis=1) + 1e-9
        merits = 2 * pinches.single - 1 - 3 * (1 + ways @ pull.outward / lengths)
        merits *= pinches.on_edge & (self._offsets < IN_PLACE) & (lengths > _APART)
        return (
            self._to_its_place(int(merits.argmax()), 0 * pull.gains) if merits.max() > 0.6 else None
        )

    def _to_its_place(self, at: int, gains: Array) -> _Pull:
        pick, place, pose = self._pinches.tips[at], self._pinches.places[at], self._flatness.pose
        distances = self._from_pinch[at]
        on_the_way = self._detours[at] < _ON_THE_WAY
        loose = on_the_way & (self._flatness.errors > IN_PLACE)
        length = max(distances[loose].max(initial=0) + 0.04, 0.09)
        root = self._nodes[np.where(on_the_way, abs(distances - length), np.inf).argmin()]
        middle = self._nodes[distances < max(0.7 * length, distances.min() + 1e-6)].mean(axis=0)
        goal, root, middle = pose.on_table(np.array([place, root, middle]))
        outward, length = _unit(goal - root), float(np.linalg.norm(goal - root))
        side = np.clip((middle - root) @ turned(outward, np.pi / 2) / 0.015, -1, 1)
        start = max(pick[2], 0) + LIFT
        arc = [
            np.append(
                root + share * length * np.cos(up) * turned(outward, side * aside),
                share * length * np.sin(up),
            )
            for (up, aside), share in zip(_ARC, (_SLACK, 1), strict=True)
        ]
        lifted = np.append(pick[:2] + 0.1 * (arc[0][:2] - pick[:2]), start)
        path = np.array([pick, lifted, *arc, (*(goal + _OVERSHOOT * outward), LOW)])
        path[1:, 2] = np.maximum(path[1:, 2], LOW)
        path[1:, :2] = path[1:, :2].clip(*_AREA)
        gains = np.minimum(
            gains, np.maximum(self._gains[at] - 2 * np.linalg.norm(goal - goal.clip(*_AREA)), 0)
        )
        return _Pull(path, gains, place, outward, self._pinches.single[at])

    def turning_out(self) -> list[_Pull]:
        """By the pinch nearest each of the deepest tucks."""
        flatness, pinches = self._flatness, self._pinches
        usable = (self._offsets < 3 * IN_PLACE) & (pinches.confidence > 0.3)
        depths = flatness.errors * (flatness.tucked & (flatness.errors > _LEAST_TUCK))
        left, pulls = depths * (1 + self._from_anchor), []
        while usable.any() and left.max() > 0 and len(pulls) < _OFFERED / 2:
            tip = int(left.argmax())
            at = int(np.where(usable, self._from_pinch[:, tip], np.inf).argmin())
            flap, pick = self._from_pinch[at, tip], pinches.tips[at]
            gaps = np.linalg.norm(self._nodes - self._nodes[tip], axis=1)
            gains = _TURN_OUT_GAIN * depths * np.clip(2 - gaps / (flap + 0.06), 0, 1)
            spoiled = np.sum(~flatness.hidden & (self._from_pinch[at] < flap)) / np.count_nonzero(
                gains
            )
            gains *= max(
                np.interp(flap, _LONGEST_TUCK, (1, 0)), np.interp(spoiled, _MOST_SPOILED, (1, 0))
            )
            left[gaps < flap + 0.03] = 0
            ends = flatness.pose.on_table(np.array([self._nodes[tip], pinches.places[at]]))
            inward, hang = _unit(ends[1] - ends[0]), max(flap + 0.05, LIFT)
            shape = (0, LIFT), (0, hang), (0.5 * flap + 0.02, hang / 2), (flap + 0.03, 2 * LOW)
            path = np.array([pick, *((*(pick[:2] + along * inward), z) for along, z in shape)])
            pulls.append(_Pull(path, gains, pinches.places[at], inward, 1.0, turns_out=True))
        return pulls


def _gains(*pulls: _Pull) -> Array:
    gains = np.max([pull.gains for pull in pulls], axis=0)
    held = len(pulls) == 2 and pulls[0].outward @ pulls[1].outward < _OPPOSED
    return gains if held or pulls[0].turns_out else gains - np.minimum(gains, _UNHELD_LOSS) / 2


def _go_together(one: _Pull, other: _Pull) -> bool:
    apart = np.linalg.norm((one.path - other.path)[:, :2], axis=1).min() > _APART
    return bool(apart and one.turns_out == other.turns_out)


def _carries(*pulls: _Pull) -> Iterator[Carry]:
    paths, turns_out = np.stack([pull.path for pull in pulls], axis=1), pulls[0].turns_out
    span = float(np.linalg.norm(pulls[0].place - pulls[-1].place)) + 2 * _OVERSHOOT
    message = "turning out a tuck" if turns_out else "moving a point to its place"
    yield Carry(paths, message, "untuck" if turns_out else "move", span=span)


def point_moves(seen: PlaceMap, flatness: Flatness, pinches: Pinches) -> list[ScoredMove]:
    if flatness.open_share < _LEAST_OPEN:
        return []
    finder = _Pulls(seen, flatness, pinches)
    pulls = finder.to_places() + finder.turning_out()
    held = ((pull, finder.holding_against(pull)) for pull in pulls if not pull.turns_out)
    pairs = [*combinations(pulls, 2), *((one, other) for one, other in held if other)]
    options = [(pull,) for pull in pulls] + [pair for pair in pairs if _go_together(*pair)]
    mended = np.zeros(len(flatness.errors))
    for _ in range(_LOOK_AHEAD if pulls else 0):
        mended = max((np.maximum(mended, pull.gains) for pull in pulls), key=np.sum)
    rest, moves = disorder(flatness.errors - mended), []
    for option in options:
        after = disorder(flatness.errors - _gains(*option)) + _SECOND_HAND * (len(option) - 1)
        error = rest + _URGENCY * (after - rest)
        moves.append(ScoredMove(float(error), partial(_carries, *option)))
    return sorted(moves, key=lambda move: move.error)[: 3 * _OFFERED]
