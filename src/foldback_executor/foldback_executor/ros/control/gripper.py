"""A gripper behind a `GripperCommand` or a `ParallelGripperCommand` action."""

import math
from typing import Any

from action_msgs.msg import GoalStatus
from control_msgs import action
from rclpy.action import ActionClient

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.settings import RobotSettings
from foldback_core.types import ARM_NAMES
from foldback_executor.ros.control.goals import SentGoal
from foldback_executor.ros.control.listener import ControlListener
from foldback_ros.nodes.node import FoldBackNode

_STILL_SECONDS, _STILL_SHARE = 0.1, 0.01


class ActionGripper:
    def __init__(
        self, node: FoldBackNode, robot: RobotSettings, listener: ControlListener, arm: int
    ) -> None:
        self._node, self._listener, self._arm = node, listener, arm
        self._settings, own = robot.gripper, robot.arms[arm]
        self.action, self._joint = own.gripper_action, own.prefix + own.gripper_joint
        self._type = getattr(action, robot.gripper.action_type)
        self.client = ActionClient(node, self._type, self.action)
        self._goal: SentGoal | None = None
        self._closing, self._resting = False, (math.nan, math.inf)

    def move(self, closed: bool) -> None:
        position = self._settings.closed if closed else self._settings.open
        self._goal = SentGoal(self._node, self.client, self.action, self._message(position))
        self._closing, self._resting = closed, (math.nan, math.inf)

    def done(self) -> bool:
        """Whether the action has ended and the fingers rest: it may end a tolerance early."""
        if (goal := self._goal) is None:
            return True
        goal.require_answer()
        if goal.rejected:
            raise self._fault("rejected its goal; is its controller active?")
        if goal.result is None:
            return False
        # Fingers that close on cloth stall, and by default a controller then aborts.
        stalled = goal.result.stalled and self._closing
        if goal.status != GoalStatus.STATUS_SUCCEEDED and not stalled:
            raise self._fault("stalled" if goal.result.stalled else "abandoned its goal")
        opening, now = self._listener.opening(self._arm), self._node.now()
        if not abs(opening - self._resting[0]) < _STILL_SHARE:
            self._resting = opening, now
        if now < self._resting[1] + _STILL_SECONDS:
            return False
        if (opening < 0.5) != self._closing:
            raise self._fault(f"stopped {opening:.0%} open")
        return True

    def _message(self, position: float) -> Any:
        command = (goal := self._type.Goal()).command
        if self._settings.action_type == "GripperCommand":
            command.position, command.max_effort = position, self._settings.effort
        else:
            command.name, command.position = [self._joint], [position]
            command.effort = [self._settings.effort]
        return goal

    def _fault(self, what: str) -> FoldBackError:
        message = f"the {ARM_NAMES[self._arm]} gripper ({self.action}) {what}"
        return FoldBackError(ErrorCode.GRIPPER_FAULT, message)
