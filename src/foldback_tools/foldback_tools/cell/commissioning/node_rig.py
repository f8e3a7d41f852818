"""A cell behind ROS nodes that commissioning runs itself. Import it after `activate`.

A node reads its cell file once, and the steps need floors and monitors that are not yet the cell's.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.events import Outcome
from foldback_core.formats.cell_file import save_cell
from foldback_ros.bringup.graph import NAMESPACE, SERVER, NodeSpec
from foldback_ros.bringup.processes import NodeProcesses
from foldback_ros.client import FoldClient
from foldback_ros.nodes.liveness import Pulse
from foldback_ros.nodes.running import background_node
from foldback_ros.nodes.waiting import holds_within
from foldback_ros.remote.borrowing import borrowed_arms
from foldback_ros.remote.executor import RemoteExecutor
from foldback_ros.remote.roles import RemoteCamera
from foldback_ros.remote.simulation import await_nodes

_NAME = "foldback_commission"
_DISCOVERY_SECONDS = 2.0
_ANSWER_SECONDS = 60.0


class NodeRig:
    """Starts each of `nodes` when a step first needs it."""

    def __init__(self, processes: NodeProcesses, nodes: list[NodeSpec]) -> None:
        self._processes, self._nodes = processes, {node.name: node for node in nodes}
        self._checking_by: Cell | None = None
        with background_node(_NAME) as node:
            pulses = {name: Pulse(node, name) for name in self._nodes}
            holds_within(lambda: any(p.ever_heard for p in pulses.values()), _DISCOVERY_SECONDS)
            for name in (name for name, pulse in pulses.items() if pulse.ever_heard):
                raise FoldBackError(
                    ErrorCode.ROBOT_NOT_READY,
                    f"the {name} node is running already; end the launch, since commissioning "
                    "runs the nodes itself",
                )

    @contextmanager
    def borrow(self, cell: Cell) -> Iterator[tuple[RemoteCamera, RemoteExecutor]]:
        with background_node(f"{_NAME}_camera") as node:
            self._start(cell, [self._nodes["camera"]])
            await_nodes(node, self._processes)
            with borrowed_arms(_NAME, NAMESPACE, _ANSWER_SECONDS) as arms:
                yield RemoteCamera(node, _ANSWER_SECONDS, arms.require_running), arms

    def fold(self, cell: Cell, monitor: Path | None) -> Outcome:
        judge = self._nodes["monitor"].given({"model": monitor and str(monitor.absolute())})
        with background_node(_NAME) as node:
            self._start(cell, [self._nodes["policy"], judge, self._nodes[SERVER]])
            client = FoldClient(node)
            await_nodes(node, self._processes)
            return client.fold("towel")

    def _start(self, cell: Cell, nodes: list[NodeSpec]) -> None:
        """Those that are not yet running, and an executor that checks by `cell`."""
        processes = self._processes
        processes.start([node for node in nodes if node.name not in processes.running])
        if cell != self._checking_by:
            save_cell(cell, file := processes.folder / "commissioning.yaml")
            processes.start([self._nodes["executor"].given({"cell_file": str(file)})])
            self._checking_by = cell
