"""Keeps a simulation from sharing a ROS domain with a real robot's bridge."""

import time

from rclpy.node import Node

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.baxter_topics import JOINTS, STATE
from foldback_ros.waiting import holds_within

SIMULATOR = "simulator"
_DISCOVERY_SECONDS = 1.5


def other_robot(node: Node, simulators: int = 1) -> FoldBackError | None:
    """The error to raise if anything but that many simulators publishes a robot's state."""
    # baxter_bridge opens the robot's state only on demand, but the joint states from the start.
    for topic in (STATE, JOINTS):
        names = [info.node_name for info in node.get_publishers_info_by_topic(topic.name)]
        if len(names) > simulators or set(names) - {SIMULATOR}:
            return FoldBackError(
                ErrorCode.ROBOT_NOT_READY,
                f"{topic.name} is published by {', '.join(sorted(names))}, so a real robot may "
                "be on this ROS domain; simulate on another ROS_DOMAIN_ID",
            )
    return None


def refuse_other_robot(node: Node, simulators: int = 1) -> None:
    """Give discovery time to find another robot, and raise if it does."""
    time.sleep(_DISCOVERY_SECONDS)
    # A publisher is discovered a moment before its node's name is.
    holds_within(lambda: not other_robot(node, simulators), _DISCOVERY_SECONDS)
    if error := other_robot(node, simulators):
        raise error
