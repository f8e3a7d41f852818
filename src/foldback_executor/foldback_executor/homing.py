"""A checked way from any pose to the home pose."""

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.robot.kinematics import solve_path
from foldback_core.robot.motion import check_joint_path, refusal
from foldback_core.types import ARMS, Array, Joints, RobotState

_LIFT_HEIGHT = 0.15
_LIFT_KNOTS = 6
_KNOT_ANGLE = 0.04


def path_home(state: RobotState, cell: Cell) -> Array:
    """(N, 2, J) knots: lift low hands off the cloth, then go home together, or else in turn."""
    lift = np.stack([_lift(arm, state, cell) for arm in ARMS], axis=1)
    lifted, home = lift[-1], cell.model.home
    refused = []
    for via in (lifted, np.stack([home[0], lifted[1]]), np.stack([lifted[0], home[1]])):
        path = np.concatenate([lift, _line(lifted, via), _line(via, home)])
        try:
            check_joint_path(path, cell)
        except FoldBackError as error:
            refused.append(error)
        else:
            return path
    how = "by hand or from their pendants" if cell.controlled else "by their cuffs"
    raise refusal(
        f"none of {len(refused)} ways home is clear; guide the arms apart and up {how} "
        f"(the direct way: {refused[0]})"
    )


def _lift(arm: int, state: RobotState, cell: Cell) -> Array:
    """Straight up from the measured angles, for as far as the arm can follow smoothly."""
    poses = np.tile(state.hands[arm], (_LIFT_KNOTS, 1))
    rise = max(0.0, cell.floor_z[arm] + _LIFT_HEIGHT - poses[0, 2])
    poses[:, 2] += np.linspace(0, rise, _LIFT_KNOTS + 1)[1:]
    angles, reached = solve_path(arm, poses, state.joints[arm], cell.fingertip_offset, cell.model)
    path = np.vstack([state.joints[arm], angles])
    smooth = np.abs(np.diff(path, axis=0)).max(axis=1) <= cell.limits.joint_jump
    usable = np.cumprod(reached & smooth).sum() if rise else 0
    return path[np.minimum(np.arange(len(path)), usable)]


def _line(start: Joints, end: Joints) -> Array:
    count = int(np.ceil(np.abs(end - start).max() / _KNOT_ANGLE))
    return np.linspace(start, end, count + 1)[1:]
