"""The nodes that a fold depends on, as the Fold server watches them."""

import time

from rclpy.node import Node

from foldback_ros.bringup.graph import ROLES, SERVER, SIMULATOR
from foldback_ros.nodes.liveness import Peer, require_all
from foldback_ros.nodes.waiting import Check, holds_within
from foldback_ros.remote.services import listen_for_twins, refuse_rivals

_SIMULATOR_PATIENCE = 2
"""Its timeout, in those of the others: it shares its interpreter with the cloth's solver."""


class FoldPeers:
    """The four roles, any simulator, and any second Fold server. Make it after their clients."""

    def __init__(self, node: Node, liveness_timeout: float, start_timeout: float) -> None:
        self._node = node
        self._liveness_timeout, self._start_timeout = liveness_timeout, start_timeout
        self._roles = [Peer(node, name, liveness_timeout) for name in ROLES]
        self._simulator = Peer(node, SIMULATOR, _SIMULATOR_PATIENCE * liveness_timeout)
        self._namesake = Peer(node, SERVER, liveness_timeout)
        self._needed = self._roles

    def silent(self) -> list[str]:
        """The roles that have no heartbeat."""
        return [peer.name for peer in self._roles if not peer.alive()]

    def gather(self, check: Check) -> None:
        """Begin a goal: give a node that is starting, or starting again, time to be heard.

        Only a new heartbeat counts: an earlier one may be the last of a node that has ended.
        """
        now, roles = time.monotonic(), self._roles
        for peer in (*roles, self._simulator, self._namesake):
            peer.pin()
        started = all(peer.ever_heard for peer in roles)
        timeout = self._liveness_timeout if started else self._start_timeout
        holds_within(lambda: all(peer.heard_since(now) for peer in roles), timeout, check)
        listen_for_twins(self._node, check)
        self._needed = [*roles, self._simulator] if self._simulated() else roles
        self.require()

    def require(self) -> None:
        """Raise unless each node that the goal began with still runs, and has no rival."""
        require_all(self._needed)
        self._namesake.require_one_process()
        refuse_rivals(self._node)

    def _simulated(self) -> bool:
        on_its_clock = self._node.get_parameter("use_sim_time").value
        return self._simulator.alive() or (on_its_clock and self._simulator.ever_heard)
