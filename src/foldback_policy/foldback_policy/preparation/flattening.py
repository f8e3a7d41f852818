"""Choosing the next move that flattens a garment.

Two hands lift it by a side and lay it down with a drag, which undoes every fold but those in their
grasp. The side that trailed is then free of folds, so the next lift is by that one.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from foldback_core.cell import Cell
from foldback_core.types import Preparation
from foldback_garments.recognition import Recognition
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.preparation import ropes, sides
from foldback_policy.preparation.history import History
from foldback_policy.preparation.lays import DEEPEST, HIGHEST, drawings
from foldback_policy.preparation.motions import Carry, highest_lift
from foldback_policy.preparation.pulls import openings, outward_pulls, peels, tautenings
from foldback_policy.preparation.spread import (
    CERTAIN,
    SURE,
    is_halved,
    is_nearly_spread,
    is_too_narrow,
    tucked_side,
)

_TRIES, _GROWTH = 3, 1.05
"""It is drawn out afresh once so many moves have been made, and it has stopped growing."""
_UNROPED = 1.7
"""Once it covers so many times its area as a rope, it gets twice the tries."""
_LONGEST, _OPENED, _MOST_ALIKE = 1.0, 0.12, 4
_WITH_LIMBS, _WITH_SLEEVES = 0.62, 0.8
"""The most of its convex hull that such a silhouette fills."""


def flattens_well(found: Recognition, cell: Cell) -> bool:
    """Long sleeves land twisted, and a top or pants that cannot hang clear land tucked under."""
    short = bool(found.outline.size.max() < min(HIGHEST, highest_lift(cell)))
    return found.family == "rectangle" or (short and found.category in ("tshirt", "shirt", "pants"))


def _is_stuck(seen: Silhouette, past: History) -> bool:
    drawn = [area for move, area in zip(past.moves, past.areas[1:], strict=False) if move == "draw"]
    opened = drawn and seen.shape.area > _UNROPED * drawn[-1]
    begun = "draw" in past.moves[-_TRIES * (2 if opened else 1) :]
    begun |= not {"peel", "pull", "untuck"}.isdisjoint(past.moves[-2:])
    return not begun and seen.shape.area < _GROWTH * past.areas[1 - _TRIES :].max()


def _is_doubled(seen: Silhouette, found: Recognition, past: History) -> bool:
    """Whether it is folded exactly in half, so that every pinch holds both layers."""
    if past.ends_with("draw", "draw", "lay", "lay") and found.family != "top":
        return bool(abs(seen.shape.area / past.areas[-1] - 1) < _OPENED)
    return bool(past.moves) and is_halved(seen) and not past.ends_with("peel")


def flattenings(
    seen: Silhouette, found: Recognition, done: Sequence[Preparation]
) -> Iterator[Carry]:
    """The moves that may come after those `done`, the most promising first."""
    past, nearly = History(done), is_nearly_spread(seen, found)
    flat = nearly and found.state == "flat"
    solidity = seen.shape.area / seen.shape.convex_hull.area
    top = found.family == "top" and found.fit > CERTAIN and solidity < _WITH_SLEEVES
    top = top and sides.has_a_hem(seen, found)
    top = top and not (past.ends_with("draw", "lay") and ropes.is_a_long_towel(seen, past.places))
    limbs = solidity < _WITH_LIMBS and not top
    pants = found.family == "pants" and (
        limbs or ((nearly or found.fit > CERTAIN) and not is_too_narrow(found))
    )
    if pants and not past.ends_with(*["waist"] * _MOST_ALIKE):
        yield from sides.by_the_waists_corners(seen, found)
    if not limbs and _is_doubled(seen, found, past):
        yield from openings(seen, sum(step.move == "peel" and bool(step.failed) for step in done))
    if past.ends_with("trail"):
        yield from ropes.by_the_waistband(seen, past.places[0])
    elif past.ends_with("draw", "draw") and not flat:
        yield from ropes.by_both_ends(seen, past.places[0])
    elif past.ends_with("draw") and not flat:
        yield from ropes.by_the_tail(seen, past.places[0])
    elif past.ends_with("lay") and limbs and "draw" in past.moves[-_TRIES - 2 :]:
        yield from ropes.by_its_limbs(seen, past.places)
    elif past.ends_with("draw", "lay") and not (nearly or top):
        yield from ropes.by_an_end_and_a_flap(seen, past.places)
    elif not nearly and (not past.moves or _is_stuck(seen, past)):
        for corner in sides.free_corners(seen, past):
            yield from drawings(corner, _LONGEST)
    if nearly and not past.ends_with("untuck") and (tuck := tucked_side(seen)):
        yield from sides.beside_the_tuck(seen, tuck)
    if past.ends_with("lay", "lay") and found.family == "rectangle":
        yield from tautenings(seen, past.places)
    if found.family == "top":
        yield from sides.by_hem_and_cuff(seen, found, past)
    elif nearly and past.ends_with(*["lay"] * _MOST_ALIKE):
        yield from peels(seen)
    # Laid by its end, a long towel would lose what it has gained: its tail tucks under.
    towel = found.family == "rectangle" and found.fit > SURE
    yield from sides.by_any_side(seen, past, DEEPEST if towel else np.inf)
    yield from outward_pulls(seen, sides.free_corners(seen, past))
