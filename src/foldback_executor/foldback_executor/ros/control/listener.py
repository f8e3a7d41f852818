"""The latest of what a ros2_control robot reports, and the reasons in it to stop."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from foldback_core.cell import model_of
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.settings import RobotSettings
from foldback_core.types import ARM_NAMES, Array, Joints
from foldback_executor.tare import Tare
from foldback_ros.nodes import endpoints
from foldback_ros.nodes.sim_time import seconds_on

_STREAMED = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_SILENT_SECONDS = 1.0
_NEVER = math.nan, -math.inf


def _stale(quiet: Iterator[str], remedy: str = "start its driver") -> FoldBackError | None:
    if (first := next(quiet, None)) is None:
        return None
    return FoldBackError(
        ErrorCode.STALE_STATE,
        f"the robot's state is stale: nothing of {first}; {remedy}, and check the names in the "
        "cell file's robot section",
    )


class ControlListener:
    """It publishes nothing. Ages count from arrival on the node's clock."""

    def __init__(
        self, node: Node, robot: RobotSettings, on_message: Callable[[], None] = lambda: None
    ) -> None:
        """`on_message` follows every message but the joint states."""
        self._robot, self._on_message, self._now = robot, on_message, partial(seconds_on, node)
        self.model = model_of(robot)
        self._joints = [[(a.joint_states_topic, n) for n in a.driver_joints] for a in robot.arms]
        self._fingers = [(a.joint_states_topic, a.prefix + a.gripper_joint) for a in robot.arms]
        keys = (*self._joints[0], *self._joints[1], *self._fingers)
        self._positions = dict.fromkeys(keys, _NEVER)
        self._values: dict[str, tuple[Any, float]] = {}
        self.tare = Tare()
        self._wrenches = {arm.wrench_topic for arm in robot.arms} - {""}
        self._flags = {t for arm in robot.arms for t in (arm.running_topic, arm.estop_topic)} - {""}
        for topic in {arm.joint_states_topic for arm in robot.arms}:
            endpoints.subscribe(node, JointState, topic, partial(self._merge, topic), _STREAMED)
        for topic in self._wrenches:
            endpoints.subscribe(node, WrenchStamped, topic, partial(self._feel, topic), _STREAMED)
        for topic in self._flags:
            for qos in (_LATCHED, _STREAMED):  # A driver may do either.
                endpoints.subscribe(node, Bool, topic, partial(self._flag, topic), qos)

    def joints(self) -> Joints:
        """The latest angles, with continuous joints within half a turn of home."""
        return self.model.nearest(self.reported_joints(), self.model.home)

    def reported_joints(self) -> Joints:
        """As the driver gives them; NaN for a joint never heard of."""
        return np.array([[self._positions[key][0] for key in arm] for arm in self._joints])

    def joint_ages(self) -> Array:
        """(2, J) seconds since each arm joint was reported."""
        arrivals = np.array([[self._positions[key][1] for key in arm] for arm in self._joints])
        return np.abs(self._now() - arrivals)

    def opening(self, arm: int) -> float:
        """From 0 for a closed gripper to 1 for an open one; NaN if never heard of."""
        return self._robot.gripper.opening(self._positions[self._fingers[arm]][0])

    def fingers_heard_at(self, arm: int) -> float:
        return self._positions[self._fingers[arm]][1]

    def forces(self) -> Array:
        """(2, 3) on the hands, as reported, N; zero where none has been."""
        return np.array([self._latest(arm.wrench_topic, np.zeros(3)) for arm in self._robot.arms])

    def joint_silence(self, stale_after: float) -> FoldBackError | None:
        """`STALE_STATE` if a joint has gone quiet. What only listens needs nothing more."""
        now = self._now()
        return _stale(
            f"{name} on {topic} for {limit:g} s"
            for (topic, name), (_, heard) in self._positions.items()
            for limit in [_SILENT_SECONDS if (topic, name) in self._fingers else stale_after]
            if abs(now - heard) > limit
        )

    def hazard_silence(self) -> FoldBackError | None:
        """`STALE_STATE` if a force has gone quiet, or a flag was never heard."""
        now = self._now()
        if quiet := _stale(
            f"{topic} for {_SILENT_SECONDS:g} s"
            for topic in self._wrenches
            if abs(now - self._values.get(topic, _NEVER)[1]) > _SILENT_SECONDS
        ):
            return quiet
        unheard = (topic for topic in self._flags if topic not in self._values)
        return _stale(unheard, "start the robot's program, which a UR's driver waits for")

    def hazard(self, force_limit: float) -> FoldBackError | None:
        """The gravest thing that the latest messages report."""
        arms = list(zip(ARM_NAMES, self._robot.arms, strict=True))
        for side, arm in arms:
            if self._latest(arm.estop_topic, 0):
                return FoldBackError(ErrorCode.ESTOP, f"the {side} arm is e-stopped")
        for (side, arm), newtons in zip(arms, self.tare.newtons(self.forces()), strict=True):
            if not self._latest(arm.running_topic, 1):
                return FoldBackError(
                    ErrorCode.DISABLED,
                    f"the {side} arm is not running ({arm.running_topic} is false); clear any "
                    "emergency or protective stop, and start its program again",
                )
            if not newtons <= force_limit:
                return FoldBackError(
                    ErrorCode.FORCE_LIMIT,
                    f"the {side} hand feels {newtons:.0f} N (force_limit is {force_limit:g})",
                )
        return None

    def _latest(self, topic: str, unheard: Any) -> Any:
        return self._values.get(topic, (unheard,))[0]

    def _merge(self, topic: str, message: JointState) -> None:
        now = self._now()
        for name, position in zip(message.name, message.position, strict=False):
            if (topic, name) in self._positions and math.isfinite(position):
                self._positions[topic, name] = position, now

    def _feel(self, topic: str, message: Any) -> None:
        force = message.wrench.force
        self._values[topic] = np.array([force.x, force.y, force.z]), self._now()
        self._on_message()

    def _flag(self, topic: str, message: Bool) -> None:
        self._values[topic] = message.data, self._now()
        self._on_message()
