"""A node's clock, which may be a simulator's or a bag's."""

from rclpy.node import Node
from rclpy.parameter import Parameter

from foldback_ros.nodes.waiting import wait_until


def seconds_on(node: Node) -> float:
    return node.get_clock().now().nanoseconds / 1e9


def follow_clock_topic(node: Node, timeout: float) -> None:
    """Return once `node`, which must spin elsewhere, has heard `/clock`."""
    node.set_parameters([Parameter("use_sim_time", value=True)])
    wait_until(lambda: seconds_on(node), timeout, "a message on /clock")
