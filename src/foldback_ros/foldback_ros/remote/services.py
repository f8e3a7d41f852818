"""Calling a node's services, when ROS's graph may list more than one server for them.

The graph keeps a killed node for 20 s, so a second entry is either a rival or a predecessor.
"""

from contextlib import suppress
from typing import Any

from rclpy.node import Node, NodeNameNonExistentError

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.nodes.liveness import heartbeat_topic
from foldback_ros.nodes.waiting import Check, call, holds_within, wait_until

_LISTEN_SECONDS = 1.0


class Service:
    """A client of the service `name`, which the node `owner` offers."""

    def __init__(self, node: Node, kind: Any, name: str, owner: str) -> None:
        self._node = node
        self._heartbeat = node.resolve_topic_name(heartbeat_topic(owner))
        self.client = node.create_client(kind, name)

    def ready(self) -> bool:
        """ROS's own test is passed by a dead server, to which a request would be lost."""
        servers = self._node.count_services(self.client.service_name)
        starts = self._node.count_publishers(self._heartbeat)
        return servers >= starts and self.client.service_is_ready()

    def call(self, request: Any, timeout: float, check: Check) -> Any:
        """The response, or its error raised. Not for the spinning thread."""
        wait_until(self.ready, timeout, f"{self.client.service_name} to appear", check)
        return call(self.client, request, timeout, check)


def listen_for_twins(node: Node, check: Check = lambda: None) -> None:
    """If a service has several servers, give each that lives time to be heard by its `Peer`."""
    if _contested(node):
        holds_within(lambda: False, _LISTEN_SECONDS, check)


def refuse_rivals(node: Node) -> None:
    """Raise if nodes of different names offer a service that `node` calls."""
    if not (contested := _contested(node)):
        return
    offers = _services_by_node(node)
    for service in contested:
        if len(names := sorted(name for name in offers if service in offers[name])) > 1:
            raise FoldBackError(
                ErrorCode.ROBOT_NOT_READY,
                f"{service} is offered by {' and '.join(names)}; end all but one",
            )


def _contested(node: Node) -> list[str]:
    names = [client.service_name for client in node.clients]
    return [name for name in names if node.count_services(name) > 1]


def _services_by_node(node: Node) -> dict[str, set[str]]:
    offers = {}
    for name, namespace in node.get_node_names_and_namespaces():
        with suppress(NodeNameNonExistentError):  # It has just left.
            found = node.get_service_names_and_types_by_node(name, namespace)
            offers[f"{namespace.rstrip('/')}/{name}"] = {service for service, _ in found}
    return offers
