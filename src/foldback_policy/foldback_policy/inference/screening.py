"""Reasons to reject a decoded plan."""

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.robot.motion import check_motion, hand_span
from foldback_core.robot.transit import lead_in
from foldback_core.types import GRIPPER, Actions, Array, KeyAction, RobotState
from foldback_policy.inference.easing import Check

OUT_OF_ORDER = "with key actions out of order"
TOO_CLOSE = "too close to a failed pick"
TOO_FAR = "too far from the failed pick"
OFF_CLOTH = "picking off the cloth"
UNSAFE = "failing the motion checks"
NEAR_OBSTACLE = "near an obstacle"
UNLIKELY = "unlikely"
REASONS = (OUT_OF_ORDER, TOO_CLOSE, OFF_CLOTH, UNSAFE)
VALID = "valid"
CHOSEN = "chosen"


def pick_positions(actions: Actions, key: KeyAction, arms: tuple[int, ...]) -> Array:
    """(2, 3) where each of `arms` closes in this Pick; NaN for any other arm."""
    positions = np.full((2, 3), np.nan)
    for arm, step in zip(key.arms, key.steps, strict=True):
        if arm in arms:
            positions[arm] = actions[step, arm, :3]
    return positions


def too_close(picks: Array, memory: tuple[Array, Array], radius: float) -> bool:
    """Whether a pick is within `radius`, in the table's plane, of one that failed for its arm."""
    return any(
        (np.linalg.norm(failed - pick[:2], axis=1) < radius).any()
        for pick, failed in zip(picks, memory, strict=True)
    )


def grasp_span(past: Actions) -> float | None:
    """How far apart the hands were when a gripper last changed."""
    changes = np.flatnonzero(np.diff(past[..., GRIPPER], axis=0).any(axis=1))
    return float(hand_span(past[changes[-1] + 1])) if len(changes) else None


def motion_problem(
    actions: Actions,
    state: RobotState,
    cell: Cell,
    span: float | None = None,
    flat_span: float = 0.0,
) -> str | None:
    """Why the executor would refuse these actions: IK, joint limits, clearance and the rest."""
    try:
        check_motion(lead_in(state.hands, actions), state, cell, span, flat_span)
    except FoldBackError as error:
        return error.message
    return None


def onward_check(state: RobotState, cursor: int) -> Check:
    """Of the rest of a plan."""
    return lambda actions, cell: motion_problem(
        actions[cursor:], state, cell, grasp_span(actions[:cursor])
    )
