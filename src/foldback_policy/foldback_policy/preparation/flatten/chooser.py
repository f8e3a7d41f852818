"""Ranking the three flattening moves by how far from flat each is expected to leave the garment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from foldback_core.types import Preparation
from foldback_garments.places.flatness import Flatness
from foldback_garments.places.place_map import PlaceMap
from foldback_policy.preparation.flatten.drawing import draws
from foldback_policy.preparation.flatten.laying import lays
from foldback_policy.preparation.flatten.moving import point_moves
from foldback_policy.preparation.flatten.pinches import find_pinches, fingertips
from foldback_policy.preparation.motions import Carry

_REDRAW_ERROR = 0.2
_STALL_ERROR = 0.002
_STALL_SHARE = 0.35
_PROGRESS = 0.85
_EASING = 0.07
_PATIENCE = 4
_FLAT_MEAN = 0.008
_FLAT_WORST = 0.03
_FLAT_HEIGHT = 0.03


def is_flat(seen: PlaceMap, flatness: Flatness, done: Sequence[Preparation]) -> bool:
    """Flat enough to fold. The more moves were `done`, the less another is likely to help."""
    ease = 1 + _EASING * max(sum(step.cost for step in done) - _PATIENCE, 0)
    low = seen.points[:, 2].max() < _FLAT_HEIGHT * ease
    return bool(low and flatness.mean < _FLAT_MEAN * ease and flatness.worst < _FLAT_WORST * ease)


def _stalls(made: Sequence[Preparation], now: float) -> int:
    """How many point moves have been made since the last lay, or since the last real gain."""
    count, best = 0, np.inf
    for step, after in zip(made, [*(step.disorder for step in made[1:]), now], strict=False):
        if step.move in ("lay", "draw") or after < _PROGRESS * best:
            count, best = 0, after
        else:
            count += 1
    return count


def ranked_moves(
    seen: PlaceMap, flatness: Flatness, ceiling: float, done: Sequence[Preparation]
) -> Iterator[Carry]:
    """The best first, for hands that go no higher than `ceiling` over the table."""
    pinches = find_pinches(seen, tips := fingertips(seen))
    made = [step for step in done if not step.failed]
    results = [*(step.disorder for step in made[1:]), flatness.disorder]
    earlier = [(s.held, after) for s, after in zip(made, results, strict=False) if s.move == "lay"]
    moves = list(lays(seen, tips, ceiling, earlier))
    again = _REDRAW_ERROR * any(step.move == "draw" for step in made[-2:])
    moves += [replace(move, error=move.error + again) for move in draws(seen, tips)]
    stalled = (_STALL_ERROR + _STALL_SHARE * flatness.disorder) * _stalls(made, flatness.disorder)
    moves += [replace(m, error=m.error + stalled) for m in point_moves(seen, flatness, pinches)]
    for move in sorted(moves, key=lambda move: move.error):
        yield from move.carries()
