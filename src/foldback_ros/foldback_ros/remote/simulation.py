"""What a program that started the simulated graph asks of it."""

import json
from functools import partial
from typing import Any

from foldback_msgs.srv import Score
from rclpy.node import Node

from foldback_ros.bringup.graph import START_SECONDS
from foldback_ros.bringup.processes import NodeProcesses
from foldback_ros.nodes.liveness import Peer
from foldback_ros.nodes.waiting import call, wait_until


def await_nodes(node: Node, processes: NodeProcesses) -> None:
    """Return once `node` has heard every process's heartbeat. Raises if one exits first."""
    peers = [Peer(node, name, START_SECONDS) for name in processes.running]
    for peer in peers:
        wait_until(peer.alive, START_SECONDS, f"the {peer.name} node to start", processes.check)


class RemoteScorer:
    """Make it well before use: a service can lose its answer to a client that it has just met."""

    def __init__(self, node: Node, processes: NodeProcesses) -> None:
        self._client = node.create_client(Score, "simulator/score")
        self._processes = processes

    def score(self, events: list[dict[str, Any]]) -> dict[str, Any]:
        """Score the garment. The simulator also draws the fold, if it has an `out` folder."""
        request = Score.Request(events=json.dumps(events))
        running = partial(self._processes.check, "simulator")
        return json.loads(call(self._client, request, START_SECONDS, running).score)
