"""What a program that started the simulated graph asks of it."""

import json
from typing import Any

from foldback_msgs.srv import Score
from rclpy.node import Node

from foldback_ros.graph import START_SECONDS
from foldback_ros.liveness import Peer
from foldback_ros.processes import NodeProcesses
from foldback_ros.waiting import call, wait_until


def await_nodes(node: Node, processes: NodeProcesses) -> None:
    """Return once `node` has heard every process's heartbeat. Raises if one exits first."""
    peers = [Peer(node, name, START_SECONDS) for name in processes.running]
    for peer in peers:
        wait_until(peer.alive, START_SECONDS, f"the {peer.name} node to start", processes.check)


def score(node: Node, processes: NodeProcesses, events: list[dict[str, Any]]) -> dict[str, Any]:
    """The simulator's score of the garment. It also draws the fold, if it has an `out` folder."""
    client = node.create_client(Score, "simulator/score")
    request = Score.Request(events=json.dumps(events))
    response = call(client, request, START_SECONDS, lambda: processes.check("simulator"))
    return json.loads(response.score)
