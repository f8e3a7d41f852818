"""Moving a plan's places to its picks' mirror images, as the camera sees them.

The policy chooses the fold, the hands, the picks and the paths. Its places miss by about a
centimetre, and by three after some retries, which is enough to spoil a fold.
"""

from dataclasses import replace

import numpy as np
import shapely

from foldback_core.key_actions import find_key_actions
from foldback_core.settings import KeyActionSettings
from foldback_core.types import Actions, Array, Observation
from foldback_garments.folds.creases import Crease, Stage
from foldback_garments.folds.expectation import Carry, footprint
from foldback_garments.outline import turned
from foldback_garments.recognition.alignment import locator
from foldback_policy.inference.truing.picks import pick_shift
from foldback_policy.inference.truing.reading import MOST_MISS, Flap, Reading, crease_of
from foldback_policy.network.frame import LEAST_GARMENT_POINTS
from foldback_policy.network.staged.landmark_frame import LandmarkFrame

_STEEPER = 0.35
"""A descent's height grows by this, times how far past the middle of its way it is."""
_RAMPS = (0, 1, 1, 0, 0, 0), (0, 0, 0, 1, 1, 0)
"""How much of a pick's shift and of a place's is made, on the way from one to the other."""
_LIFT, _LIFT_STEPS = 0.085, 3
_EXACT = np.zeros((2, 2))
_SLEEVES = ("sleeves", "long-sleeve")
_FURTHER_SLEEVE, _FURTHER_BODY, _FURTHER_NECK = 0.009, 0.003, 0.005
_LEAST_CARRY = 0.08
"""A stiff sleeve that is carried less far springs back."""


def _further(stage: Stage, crease: Crease, held: Array) -> float:
    """How far past its mirror image a top's flap is laid. Its creases and sleeves take up cloth."""
    if stage.kind in _SLEEVES:
        return max(_FURTHER_SLEEVE, _LEAST_CARRY - 2 * float(crease.beyond(held)))
    return _FURTHER_BODY + _FURTHER_NECK * float(crease.outward[1]) * (stage.kind == "first-half")


def _steepen(carry: Array) -> None:
    """Bring a hand down later. Low, a stiff flap shoves the layers beneath it out of the fold."""
    way = carry[-1, :3] - carry[0, :3]
    along = np.clip((carry[:, :2] - carry[0, :2]) @ way[:2] / (way[:2] @ way[:2]), 0, 1)
    carry[:, 2] += (
        _STEEPER * (carry[:, 2] - carry[0, 2] - along * way[2]) * np.maximum(along - 0.5, 0)
    )


def _lift_first(carry: Array) -> None:
    """Rise before going inward. A hand that is alone on the upper arm would kink the sleeve."""
    rising = carry[: len(carry) // 2]
    least = carry[0, 2] + _LIFT * np.minimum(np.arange(len(rising)) / _LIFT_STEPS, 1)
    rising[:, 2] = np.maximum(rising[:, 2], least)


def _misses(
    frame: LandmarkFrame,
    flap: Flap,
    stage: Stage,
    shape: shapely.Polygon,
    view: Observation,
    centres: bool,
) -> dict[int, Array]:
    """For each hand, (2, 2) how far its pick and its place are to move."""

    def on_table(flat: Array) -> Array:
        return turned(flat + flap.shift, frame.yaw) + frame.centre

    locate, misses = locator(shapely.transform(shape, on_table), view), {}
    alone = len(flap.carries) == len(stage.creases)
    for carry in flap.carries:
        pick, crease = on_table(carry.pick), crease_of(carry, stage)
        held = carry.pick - turned(locate(pick) - pick, -frame.yaw)
        slide = np.zeros(2)
        if centres:
            slide = pick_shift(shape, held, crease, stage, frame.family, alone)
        further = _further(stage, crease, held) if frame.family == "top" else 0.0
        goal = crease.mirror(held + slide) - further * crease.outward
        miss = locate(on_table(goal)) - on_table(carry.place)
        if np.linalg.norm(miss) < MOST_MISS:
            misses[carry.arm] = np.array([turned(slide, frame.yaw), miss])
    return misses


def trued(
    reading: Reading, cursor: int, view: Observation, centres: bool = False, offsets: Array = _EXACT
) -> Actions:
    """The actions. If the next stage turns cloth over, each hand lays its pick's mirror image.

    With `centres`, each pick first makes its `pick_shift`. `offsets` are the `hand_offsets`.
    """
    keys = find_key_actions(reading.actions, KeyActionSettings())
    index = sum(key.kind == "pick" and min(key.steps) < cursor for key in keys)
    if reading.strategy is None or view.garment.sum() < LEAST_GARMENT_POINTS:
        return reading.actions
    actions, own = reading.actions.copy(), turned(offsets, -reading.frame.yaw)
    for flap, stage, layers in reading.stage(index):
        pick, place = keys[2 * index : 2 * index + 2]
        closes, opens = min(pick.steps), max(place.steps)
        ramp = (closes - 8, closes - 2, closes, opens - 1, place.stop - 1, place.stop + 7)
        steps = np.arange(cursor, len(actions))
        shares = np.column_stack([np.interp(steps, ramp, each) for each in _RAMPS])
        sighted = [Carry(c.arm, *(np.array(c[1:]) + own[c.arm])) for c in flap.carries]
        misses = _misses(
            reading.frame, replace(flap, carries=sighted), stage, footprint(layers), view, centres
        )
        for arm, shifts in misses.items():
            actions[cursor:, arm, :2] += shares @ shifts
            if stage.kind == "second-half" and reading.frame.family == "top":
                _steepen(actions[closes : opens + 1, arm])
            if stage.kind == "long-sleeve" and len(flap.carries) == 2:
                _lift_first(actions[closes : opens + 1, arm])
    return actions
