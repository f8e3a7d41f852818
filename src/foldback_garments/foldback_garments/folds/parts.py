"""The stages that lay in a top's sleeves and its hood. Each choice is a name and its stages."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from foldback_garments.folds.creases import Crease, Stage
from foldback_garments.outline import Outline

Choice = tuple[str, tuple[Stage, ...]]

SIDES = {"left": -1, "right": 1}
_SEAM_ALLOWANCE = 0.005  # m outside the body's side, where a sleeve is creased
_CAP_SLEEVE = 0.095  # m; a sleeve that reaches less far beyond the body may stay out
_CROSSING_ROOM = 0.06  # m; sleeves whose cuffs would end nearer the middle go in one at a time
_HANGING_DROP = 0.15  # m; so do those whose cuffs hang this far, since each takes two hands
_LEAST_HOOD = 0.10  # m beyond the neck; less is a collar
_UP = np.array([0.0, 1.0])


def _sleeve_crease(outline: Outline, side: str) -> Crease:
    """Along the body's side."""
    armpit = outline.landmarks[f"armpit_{side}"]
    x, y = armpit - outline.landmarks[f"hem_{side}"]
    outward = SIDES[side] * np.array([y, -x]) / np.hypot(x, y)
    return Crease(armpit + _SEAM_ALLOWANCE * outward, outward)


def sleeve_reaches(outline: Outline) -> list[float]:
    """How far each of a top's sleeves reaches beyond its body."""
    cuffs = {side: outline.landmarks[f"cuff_high_{side}"] for side in SIDES}
    return [float(_sleeve_crease(outline, side).beyond(cuffs[side])) for side in SIDES]


def _cuff_drop(outline: Outline) -> float:
    """How far a top's lower cuff hangs below its armpit."""
    marks = outline.landmarks
    return float(max(marks[f"armpit_{side}"][1] - marks[f"cuff_high_{side}"][1] for side in SIDES))


def _sleeves(outline: Outline) -> Iterator[Choice]:
    creases = {side: _sleeve_crease(outline, side) for side in SIDES}
    sleeved = [side for side in SIDES if creases[side].beyond(outline.points).max() > 0]
    if len(sleeved) < len(SIDES):
        yield "", ()
        yield from ((f"{side}-sleeve-", (Stage((creases[side],), True),)) for side in sleeved)
        return
    marks = outline.landmarks
    middle = (marks["armpit_left"] + marks["armpit_right"])[0] / 2
    rooms = [
        sign * (creases[side].fold(marks[f"cuff_high_{side}"])[0] - middle)
        for side, sign in SIDES.items()
    ]
    if min(rooms) > _CROSSING_ROOM and _cuff_drop(outline) < _HANGING_DROP:
        yield "sleeves-", (Stage(tuple(creases.values()), True),)
    else:
        for order in permutations(SIDES):
            yield f"{order[0]}-sleeve-", tuple(Stage((creases[side],), True) for side in order)
    if min(sleeve_reaches(outline)) < _CAP_SLEEVE:
        yield "", ()


def _hood(outline: Outline) -> Choice:
    neck = Crease((outline.landmarks["neck_left"] + outline.landmarks["neck_right"]) / 2, _UP)
    return (
        ("hood-", (Stage((neck,)),))
        if neck.beyond(outline.points).max() > _LEAST_HOOD
        else ("", ())
    )


def choices_for(part: str, outline: Outline) -> list[Choice]:
    """A garment that lacks the part has one choice, of no stages."""
    if outline.family != "top":
        return [("", ())]
    return list(_sleeves(outline)) if part == "sleeves" else [_hood(outline)]
