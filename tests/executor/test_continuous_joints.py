"""Joints that turn without end go the short way, whichever turn their driver reports."""

from functools import partial

import numpy as np
import pytest

from foldback_core.cell import Cell
from foldback_core.formats.cell_file import cell_of_robot
from foldback_core.robot.kinematics import hands_in
from foldback_executor.executor import ArmExecutor
from foldback_executor.follower import Follower
from foldback_executor.trajectory_follower import TrajectoryFollower
from support.continuous_arm import continuous_robot
from support.lagging_arms import ControlledArms

PAN, WRIST = (0, 0), (0, 5)
TURN = 2 * np.pi


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    return Cell(robot=continuous_robot(tmp_path_factory.mktemp("robot")))


class TurningArms(ControlledArms):
    """One driver reports from -π to π and takes any turn; the other counts turns in both."""

    def __init__(self, cell, joints, wraps):
        super().__init__(joints)
        self.robot, self.wraps, self.travel = cell.model, wraps, np.zeros(joints.shape)

    def joints(self):
        return self.robot.nearest(self.measured, 0) if self.wraps else self.measured.copy()

    def follow(self, stream):
        assert np.abs(stream[0] - self.joints()).max() < 0.05
        super().follow(stream + (self.measured - self.joints()))

    def command(self, joints):
        super().command(joints)
        if not self.trajectories:
            self.target = joints + (self.measured - self.joints())

    def tick(self):
        before = self.measured
        super().tick()
        self.travel += np.abs(self.measured - before)


@pytest.fixture(params=[(f, w) for f in (Follower, TrajectoryFollower) for w in (True, False)])
def rig(cell, request):
    follower, wraps = request.param

    def build(joint, turn, pause_at=np.inf):
        def silent_node():
            return "camera" if pause_at < arms.time < pause_at + 0.5 else ""

        joints = cell.model.home.copy()
        joints[joint] += turn
        arms = TurningArms(cell, joints, wraps)
        return arms, ArmExecutor(arms, cell, None, partial(follower, silent_node=silent_node))

    return build


@pytest.mark.parametrize("turns", [-3, 0, 1])
@pytest.mark.parametrize(
    ("joint", "angle"), [(PAN, -0.32), (PAN, 0.0), (WRIST, 3.0), (WRIST, -3.0)]
)
def test_the_way_home_is_the_short_way(cell, rig, joint, angle, turns):
    arms, executor = rig(joint, angle + turns * TURN)
    np.testing.assert_allclose(executor.home().joints, cell.model.home, atol=0.003)
    assert arms.travel[joint] == pytest.approx(abs(angle), abs=0.01)


@pytest.mark.parametrize("pause_at", [np.inf, 1.0])
@pytest.mark.parametrize("start", [1.2, 2.9])
def test_a_motion_and_its_rollback_pass_through_the_seam(cell, rig, start, pause_at):
    """The wrist passes π from the first start, and half a turn from home from the second."""
    arms, executor = rig(WRIST, start, pause_at)
    before, path = executor.state(), np.tile(arms.measured, (6, 1, 1))
    path[:, *WRIST] += np.linspace(0.1, 0.6, 6)
    executor.execute(np.array([hands_in(cell, joints) for joints in path]), record=True)
    np.testing.assert_allclose(executor.roll_back(()).joints, before.joints, atol=0.003)
    assert arms.travel[WRIST] == pytest.approx(1.2, abs=0.03)


def test_a_joint_with_limits_is_never_taken_for_another_turn():
    robot = cell_of_robot("ur5e-pair").model
    np.testing.assert_array_equal(robot.nearest(robot.home - 6, robot.home), robot.home - 6)
