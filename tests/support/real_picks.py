"""Flat'n'Fold's real pick events, against our model of Baxter. Run it to check them all."""

import csv
import sys
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.errors import FoldBackError
from foldback_core.robot.baxter import FINGERTIP_OFFSET, HOME, LOWER, UPPER
from foldback_core.robot.kinematics import hands_at, solve_path
from foldback_core.robot.motion import check_joint_path, check_motion
from foldback_core.robot.transit import lead_in
from foldback_core.types import ARM_NAMES, RobotState
from foldback_tools.data.exchange.pose_table import parse_literal

EVENTS = Path(__file__).parents[3] / "shared/data/flatnfold/robot_combined_all_gripper_changes.csv"
AT_TABLE = TABLE_Z + 0.03
_BASE_FROM_HEADSET = Rotation.from_matrix([[0, -1, 0], [0, 0, 1], [-1, 0, 0]]).inv()
_SEEDS = np.random.default_rng(0).uniform(LOWER, UPPER, (12, 7))


@cache
def picks(arm, path=EVENTS):
    """(N, 8) the hand at each of an arm's picks, in `base`."""
    side = ARM_NAMES[arm]
    with Path(path).open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row[f"{side}_gripper"] == "1"]
    positions = np.array([parse_literal(row[f"original_pos_{side}"], "xyz") for row in rows])
    turns = Rotation.from_quat([parse_literal(row[f"original_ori_{side}"], "xyzw") for row in rows])
    in_base = _BASE_FROM_HEADSET.apply(np.add(positions, (0, 1.1, 0)))
    return np.column_stack([in_base, (_BASE_FROM_HEADSET * turns).as_quat(), np.ones(len(rows))])


def _accepted(arm, pick, joints, cell):
    """Whether the executor would take the arm from `joints` to the pick, the other at home."""
    state = RobotState(0.0, joints, hands_at(joints, np.zeros(2), cell.fingertip_offset))
    goal = state.hands.copy()
    goal[arm] = pick
    try:
        check_motion(lead_in(state.hands, goal[None]), state, cell)
    except FoldBackError:
        return False
    return True


def _verdicts(arm, pick, cell):
    reached = safe = False
    for seed in (HOME[arm], *_SEEDS):
        joints = HOME.copy()
        (joints[arm],), (solved,) = solve_path(arm, pick[None], seed, cell.fingertip_offset)
        reached |= solved
        if safe := solved and _is_clear(joints, cell) and _accepted(arm, pick, joints, cell):
            break
    turned = pick.copy()
    turned[3:7] = (Rotation.from_quat(pick[3:7]) * Rotation.from_euler("z", np.pi)).as_quat()
    return reached, safe, any(_accepted(arm, pose, HOME, cell) for pose in (pick, turned))


def _is_clear(joints, cell):
    """Checked from home, since a motion may start from a pose that it could not have entered."""
    try:
        check_joint_path(np.stack([HOME, joints]), cell)
    except FoldBackError:
        return False
    return True


def verdicts(arm, tool=FINGERTIP_OFFSET, every=1, path=EVENTS):
    """(N, 3) for picks at the table: is it reached, is it safe, and is the way from home too.

    The floor is the arm's median pick there. From home, the gripper may be half a turn round.
    """
    low = picks(arm, path)[picks(arm, path)[:, 2] < AT_TABLE]
    cell = Cell(floor_z=[np.median(low[:, 2])] * 2, fingertip_offset=tool)
    return np.array([_verdicts(arm, pick, cell) for pick in low[::every]])


if __name__ == "__main__":
    for arm, tool in ((1, FINGERTIP_OFFSET), (0, FINGERTIP_OFFSET), (0, 0.17)):
        found = verdicts(arm, tool, path=sys.argv[1])
        print(f"{ARM_NAMES[arm]}, tool {tool:.4f} m: {found.sum(axis=0)} of {len(found)}")
