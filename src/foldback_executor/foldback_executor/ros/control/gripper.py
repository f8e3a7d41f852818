"""A gripper behind a `GripperCommand` or a `ParallelGripperCommand` action."""

import math
from typing import Any

from control_msgs import action
from rclpy.action import ActionClient

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.settings import RobotSettings
from foldback_core.types import ARM_NAMES
from foldback_executor.ros.control.goals import SentGoal
from foldback_executor.ros.control.listener import ControlListener
from foldback_ros.nodes.node import FoldBackNode

_STILL_SECONDS = 0.1
_STILL_SHARE = 0.01  # of the fingers' travel
_HALFWAY = 0.5  # of the fingers' travel
_OPEN_TOLERANCE = 0.15  # of the fingers' travel


class ActionGripper:
    """The fingers' position says whether they have moved, since no two drivers' results agree.

    Franka's aborts a grasp of thick cloth. Robotiq's reports a stall before its fingers start.
    """

    def __init__(
        self, node: FoldBackNode, robot: RobotSettings, listener: ControlListener, arm: int
    ) -> None:
        self._node, self._listener, self._arm = node, listener, arm
        self._settings, own = robot.gripper, robot.arms[arm]
        self.action, self._joint = own.gripper_action, own.prefix + own.gripper_joint
        self._type = getattr(action, robot.gripper.action_type)
        self.client = ActionClient(node, self._type, self.action)
        self._goal: SentGoal | None = None
        self._closing = self._narrowing = False
        self._resting = math.nan, math.inf
        """An opening, and since when the fingers have been reported at it."""

    def at_open(self) -> bool:
        return abs(self._listener.opening(self._arm) - 1) <= _OPEN_TOLERANCE

    def move(self, closed: bool) -> None:
        position = self._settings.closed if closed else self._settings.open
        self._goal = SentGoal(self._node, self.client, self.action, self._message(position))
        self._closing, self._resting = closed, (math.nan, math.inf)
        self._narrowing = not closed and self._listener.opening(self._arm) > 1

    def done(self) -> bool:
        """Whether the action has ended, and the fingers rest closed past halfway, or at `open`."""
        if (goal := self._goal) is None:
            return True
        goal.require_answer()
        if goal.rejected:
            raise self._fault("rejected its goal; is its controller active?")
        if goal.result is None or not self._at_rest():
            return False
        opening = self._listener.opening(self._arm)
        if self._closing:
            return opening < _HALFWAY
        if self._narrowing and opening < _HALFWAY:
            self.move(closed=False)  # Franka's hand takes any narrower goal for a grasp.
        return self.at_open()

    def _at_rest(self) -> bool:
        opening, heard = (
            self._listener.opening(self._arm),
            self._listener.fingers_heard_at(self._arm),
        )
        if not abs(opening - self._resting[0]) < _STILL_SHARE:
            self._resting = opening, heard
        return heard >= self._resting[1] + _STILL_SECONDS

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
