"""Keeps a simulation from sharing a ROS domain with a real robot's bridge."""

import os
import sys
import time

from rclpy.node import Node

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.bringup.graph import REFUSED_TO_START, SIMULATOR
from foldback_ros.messages.baxter_topics import JOINTS, STATE

_DISCOVERY_SECONDS = 1.5
_UNNAMED = "_NODE_NAME_UNKNOWN_"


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


def leave_if_other_robot(node: Node, simulators: int = 1) -> None:
    """End the process, as a refusal to start does. Discovery may be late, so keep asking."""
    # A publisher is discovered a moment before its node's name is.
    if (error := other_robot(node, simulators)) and _UNNAMED not in error.message:
        print(f"error: {error}", file=sys.stderr, flush=True)
        os._exit(REFUSED_TO_START)


def look_before_starting(node: Node, simulators: int = 1) -> None:
    """Give discovery time to find another robot, and leave if it does."""
    time.sleep(_DISCOVERY_SECONDS)
    leave_if_other_robot(node, simulators)
