"""Ranking the three flattening moves by how far from flat each is expected to leave the garment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from foldback_core.types import Array, Preparation
from foldback_garments.places.pinch_heights import GRIPS, pinch_heights
from foldback_garments.places.place_map import PlaceMap
from foldback_policy.preparation.flatten.drawing import draws
from foldback_policy.preparation.flatten.laying import lays
from foldback_policy.preparation.flatten.moving import point_moves
from foldback_policy.preparation.motions import PRESS, Carry

_FLAT = 0.014  # m of disorder
_PATIENCE = 4  # moves, after which that bound is eased
_EASING = 0.07  # of the bound, for each further move
_DEEPER = 0.003  # m that the fingertips go lower for each grasp that has just failed
_MEMORY = 3  # moves; a lay is a matter of luck too, so an older one is worth another try
_REDRAW_ERROR = 0.2  # m added to a draw that would soon follow another
_PROGRESS = 0.85  # a point move has stalled unless it leaves less than this share of the disorder
_STALL_ERROR = 0.02  # m added to a point move for each that has


def is_flat(seen: PlaceMap, done: Sequence[Preparation]) -> bool:
    """Flat enough to fold. The more moves were `done`, the less another is likely to help.

    A failed grasp leaves the garment as it was, so a luckier reading after one is not believed.
    """
    before = max((step.disorder for step in done[-1:] if step.failed), default=0)
    extra = max(sum(step.cost for step in done) - _PATIENCE, 0)
    return max(seen.disorder, before) < _FLAT * (1 + _EASING * extra)


def _fingertips(seen: PlaceMap, misses: int) -> Array:
    """(N, 3) where the fingertip goes for the better pinch at each point."""
    better = (seen.single * GRIPS).argmax(axis=1)
    heights = pinch_heights(seen.points)[np.arange(len(better)), better] - misses * _DEEPER
    return np.column_stack([seen.points[:, :2], np.where(heights > 0, heights, PRESS)])


def ranked_moves(seen: PlaceMap, ceiling: float, done: Sequence[Preparation]) -> Iterator[Carry]:
    """The best first, for hands that go no higher than `ceiling` over the table."""
    tips = _fingertips(seen, len(list(takewhile(lambda step: step.failed, reversed(done)))))
    made = [step for step in done if not step.failed]
    results = list(zip(made, [*(step.disorder for step in made[1:]), seen.disorder], strict=False))
    laid = [(step.held, after) for step, after in results[-_MEMORY:] if step.move == "lay"]
    pulled = takewhile(lambda result: result[0].move == "move", reversed(results))
    stalled = _STALL_ERROR * sum(after > _PROGRESS * step.disorder for step, after in pulled)
    again = _REDRAW_ERROR * any(step.move == "draw" for step in made[-2:])
    moves = [
        *lays(seen, tips, ceiling, laid),
        *(replace(move, error=move.error + again) for move in draws(seen, tips)),
        *(replace(m, error=m.error + stalled) for m in point_moves(seen, tips)),
    ]
    for move in sorted(moves, key=lambda move: move.error):
        yield from move.carries()
