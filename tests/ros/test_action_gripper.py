"""Grippers whose drivers report as Franka's and Robotiq's do."""

from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import cell_of_robot
from foldback_executor.ros.control import gripper
from foldback_executor.settings import MotionSettings
from foldback_executor.trajectory_follower import TrajectoryFollower
from support.lagging_arms import ControlledArms

CELL = cell_of_robot("ur5e-pair")
HOME = CELL.model.home


class Hand(ControlledArms):
    """The left gripper's driver, its listener and its arm. Openings are shares of `open`."""

    def __init__(self, monkeypatch, opening=1.0, cloth=0.0, delay=0.0, franka=False, period=1):
        super().__init__(HOME)
        self.at = self.aim = self.reported = opening
        self.cloth, self.delay, self.franka, self.period = cloth, delay, franka, period
        self.ticks, self.heard, self.goals = 0, 0.0, []
        monkeypatch.setattr(gripper, "ActionClient", Mock())
        monkeypatch.setattr(gripper, "SentGoal", self.send)
        self.gripper = gripper.ActionGripper(self, CELL.robot, self, 0)
        self.follower = TrajectoryFollower(self, CELL, MotionSettings())

    def send(self, _node, _client, _action, goal):
        self.aim = CELL.robot.gripper.opening(goal.command.position[0])
        if self.franka and self.aim < self.at:
            self.aim = 0.0
        sent = SimpleNamespace(rejected=False, result=None, at=self.time, require_answer=Mock())
        self.goals.append(sent)
        return sent

    def tick(self):
        super().tick()
        goal, aim = self.goals[-1], max(self.aim, self.cloth)
        if self.time > goal.at + self.delay:
            self.at += np.clip(aim - self.at, -0.03, 0.03)
        if self.at == aim if self.franka else self.time > goal.at + 0.05:
            goal.result = SimpleNamespace(stalled=not self.franka, reached_goal=False)
        self.ticks += 1
        if self.ticks % self.period == 0:
            self.reported, self.heard = self.at, self.time

    def opening(self, _arm):
        return self.reported

    def fingers_heard_at(self, _arm):
        return self.heard

    def misplaced_fingers(self):
        return [] if self.gripper.at_open() else [0]

    def grip(self, _arm, closed):
        self.gripper.move(closed)

    def fingers_done(self, _arm):
        return self.gripper.done()


DRIVERS = pytest.mark.parametrize(
    "driver", [{"franka": True}, {"delay": 0.2}, {"delay": 1.5}, {"delay": 0.2, "period": 20}]
)


@DRIVERS
@pytest.mark.parametrize("cloth", [0.0, 0.2, 0.45])
def test_the_arm_waits_until_the_fingers_have_closed_on_cloth_or_opened(monkeypatch, driver, cloth):
    hand = Hand(monkeypatch, cloth=cloth, **driver)
    hand.follower.grip({0: True}, HOME)
    assert hand.at == pytest.approx(cloth)
    hand.follower.grip({0: False}, HOME)
    assert hand.at == pytest.approx(1)


@DRIVERS
@pytest.mark.parametrize("opening", [0.6, 1.5, 4.0])
def test_fingers_that_start_elsewhere_go_to_open_before_a_motion(monkeypatch, driver, opening):
    hand = Hand(monkeypatch, opening, **driver)
    hand.follower.prepare(0.0)
    assert hand.at == pytest.approx(1)
    hand.goals.clear()
    hand.follower.prepare(0.0)
    assert not hand.goals


@pytest.mark.parametrize(("opening", "closed"), [(1.0, True), (0.0, False), (4.0, False)])
def test_fingers_that_never_move_are_a_fault(monkeypatch, opening, closed):
    hand = Hand(monkeypatch, opening, delay=np.inf)
    with pytest.raises(FoldBackError, match="left gripper did not") as caught:
        hand.follower.grip({0: closed}, HOME)
    assert caught.value.code == ErrorCode.GRIPPER_FAULT
