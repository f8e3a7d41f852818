"""What stands between the simulator node and ROS: Baxter's topics, or ros2_control's actions."""

import threading
from collections import deque
from functools import partial
from typing import TYPE_CHECKING, Any

from rclpy.node import Node

from foldback_ros.messages import baxter_topics as topics
from foldback_ros.messages.baxter_topics import Topic
from foldback_sim.cell.world import World
from foldback_sim.ros.faults import CONTROLLERS_ONLY, Fault
from foldback_sim.ros.reports import TOPICS, reports
from foldback_sim.ros.robot import Controller

if TYPE_CHECKING:
    from foldback_sim.ros.control.port import ControlledRobot


class BaxterPort:
    FAULTS = frozenset(Fault) - CONTROLLERS_ONLY

    def __init__(self, node: Node, world: World, enabled: bool) -> None:
        self.robot = Controller(world, enabled)
        self._inbox: deque[tuple[Topic, Any]] = deque(maxlen=1000)
        self._commanded = {topic: threading.Event() for topic in topics.JOINT_COMMAND}
        self._reporters = {topic: topic.publisher(node, 10) for topic in TOPICS}
        for topic in self.robot.handlers:
            topic.subscribe(node, partial(self._post, topic))

    def streaming(self) -> bool:
        """Whether both arms were commanded since this was last asked."""
        streaming = all(event.is_set() for event in self._commanded.values())
        for event in self._commanded.values():
            event.clear()
        return streaming

    def await_commands(self, patience: float) -> None:
        all(event.wait(patience) for event in self._commanded.values())

    def take_commands(self) -> None:
        while self._inbox:
            self.robot.receive(*self._inbox.popleft())

    def report(self, everything: bool) -> None:
        for topic, message in reports(self.robot, everything):
            self._reporters[topic].publish(message)

    def _post(self, topic: Topic, message: Any) -> None:
        self._inbox.append((topic, message))
        if topic in self._commanded:
            self._commanded[topic].set()


def open_port(node: Node, world: World, enabled: bool) -> "BaxterPort | ControlledRobot":
    if (robot := world.cell.controlled) is None:
        return BaxterPort(node, world, enabled)
    from foldback_sim.ros.control.port import ControlledRobot  # Baxter needs no control_msgs.

    return ControlledRobot(node, world, robot, enabled)
