"""Moving one point to its place, which pulls straight the cloth between it and what is in place.

The other hand may move a point of its own meanwhile.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from foldback_core.types import Array
from foldback_garments.categories import FOLDING_AREA
from foldback_garments.outline import turned
from foldback_garments.places.flatness import IN_PLACE, ON_THE_WAY, Flatness, flatness_of
from foldback_garments.places.place_map import PlaceMap, best_apart
from foldback_policy.preparation.flatten.scored import ScoredMove
from foldback_policy.preparation.motions import LIFT, LOW, Carry

_OFFERED = 12  # points
_LEAST_MENDED = 0.085  # of the disorder; a move that promises less does as much harm as good
_LOOK_AHEAD = 2  # against a lay, a move is worth what so many like it would mend
_APART = 0.17  # m between two hands, at least
_OVERSHOOT = 0.02  # m that a point is pulled past its place
_PAST_THE_LOOSE = 0.04  # m from the last node that is out of place to the pull's root
_SHORTEST = 0.09  # m from a point to that root
_NEAR_SHARE = 0.7  # of that length; the cloth within it hangs from the hand
_OFF_CENTRE = 0.015  # m; cloth whose middle is this far aside hangs wholly on that side
_ARC = ((np.radians(50), np.radians(35), 0.92), (np.radians(20), np.radians(18), 1.0))
"""On the way down: the taut cloth's angle above the table, its angle toward the side where it
hangs, and the share of its length at which the hand is from the root."""
_AREA = np.reshape(FOLDING_AREA.bounds, (2, 2))


@dataclass(frozen=True, eq=False)
class _Pull:
    """One hand's share of a move."""

    path: Array
    """(5, 3) from the pick to the place."""
    mends: float
    place: Array


def _root_and_middle(seen: PlaceMap, flatness: Flatness, place: Array) -> Array:
    """(2, 2) flat: where the loose cloth joins what is in place, and the middle of what hangs."""
    shape = seen.shape
    anchor = shape.nodes[shape.middle_of(flatness.errors <= max(IN_PLACE, flatness.errors.min()))]
    distances, from_anchor = shape.distances_from(np.array([place, anchor]))
    through = distances + from_anchor
    on_the_way = through < through.min() + ON_THE_WAY
    loose = distances[on_the_way & (flatness.errors > IN_PLACE)]
    length = max(loose.max(initial=0) + _PAST_THE_LOOSE, _SHORTEST)
    root = shape.nodes[np.where(on_the_way, abs(distances - length), np.inf).argmin()]
    near = distances <= max(_NEAR_SHARE * length, distances.min())
    return np.array([root, shape.nodes[near].mean(axis=0)])


def _pull(seen: PlaceMap, flatness: Flatness, tips: Array, at: int) -> _Pull:
    pick, place = tips[at], seen.places[at]
    flat = np.array([place, *_root_and_middle(seen, flatness, place)])
    goal, root, middle = flatness.pose.on_table(flat)
    length = float(np.linalg.norm(goal - root)) + 1e-9
    outward = (goal - root) / length
    side = np.clip((middle - root) @ turned(outward, np.pi / 2) / _OFF_CENTRE, -1, 1)
    arc = [
        share * length * np.append(np.cos(up) * turned(outward, side * aside), np.sin(up))
        + np.append(root, 0)
        for up, aside, share in _ARC
    ]
    lifted = np.append(pick[:2], max(pick[2], 0) + LIFT)
    path = np.array([pick, lifted, *arc, (*(goal + _OVERSHOOT * outward), LOW)])
    path[1:, 2] = np.maximum(path[1:, 2], LOW)
    path[2:, :2] = path[2:, :2].clip(*_AREA)
    return _Pull(path, float(seen.mends[at]), place)


def _keep_apart(one: _Pull, other: _Pull) -> bool:
    return bool(np.linalg.norm((one.path - other.path)[:, :2], axis=1).min() > _APART)


def _carries(*pulls: _Pull) -> Iterator[Carry]:
    span = float(np.linalg.norm(pulls[0].place - pulls[-1].place)) + 2 * _OVERSHOOT
    paths = np.stack([pull.path for pull in pulls], axis=1)
    yield Carry(paths, "moving a point to its place", "move", span=span)


def point_moves(seen: PlaceMap, tips: Array) -> Iterator[ScoredMove]:
    best = best_apart(seen.points, -seen.mends, _OFFERED)
    promising = best[seen.mends[best] > _LEAST_MENDED]
    if not len(promising):
        return
    flatness = flatness_of(seen)
    pulls = [_pull(seen, flatness, tips, at) for at in promising]
    pairs = [pair for pair in combinations(pulls, 2) if _keep_apart(*pair)]
    for option in (*((pull,) for pull in pulls), *pairs):
        error = seen.disorder * max(1 - sum(pull.mends for pull in option), 0) ** _LOOK_AHEAD
        yield ScoredMove(error, partial(_carries, *option))
