"""The settings by which a running executor judges the robot."""

from contextlib import suppress

from rcl_interfaces.srv import GetParameters
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python

from foldback_core.errors import FoldBackError
from foldback_executor.settings import DriverSettings
from foldback_ros.nodes.waiting import ask, holds_within

_NAMES = ("accept_robot_error", "force_limit", "offset_tolerance")
_DISCOVERY_SECONDS = 1.5


def running_settings(node: Node, namespace: str, timeout: float) -> DriverSettings:
    """The defaults, if no executor answers in `namespace`. `node` must spin elsewhere."""
    service = "/" + f"{namespace}/executor/get_parameters".lstrip("/")
    client = node.create_client(GetParameters, service)
    if holds_within(client.service_is_ready, _DISCOVERY_SECONDS):
        with suppress(FoldBackError):  # The graph still lists one that was just killed.
            answer = ask(client, GetParameters.Request(names=_NAMES), timeout, service)
            values = map(parameter_value_to_python, answer.values)
            return DriverSettings.parse(dict(zip(_NAMES, values, strict=False)))
    return DriverSettings()
