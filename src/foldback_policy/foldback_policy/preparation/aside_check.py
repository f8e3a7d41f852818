"""Whether a fold could be put aside, which is asked before anything moves."""

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import bad_input
from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.types import ARM_NAMES, ARMS, POSITION, QUATERNION, RobotState
from foldback_policy.inference.screening import motion_problem
from foldback_policy.network.frame import TABLE_MIDDLE
from foldback_policy.preparation.motions import LOW

_LEAD = 0.04  # m; cloth is pulled and not pushed, so the hand ends beyond the place


def require_aside(cell: Cell, state: RobotState) -> None:
    """Raise `BAD_INPUT` unless the cell has a place `aside` that either hand can drag to."""
    if cell.aside is None:
        raise bad_input("to put a garment aside, give its place as `aside` in the cell file")
    way = np.subtract(cell.aside, TABLE_MIDDLE)
    end = cell.aside + _LEAD * way / max(float(np.linalg.norm(way)), _LEAD)
    problems = []
    for arm in ARMS:
        actions = state.hands[None].copy()
        actions[:, arm, POSITION] = *end, cell.floor_z[arm] + LOW
        actions[:, arm, QUATERNION] = reaching_orientation(arm, actions[:, arm, POSITION]).as_quat()
        if (problem := motion_problem(actions, state, cell)) is None:
            return
        problems.append(problem)
    nearer = int(np.linalg.norm(state.hands[:, :2] - end, axis=1).argmin())
    raise bad_input(
        f"neither arm can drag a fold to `aside`, ({cell.aside[0]:.2f}, {cell.aside[1]:.2f}); move "
        f"that place nearer in the cell file. For the {ARM_NAMES[nearer]} arm, {problems[nearer]}"
    )
