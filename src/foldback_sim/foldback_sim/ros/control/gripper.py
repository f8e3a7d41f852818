"""Either gripper action controller, with its default of aborting when the fingers stall."""

from typing import Any

from control_msgs import action
from rclpy.node import Node

from foldback_core.robot.settings import GripperSettings
from foldback_sim.ros.control.serving import ServedAction

_GOAL_TOLERANCE = 0.1
"""Of the fingers' travel."""
_STALL_SECONDS = 1.0


class GripperController:
    """The simulated fingers go only to their two ends, so a goal means the nearer one."""

    def __init__(self, node: Node, name: str, settings: GripperSettings) -> None:
        self._settings, self._kind = settings, getattr(action, settings.action_type)
        self._parallel = settings.action_type == "ParallelGripperCommand"
        self.closing, self._no_result = False, self._kind.Result()
        self._opening, self._moved_at = 1.0, 0.0
        self.action = ServedAction(node, self._kind, name, self._accepts)

    def update(self, now: float, opening: float) -> None:
        goal, _ = self.action.update(now, self._no_result, self._no_result)
        if goal:
            position = goal.command.position[0] if self._parallel else goal.command.position
            self.closing = self._settings.opening(position) < 0.5
        if goal or opening != self._opening:
            self._opening, self._moved_at = opening, now
        if not self.action.active:
            return
        if abs(opening - (not self.closing)) < _GOAL_TOLERANCE:
            self.action.end(now, "succeed", self._kind.Result(reached_goal=True))
        elif now > self._moved_at + _STALL_SECONDS:
            self.action.end(now, "abort", self._kind.Result(stalled=True))

    def _accepts(self, goal: Any) -> bool:
        return not self._parallel or len(goal.command.position) == 1
