"""Reasons to reject a decoded plan."""

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.motion import check_motion
from foldback_core.transit import lead_in
from foldback_core.types import Actions, Array, KeyAction, Observation, RobotState

OUT_OF_ORDER = "with key actions out of order"
TOO_CLOSE = "too close to a failed pick"
OFF_CLOTH = "picking off the cloth"
UNSAFE = "failing the motion checks"
_CLOTH_REACH = 0.02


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


def off_cloth(picks: Array, observation: Observation) -> bool:
    offsets = observation.garment_points[:, None, :2] - picks[~np.isnan(picks[:, 0]), :2]
    return bool((np.linalg.norm(offsets, axis=2).min(axis=0, initial=1.0) > _CLOTH_REACH).any())


def motion_problem(actions: Actions, state: RobotState, cell: Cell) -> str | None:
    """Why the executor would refuse these actions: IK, joint limits, clearance and the rest."""
    try:
        check_motion(lead_in(state.hands, actions), state, cell)
    except FoldBackError as error:
        return error.message
    return None
