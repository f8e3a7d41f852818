"""Whether the nodes that a motion depends on are still heard."""

import time

from rclpy.node import Node
from std_msgs.msg import Empty

from foldback_executor.ros.claims import ClaimState
from foldback_ros.bringup.graph import ROLES, SERVER
from foldback_ros.nodes import endpoints
from foldback_ros.nodes.liveness import Pulse
from foldback_ros.remote.watchdog import BRAKED_TOPIC


class Heartbeats:
    """The executor listens for itself, since word from the Fold server would come too late."""

    def __init__(self, node: Node, pause_after: float) -> None:
        self._name, self._pause_after = node.get_name(), pause_after
        self._roles = [Pulse(node, name) for name in ROLES if name != self._name]
        self._braked = False
        endpoints.subscribe(node, Empty, BRAKED_TOPIC, self._on_braked, 10)

    def silent(self, hold: ClaimState) -> str:
        """A node that is overdue, or nothing. Only a fold depends on any but the client.

        It names this node, once, after a client has stopped the controllers for its silence.
        """
        if self._braked:
            self._braked = False
            return self._name
        if time.monotonic() - hold.heard > self._pause_after:
            return hold.node
        needed = self._roles if hold.node == SERVER else []
        return next((role.name for role in needed if not role.heard_within(self._pause_after)), "")

    def _on_braked(self, _message: Empty) -> None:
        self._braked = True
