"""Putting a command's node on a simulator's or a bag's clock."""

from rclpy.node import Node
from rclpy.parameter import Parameter

from foldback_ros.waiting import wait_until


def follow_clock_topic(node: Node, timeout: float) -> None:
    """Return once `node`, which must spin elsewhere, has heard `/clock`."""
    node.set_parameters([Parameter("use_sim_time", value=True)])
    wait_until(lambda: node.get_clock().now().nanoseconds, timeout, "a message on /clock")
