"""The way home keeps to the workspace."""

import numpy as np
import pytest

from foldback_core.errors import FoldBackError
from foldback_core.formats.cell_file import cell_of_robot
from foldback_core.robot.kinematics import hands_in
from foldback_core.robot.motion import solve_motion
from foldback_core.settings import Box
from foldback_core.types import RobotState
from foldback_executor.homing import path_home
from support.lagging_arms import hands


def state_at(joints, cell):
    return RobotState(0.0, joints, hands_in(cell, joints))


def within(cell, low, high):
    limits = cell.limits.model_copy(update={"workspace": Box(low=low, high=high)})
    return cell.model_copy(update={"limits": limits})


def reach(cell, left, right):
    home = state_at(cell.model.home, cell)
    motion = solve_motion(np.stack([home.hands, hands(left, right)]), home, cell)
    return state_at(motion.joints[-1], cell)


def tips_home(state, cell):
    path = path_home(state, cell)
    np.testing.assert_allclose(path[-1], cell.model.home)
    return np.array([hands_in(cell, joints)[:, :3] for joints in path])


@pytest.mark.parametrize(
    ("robot", "left", "right"),
    [
        ("baxter", (0.31, 0.03, 0.449), (1.129, -0.699, 0.449)),
        ("ur5e-pair", (0.221, 0.5, 0.449), (0.79, -0.37, -0.11)),
        ("ur5e-pair", (0.59, 0.34, 0.449), (0.221, -0.699, 0.449)),
    ],
)
def test_hands_that_would_swing_out_of_the_workspace_take_another_way(robot, left, right):
    cell = cell_of_robot(robot)
    tips, box = tips_home(reach(cell, left, right), cell), cell.limits.workspace
    assert (tips > np.subtract(box.low, 0.0011)).all() and (tips < np.add(box.high, 0.0011)).all()


@pytest.mark.parametrize("edge", [0.58, 0.45])
def test_a_hand_that_starts_outside_comes_in_and_goes_no_farther_out(edge):
    cell = cell_of_robot("baxter")
    state = reach(cell, (0.6, 0.6, 0.1), (0.6, -0.3, 0.1))
    tips = tips_home(state, within(cell, (0.22, -0.7, -0.3), (1.13, edge, 0.45)))
    assert tips[:, 0, 1].max() < 0.602


def test_a_way_home_that_must_leave_the_workspace_is_refused():
    cell = cell_of_robot("baxter")
    state = reach(cell, (0.9, 0.3, 0.1), (0.9, -0.3, 0.1))
    with pytest.raises(FoldBackError, match="would leave the workspace"):
        path_home(state, within(cell, (0.8, -0.7, -0.3), (1.13, 0.7, 0.45)))
