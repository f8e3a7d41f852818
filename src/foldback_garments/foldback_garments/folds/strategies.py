"""Each family's strategies. Their creases follow from the landmarks alone."""

from collections.abc import Iterator, Sequence
from itertools import chain, permutations

import numpy as np

from foldback_core.types import Array
from foldback_garments.categories import Family
from foldback_garments.folds.creases import Crease, Stage, Strategy
from foldback_garments.outline import Outline

MOST_FOOTPRINT: dict[Family, float] = {"top": 0.30, "rectangle": 0.30, "pants": 0.40}
"""The share of its flat area that a folded garment may cover."""
_X, _Y = np.eye(2)
_SIDES = {"left": -1, "right": 1}
_SEAM_ALLOWANCE = 0.005
"""How far outside the body's side a sleeve is creased."""
CAP_SLEEVE = 0.095
"""A sleeve that reaches less far than this beyond the body may stay out."""
_CROSSING_ROOM = 0.06
"""Sleeves whose cuffs end nearer the middle than this are folded one after the other."""
HANGING_DROP = 0.15
"""So are those whose cuffs hang this far below the armpits, since each takes two hands."""
_LONG = 0.6
"""A strip longer than this may have both its ends brought to the middle."""
_GAP_BETWEEN_ENDS = 0.06

Variant = tuple[str, tuple[Stage, ...]]


def _middle(outline: Outline, *names: str) -> Array:
    return np.mean([outline.landmarks[f"{name}_{side}"] for name in names for side in _SIDES], 0)


def _second_stages(name: str, ends: dict[str, Array], long: bool) -> Iterator[tuple[str, Stage]]:
    """The ways to halve a strip between its two named `ends`."""
    for start, goal in permutations(ends):
        crease = Crease.bringing(ends[start], ends[goal])
        yield f"{name}-{start}", Stage("second-half", (crease,))
    first, last = ends.values()
    if long and (length := np.linalg.norm(last - first)) > _LONG:
        gap = (last - first) / length * _GAP_BETWEEN_ENDS / 2
        middle = (first + last) / 2
        creases = Crease.bringing(first, middle - gap), Crease.bringing(last, middle + gap)
        yield f"{name}-ends", Stage("ends", creases)


def _quarters(across: dict[str, Array], along: dict[str, Array], long: bool) -> Iterator[Variant]:
    """In half and in half again, either way first. Each mapping has a pair of opposite sides."""
    for first, second in permutations((across, along)):
        for start, goal in permutations(first):
            half = Stage("first-half", (Crease.bringing(first[start], first[goal]),))
            for name, last in _second_stages(start, second, long):
                yield name, (half, last)


def _rectangle(outline: Outline) -> Iterator[Variant]:
    corners = np.array(list(outline.landmarks.values()))
    bottom, right, top, left = (corners + np.roll(corners, -1, axis=0)) / 2
    return _quarters({"left": left, "right": right}, {"bottom": bottom, "top": top}, long=True)


def _pants(outline: Outline) -> Iterator[Variant]:
    """One leg onto the other, and then that in half."""
    marks, waist = outline.landmarks, _middle(outline, "waist")
    seam = _middle(outline, "cuff_outer") - waist
    across = np.array([seam[1], -seam[0]]) / np.linalg.norm(seam)
    for start, goal in permutations(_SIDES):
        legs = Stage("first-half", (Crease(waist, _SIDES[start] * across),))
        ends = {
            "waist": (waist + marks[f"waist_{goal}"]) / 2,
            "cuffs": (marks[f"cuff_outer_{goal}"] + marks[f"cuff_inner_{goal}"]) / 2,
        }
        for name, last in _second_stages(start, ends, long=True):
            yield name, (legs, last)


def _sleeve_crease(outline: Outline, side: str) -> Crease:
    """Along the body's side."""
    armpit = outline.landmarks[f"armpit_{side}"]
    x, y = armpit - outline.landmarks[f"hem_{side}"]
    outward = _SIDES[side] * np.array([y, -x]) / np.hypot(x, y)
    return Crease(armpit + _SEAM_ALLOWANCE * outward, outward)


def sleeve_reach(outline: Outline) -> float:
    """How far a top's shorter sleeve reaches beyond its body."""
    cuffs = {side: outline.landmarks[f"cuff_high_{side}"] for side in _SIDES}
    return float(min(_sleeve_crease(outline, side).beyond(cuffs[side]) for side in _SIDES))


def cuff_drop(outline: Outline) -> float:
    """How far a top's lower cuff hangs below its armpit."""
    marks = outline.landmarks
    return float(max(marks[f"armpit_{side}"][1] - marks[f"cuff_high_{side}"][1] for side in _SIDES))


def _sleeves(outline: Outline) -> Iterator[Variant]:
    creases = {side: _sleeve_crease(outline, side) for side in _SIDES}
    sleeved = [side for side in _SIDES if creases[side].beyond(outline.points).max() > 0]
    if len(sleeved) < len(_SIDES):
        yield "", ()
        yield from ((f"{s}-sleeve-", (Stage("long-sleeve", (creases[s],)),)) for s in sleeved)
        return
    cuffs = {side: outline.landmarks[f"cuff_high_{side}"] for side in _SIDES}
    middle = _middle(outline, "armpit")[0]
    rooms = [sign * (creases[side].fold(cuffs[side])[0] - middle) for side, sign in _SIDES.items()]
    if min(rooms) > _CROSSING_ROOM and cuff_drop(outline) < HANGING_DROP:
        yield "sleeves-", (Stage("sleeves", tuple(creases.values())),)
    else:
        for order in permutations(_SIDES):
            stages = (Stage("long-sleeve", (creases[side],)) for side in order)
            yield f"{order[0]}-sleeve-", tuple(stages)
    if sleeve_reach(outline) < CAP_SLEEVE:
        yield "", ()


def _top(outline: Outline) -> Iterator[Variant]:
    """The sleeves in, and then the body in quarters."""
    middle, marks = _middle(outline, "hem", "armpit"), outline.landmarks
    half = (marks["armpit_right"] - marks["armpit_left"]) / 2 * _X
    across = {"left": middle - half, "right": middle + half}
    along = {end: middle * _X + _middle(outline, end) * _Y for end in ("hem", "neck")}
    for prefix, sleeves in _sleeves(outline):
        for name, body in _quarters(across, along, long=False):
            yield prefix + name, (*sleeves, *body)


_VARIANTS = {"rectangle": _rectangle, "pants": _pants, "top": _top}


def strategies_of(outline: Outline) -> list[Strategy]:
    """Every way of folding this garment. A name lists the flaps in the order that they turn."""
    variants = _VARIANTS[outline.family](outline)
    return [Strategy(name, outline.points, stages) for name, stages in variants]


def is_compact(strategy: Strategy, family: Family) -> bool:
    """Whether it folds the garment small enough to count."""
    return strategy.footprint_share <= MOST_FOOTPRINT[family]


def compact_ones(strategies: Sequence[Strategy], family: Family) -> Iterator[Strategy]:
    """Those that count, in order. For a shape that none folds small enough, as a sock, all do."""
    compact = (strategy for strategy in strategies if is_compact(strategy, family))
    if first := next(compact, None):
        return chain([first], compact)
    return iter(strategies)
