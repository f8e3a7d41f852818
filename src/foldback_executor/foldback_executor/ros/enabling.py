"""Resetting and enabling the robot, and calibrating its grippers. Only an operator does this."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from baxter_core_msgs.msg import AssemblyState, EndEffectorCommand, EndEffectorState
from rclpy.node import Node
from std_msgs.msg import Bool, Empty

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import ARM_NAMES, ARMS
from foldback_executor.ros.gripper import Gripper
from foldback_executor.ros.hazards import LINK_ADVICE, gripper_problem
from foldback_executor.ros.listener import BaxterListener
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.nodes.waiting import holds_within

_SDK_CONFIGURATION = {
    "velocity": 50.0,
    "moving_force": 40.0,
    "holding_force": 30.0,
    "dead_zone": 5.0,
}
_CLEARING_SECONDS = 3.0
"""How long the SDK's reset waits for an error to clear."""
_TRUE = EndEffectorState.STATE_TRUE


class Enabler:
    """Every request is repeated until the robot's state follows, for at most `timeout` seconds."""

    def __init__(self, node: Node, timeout: float) -> None:
        self._timeout = timeout
        self._listener = BaxterListener(node)
        self._enable = topics.ENABLE.publisher(node, 1)
        self._reset = topics.RESET.publisher(node, 1)
        self._grippers = [Gripper(node, self._listener, arm) for arm in ARMS]

    def enable(self, reset: bool = False) -> list[str]:
        """Do whatever is needed, and return what that was. A calibrated gripper is not moved.

        As in the SDK, only a stopped robot is reset, unless `reset` asks for it.
        """
        for topic in (topics.STATE, *topics.GRIPPER):
            if not holds_within(partial(self._listener.latest, topic), self._timeout):
                raise self._failure(f"nothing came on {topic.name}", "check the bridge")
        done = self._enable_robot(reset)
        for side, gripper in zip(ARM_NAMES, self._grippers, strict=True):
            if gripper_problem(gripper.state):
                self._calibrate(side, gripper)
                done.append(f"calibrated the {side} gripper")
            self._order(side, gripper, EndEffectorCommand.CMD_CONFIGURE, **_SDK_CONFIGURATION)
        return done

    @property
    def error_stands(self) -> bool:
        """Whether the robot reports an error that did not keep it from being enabled."""
        return self._state.error

    @property
    def _state(self) -> AssemblyState:
        return self._listener.latest(topics.STATE)

    def _enable_robot(self, reset: bool) -> list[str]:
        if self._state.estop_button == AssemblyState.ESTOP_BUTTON_PRESSED:
            raise FoldBackError(ErrorCode.ESTOP, "the e-stop is pressed; release it first")
        done = []
        if reset or self._state.stopped:
            self._reset_robot()
            done.append("reset the robot")
        if not self._state.enabled:
            self._repeat(self._enable, Bool(data=True), lambda: self._state.enabled, "enable")
            done.append("enabled the robot")
        return done

    def _reset_robot(self) -> None:
        """A reset disables the robot. An error that outlasts one is not fatal."""

        def is_reset() -> bool:
            return not (self._state.stopped or self._state.enabled)

        self._repeat(self._reset, Empty(), is_reset, "reset")
        holds_within(
            lambda: not self._state.error, _CLEARING_SECONDS, partial(self._reset.publish, Empty())
        )

    def _repeat(self, publisher: Any, message: Any, done: Callable[[], bool], what: str) -> None:
        if not holds_within(done, self._timeout, lambda: publisher.publish(message)):
            raise self._failure(f"the robot did not {what}", LINK_ADVICE)

    def _calibrate(self, side: str, gripper: Gripper) -> None:
        def reach(condition: Callable[[], bool], what: str) -> None:
            if not holds_within(condition, self._timeout):
                raise self._failure(f"the {side} gripper did not {what}", "is it an electric one?")

        if gripper.state.calibrated == _TRUE:
            self._order(side, gripper, EndEffectorCommand.CMD_CLEAR_CALIBRATION)
            reach(lambda: gripper.state.calibrated != _TRUE, "clear its calibration")
        if gripper.state.error == _TRUE:
            self._order(side, gripper, EndEffectorCommand.CMD_RESET)
            reach(lambda: gripper.state.error != _TRUE, "reset")
        self._order(side, gripper, EndEffectorCommand.CMD_CALIBRATE)
        reach(lambda: gripper.state.calibrated == gripper.state.ready == _TRUE, "calibrate")

    def _order(self, side: str, gripper: Gripper, command: str, **arguments: Any) -> None:
        gripper.order(command, **arguments)
        if not holds_within(lambda: gripper.acknowledged(time.monotonic()), self._timeout):
            raise self._failure(f"the {side} gripper did not acknowledge {command}", LINK_ADVICE)

    def _failure(self, what: str, advice: str) -> FoldBackError:
        return FoldBackError(
            ErrorCode.ROBOT_NOT_READY, f"{what} within {self._timeout:g} s; {advice}"
        )
