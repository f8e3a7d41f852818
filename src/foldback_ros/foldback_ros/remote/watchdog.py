"""Stops ros2_control's controllers, which would finish the trajectory of an executor that died."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Empty, String

from foldback_core.robot.settings import RobotSettings
from foldback_core.settings import Settings
from foldback_ros.bringup.simulation_guard import other_robot
from foldback_ros.nodes import endpoints
from foldback_ros.nodes.liveness import HEARTBEAT_SECONDS, Pulse
from foldback_ros.remote.controllers import Brake

CONTROLLERS_TOPIC = "executor/controllers"
BRAKED_TOPIC = "executor/braked"
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_AFTER_STOP_SECONDS = 1.0
"""An executor may die before it has carried out a stop, so it is watched for this much longer."""


class Controllers(Settings):
    """What an executor tells its clients, so that they can stop its arms without it."""

    robot: RobotSettings
    simulated: bool
    pause_after: float

    def announce(self, node: Node) -> None:
        message = String(data=self.model_dump_json())
        endpoints.publisher(node, String, CONTROLLERS_TOPIC, _LATCHED).publish(message)


class ExecutorWatchdog:
    """Cancels the trajectories of a client's motion when the executor falls silent.

    It says so, and an executor that was only late then goes on with the motion. Baxter's executor
    announces no controllers, since that robot stops by itself when its commands end.
    """

    def __init__(self, node: Node) -> None:
        self._node = node
        self._armed_until = -math.inf
        self._braked = False
        self._pulse: Pulse | None = None
        self._notices = endpoints.publisher(node, Empty, BRAKED_TOPIC, 10)
        endpoints.subscribe(node, String, CONTROLLERS_TOPIC, self._on_controllers, _LATCHED)

    @contextmanager
    def motion(self) -> Iterator[None]:
        """Around a call that may move the arms."""
        self._armed_until = math.inf
        try:
            yield
        except BaseException:
            self._armed_until = time.monotonic() + _AFTER_STOP_SECONDS
            raise
        self._armed_until = -math.inf

    def _on_controllers(self, message: String) -> None:
        self._controllers = Controllers.model_validate_json(message.data)
        if self._pulse is None:
            self._pulse = Pulse(self._node, "executor")
            wall = Clock(clock_type=ClockType.STEADY_TIME)
            self._node.create_timer(HEARTBEAT_SECONDS / 2, self._watch, clock=wall)
        else:
            self._brake.close()
        self._brake: Brake = Brake(self._node, self._controllers.robot)

    def _watch(self) -> None:
        assert self._pulse is not None
        told = self._controllers
        if self._pulse.heard_within(told.pause_after):
            self._braked = False
        elif time.monotonic() < self._armed_until and not self._braked:
            self._braked = True
            if not (told.simulated and other_robot(self._node, robot=told.robot)):
                self._notices.publish(Empty())
                self._brake.apply()
