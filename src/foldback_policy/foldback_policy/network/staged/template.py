"""Every stage takes the same steps, and an arm's path through it is told from its pick and place.

A path then suits any pick and place, so a repair can move those without leaving the rest behind.
"""

from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.key_actions import find_key_actions, stages_of
from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.settings import KeyActionSettings
from foldback_core.types import ARMS, GRIPPER, POSITION, QUATERNION, Actions, Array, KeyAction
from foldback_policy.network.basics import STEPS_PER_TOKEN

TOKENS = 8
STEPS = TOKENS * STEPS_PER_TOKEN
HOVERS = 7  # the step at which a hand is over its pick
CLOSES = 11
OPENS = 28
PICK_SLOT, PLACE_SLOT = CLOSES // STEPS_PER_TOKEN, OPENS // STEPS_PER_TOKEN
PATH_SLOTS = [slot for slot in range(TOKENS) if slot not in (PICK_SLOT, PLACE_SLOT)]
PATH_FEATURES = 6
"""Per step: ahead of and left of the plain path, height, and turn from the reaching orientation."""


def _eased(first: int, last: int, share: float) -> Array:
    """(STEPS, 1) from 0 at step `first` to 1 at `last`: a line, and `share` of a cosine."""
    line = np.clip((np.arange(STEPS) - first) / (last - first), 0, 1)[:, None]
    return line + share * ((1 - np.cos(np.pi * line)) / 2 - line)


_REACHING, _CARRYING = _eased(-1, HOVERS, 0.5), _eased(CLOSES, OPENS - 1, 1.0)
Stage = tuple[KeyAction, KeyAction]


def plain_stages(actions: Actions) -> list[Stage] | None:
    """Each stage's Pick and Place, or None if some stage is more than one of each."""
    keys = find_key_actions(actions, KeyActionSettings())
    stages = [[keys[index] for index in stage] for stage in stages_of(keys)]
    if not stages or 2 * len(stages) != len(keys):
        return None
    return [(pick, place) for pick, place in stages]


def retimed(actions: Actions, stages: list[Stage]) -> Actions:
    """(S, STEPS, 2, 8) a demonstration, with each stage fitted to the template's steps."""
    starts = [0, *(min(done[1].stop, ahead[0].start) for done, ahead in pairwise(stages))]
    result = np.zeros((len(stages), STEPS, 2, 8))
    for out, start, (pick, place) in zip(result, starts, stages, strict=True):
        closed, opened = max(pick.steps), min(place.steps)
        for arm in ARMS:
            own = pick.arms.index(arm) if arm in pick.arms else 0
            closes, opens = pick.steps[own], place.steps[own]
            hovers = max(closes - (CLOSES - HOVERS), start)
            knots = {-1: start - 1, HOVERS: hovers, CLOSES: closes, OPENS: opens}
            times = np.interp(range(STEPS), [*knots, STEPS - 1], [*knots.values(), opens + 3])
            times[CLOSES + 1 : OPENS] = np.linspace(closed, opened - 1, OPENS - CLOSES)[1:]
            for axis in range(3):
                out[:, arm, axis] = np.interp(times, range(len(actions)), actions[:, arm, axis])
            nearest = np.rint(times).astype(int).clip(0, len(actions) - 1)
            out[:, arm, QUATERNION] = actions[nearest, arm, QUATERNION]
            out[CLOSES:OPENS, arm, GRIPPER] = arm in pick.arms
    return result


def _plain_path(start: Array, anchors: Array, table: Array) -> tuple[Array, Array]:
    """From (..., 3) `start` and the (..., 2, 2) pick and place.

    Gives the (..., STEPS, 3) straight path through them, and its (..., 3, 3) axes.
    """
    first, pick, place = start[..., None, :], anchors[..., :1, :], anchors[..., 1:, :]
    flat = first[..., :2] + _REACHING * (pick - first[..., :2]) + _CARRYING * (place - pick)
    heights = (1 - _REACHING) * (first[..., 2:] - first[..., :2] @ table[:2, None] - table[2])
    way = (place - pick)[..., 0, :]
    angle, axes = np.arctan2(way[..., 1], way[..., 0]), np.zeros((*way.shape[:-1], 3, 3))
    axes[..., 0, 0] = axes[..., 1, 1] = np.cos(angle)
    axes[..., 0, 1], axes[..., 1, 0], axes[..., 2, 2] = np.sin(angle), -np.sin(angle), 1
    return np.concatenate([flat, heights + flat @ table[:2, None] + table[2]], -1), axes


def to_path(arm: int, hands: Array, start: Array, anchors: Array, table: Array) -> Array:
    """(..., STEPS, PATH_FEATURES) of one arm's (..., STEPS, 8) actions. All else is in `base`."""
    plain, axes = _plain_path(start, anchors, table)
    steps = hands.reshape(-1, 8)
    usual = reaching_orientation(arm, steps[:, POSITION])
    turns = (usual.inv() * Rotation.from_quat(steps[:, QUATERNION])).as_rotvec()
    offsets = (hands[..., POSITION] - plain) @ axes.swapaxes(-1, -2)
    return np.concatenate([offsets, turns.reshape(offsets.shape)], -1)


def path_positions(path: Array, start: Array, anchors: Array, table: Array) -> Array:
    """(..., STEPS, 3): the inverse of `to_path`, but for the orientations."""
    plain, axes = _plain_path(start, anchors, table)
    return plain + path[..., POSITION] @ axes


def anchors_and_paths(
    stages: Actions, start: Array, rests: Array, table: Array
) -> tuple[Array, Array, Array]:
    """Of (S, STEPS, 2, 8) actions from (2, 3) fingertips: who works, their anchors, their paths."""
    working = stages[:, CLOSES, :, GRIPPER] > 0.5
    anchors = stages[:, [CLOSES, OPENS], :, :2].swapaxes(1, 2)
    anchors = np.where(working[..., None, None], anchors, rests[:, None])
    starts = np.concatenate([start[None], stages[:-1, -1, :, POSITION]])
    paths = [to_path(a, stages[:, :, a], starts[:, a], anchors[:, a], table) for a in ARMS]
    return working, anchors, np.stack(paths, 1).astype(np.float32)
