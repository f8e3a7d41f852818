"""Keeps a simulation from sharing a ROS domain with a real robot's bridge."""

import os
import sys
import time

from rclpy.node import Node

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.settings import RobotSettings
from foldback_ros.bringup.graph import REFUSED_TO_START, SIMULATOR
from foldback_ros.messages.baxter_topics import JOINTS, STATE
from foldback_ros.remote.controllers import status_topics

GUARD_SECONDS = 0.2
"""How often a running simulation looks for another robot."""
_DISCOVERY_SECONDS = 1.5
_UNNAMED = "_NODE_NAME_UNKNOWN_"


def other_robot(
    node: Node, simulators: int = 1, robot: RobotSettings | None = None
) -> FoldBackError | None:
    """The error to raise if anything but that many simulators publishes a robot's state.

    That is Baxter's, or the joint states and the actions of a `robot` that ros2_control drives.
    """
    # baxter_bridge opens the robot's state only on demand, but the joint states from the start.
    topics = [STATE.name, JOINTS.name]
    if robot:
        topics += [*{arm.joint_states_topic for arm in robot.arms}, *status_topics(robot).values()]
    for topic in topics:
        names = [info.node_name for info in node.get_publishers_info_by_topic(topic)]
        if len(names) > simulators or set(names) - {SIMULATOR}:
            return FoldBackError(
                ErrorCode.ROBOT_NOT_READY,
                f"{topic} is published by {', '.join(sorted(names))}, so a real robot may "
                "be on this ROS domain; simulate on another ROS_DOMAIN_ID",
            )
    return None


def leave_if_other_robot(
    node: Node, simulators: int = 1, robot: RobotSettings | None = None
) -> None:
    """End the process, as a refusal to start does. Discovery may be late, so keep asking."""
    # A publisher is discovered a moment before its node's name is.
    if (error := other_robot(node, simulators, robot)) and _UNNAMED not in error.message:
        print(f"error: {error}", file=sys.stderr, flush=True)
        os._exit(REFUSED_TO_START)


def look_before_starting(
    node: Node, simulators: int = 1, robot: RobotSettings | None = None
) -> None:
    """Give discovery time to find another robot, and leave if it does."""
    time.sleep(_DISCOVERY_SECONDS)
    leave_if_other_robot(node, simulators, robot)
