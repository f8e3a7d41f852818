"""The fingertips' path through one scripted Pick and Place, and the checks on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.cell import Cell
from foldback_core.key_actions import find_key_actions
from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.robot.transit import straight_steps
from foldback_core.settings import KeyActionSettings
from foldback_core.types import (
    ARMS,
    GRIPPER,
    POSITION,
    QUATERNION,
    Actions,
    Array,
    Observation,
    Preparation,
)
from foldback_policy.inference.screening import motion_problem

PRESS, LIFT, LOW = -0.007, 0.075, 0.015
"""Heights over the table: of a pick, of a grasp as it is judged, and of a release."""
HIGHEST = 0.92
"""About the most that Baxter reaches over the table."""
HANDS_APART = 0.12
_HOVER, _STRIDE, _TRANSIT_STRIDE, _STEPS_DOWN = 0.13, 0.06, 0.075, 3
_CLEAR_OF_FAILURES, _TRIES = 0.025, 2
_DRIFT, _MOST_CLEAR = 0.013, 0.09
"""Each failed lift shifts the cloth, and with it the place that keeps failing."""
_MOST_CHECKS, _HEADROOM = 150, 0.01
_ASIDE, _STEPS_ASIDE = np.array([0.45, 0.68, 0.3]), 8
"""Where the left hand makes way to, over the table."""
_ACROSS = (0.1, 0.45)  # m past the middle, between which a hand turns to point across
_ACROSS_TILT = np.radians(70)


@dataclass(frozen=True, eq=False)
class Carry:
    """Of one hand or two. Each point is x and y in `base`, and a height over the table."""

    waypoints: Array
    """(W, hands, 3): the picks, where they are 7 cm up, and so on to the places."""
    message: str
    move: str = "pull"
    crosses: bool = False
    """Whether one hand goes so far that the other must make way."""
    reaches_across: bool = False
    """Whether a hand goes so far to the other arm's side that it must point there, nearly level."""
    span: float = 0.0
    """The flat distance between two picks, if it is known. The hands may part to it."""
    held: Array = field(default_factory=lambda: np.zeros((0, 2)))
    """(hands, 2) the picks' places on the flat garment, if they are known."""


def at_height(places: Array, height: float) -> Array:
    return np.concatenate([places, np.full((*places.shape[:-1], 1), height)], -1)


def highest_lift(cell: Cell) -> float:
    """How far over the table the workspace lets the hands go."""
    return cell.limits.workspace.high[2] - max(cell.floor_z) - _HEADROOM


def _under(ceiling: float, waypoints: Array) -> Array:
    """With the high part of the path scaled down as far as it must be. A hand keeps its lead."""
    heights = waypoints[..., 2]
    if heights.max() <= ceiling:
        return waypoints
    tops = heights.max(axis=1, keepdims=True)
    drops = tops - np.interp(tops, (PRESS, _HOVER, tops.max()), (PRESS, _HOVER, ceiling))
    heights = np.maximum(heights - drops, np.minimum(heights, LOW))
    return np.concatenate([waypoints[..., :2], heights[..., None]], -1)


def _pointing_across(arm: int, positions: Array, turns: Rotation) -> Rotation:
    """Baxter's shoulder stops turning there, so the elbow must swing out, and the hand with it."""
    across = 2 * arm - 1
    shares = np.interp(across * positions[:, 1], _ACROSS, (0, 1))
    now = turns.apply([0, 0, 1])
    wanted = np.array([0, across * np.sin(_ACROSS_TILT), -np.cos(_ACROSS_TILT)])
    axes = np.cross(now, wanted)
    angles = shares * np.arccos(np.clip(now @ wanted, -1, 1))
    return (
        Rotation.from_rotvec(axes * (angles / (np.linalg.norm(axes, axis=1) + 1e-9))[:, None])
        * turns
    )


def _actions(carry: Carry, arms: tuple[int, ...], view: Observation, cell: Cell) -> Actions:
    floors = np.outer(np.take(cell.floor_z, arms), (0, 0, 1))
    picks, lifted, *rest = _under(highest_lift(cell), carry.waypoints) + floors
    hover, away = (at_height(each[:, :2], _HOVER) + floors for each in (picks, rest[-1]))
    reach = straight_steps([view.state.hands[arms, POSITION], hover], _TRANSIT_STRIDE)
    down = np.linspace(hover, picks, _STEPS_DOWN + 1)[1:]
    held = [
        [picks],
        np.linspace(picks, lifted, _STEPS_DOWN + 1)[1:],
        straight_steps([lifted, *rest], _STRIDE),
    ]
    path = np.concatenate([reach, down, *held, np.linspace(rest[-1], away, _STEPS_DOWN + 1)])
    actions = np.repeat(view.state.hands[None], len(path), axis=0)
    actions[:, arms, POSITION] = path
    for idle in set(ARMS).difference(arms) if carry.crosses else ():
        aside = _ASIDE * (1, 1 - 2 * idle, 1) + (0, 0, cell.floor_z[idle])
        actions[:, idle, POSITION] = aside
        actions[:_STEPS_ASIDE, idle, POSITION] = np.linspace(
            view.state.hands[idle, POSITION], aside, _STEPS_ASIDE + 1
        )[1:]
    actions[len(reach) + len(down) : -_STEPS_DOWN - 1, arms, GRIPPER] = 1
    for arm in ARMS if carry.crosses else arms:
        turns = reaching_orientation(arm, positions := actions[:, arm, POSITION])
        if carry.reaches_across:
            turns = _pointing_across(arm, positions, turns)
        actions[:, arm, QUATERNION] = turns.as_quat()
    return actions


def ends_of(step: Preparation) -> tuple[Array, Array]:
    """(2, 2) twice: where each arm picked and where it placed, or NaN if it stayed away."""
    ends = np.full((2, 2, 2), np.nan)
    for end, key in zip(ends, find_key_actions(step.actions, KeyActionSettings()), strict=False):
        end[list(key.arms)] = step.actions[key.steps, key.arms, :2]
    return ends[0], ends[1]


def first_safe(
    carries: Iterable[Carry], view: Observation, cell: Cell, done: Sequence[Preparation]
) -> tuple[Actions, Carry] | None:
    """The first that some choice of arms can make, and that picks where none keeps failing.

    Most grasps fail by chance, and no other place is as good as a corner. So each has two tries.
    """
    failed = [np.zeros((0, 2))]
    for step in reversed(done):
        if not step.failed:
            break
        failed.append(ends_of(step)[0][list(step.failed)])
    failures, checks = np.concatenate(failed), 0
    clear = min(_CLEAR_OF_FAILURES + _DRIFT * max(len(failures) - 1, 0), _MOST_CLEAR)
    reachable: dict[tuple[tuple[int, ...], bytes], bool] = {}
    for carry in carries:
        gaps = np.linalg.norm(carry.waypoints[0, :, None, :2] - failures, axis=2)
        if (gaps < clear).sum(axis=1).max() >= _TRIES:
            continue
        sides = carry.waypoints[..., 1].mean(axis=0)
        choices = permutations(ARMS, len(sides))
        for arms in sorted(choices, key=lambda arms: (np.array(arms) - 0.5) @ sides):
            if (grasp := (arms, carry.waypoints[0].tobytes())) not in reachable:
                lift = _actions(
                    replace(carry, waypoints=carry.waypoints[[0, 1, 1]]), arms, view, cell
                )
                reachable[grasp] = motion_problem(lift, view.state, cell) is None
            if not reachable[grasp]:
                continue
            actions = _actions(carry, arms, view, cell)
            if motion_problem(actions, view.state, cell, flat_span=carry.span) is None:
                return actions, carry
            if (checks := checks + 1) > _MOST_CHECKS:
                return None
    return None
