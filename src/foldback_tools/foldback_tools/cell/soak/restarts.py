"""Killing one node at a time, starting it again, and seeing that it answers."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_executor.settings import DriverSettings
from foldback_ros.bringup.graph import ROLES, SERVER, START_SECONDS, NodeSpec
from foldback_ros.bringup.processes import NodeProcesses
from foldback_ros.client import FoldClient
from foldback_ros.nodes.liveness import Peer
from foldback_ros.nodes.waiting import wait_until
from foldback_ros.remote.roles import RemoteMonitor

NODES = (*ROLES, SERVER)
_LATEST_KILL_SECONDS = 2.0
"""About as long as a dry run, so that kills meet a node both at work and at rest."""
_HANG_SECONDS = 120.0


@dataclass(frozen=True)
class Restart:
    node: str
    moment: float
    """Seconds from asking for a dry run to the kill."""


def draw_restarts(count: int, seed: int) -> list[Restart]:
    """Every node equally often."""
    random = np.random.default_rng(seed)
    nodes = random.permutation(np.resize(random.permutation(NODES), count))
    return [Restart(str(node), random.uniform(0, _LATEST_KILL_SECONDS)) for node in nodes]


class Restarter:
    """A wait that runs out is a hang, and raises `TIMEOUT`."""

    def __init__(self, client: FoldClient, processes: NodeProcesses, specs: list[NodeSpec]) -> None:
        self._client, self._processes = client, processes
        self._specs = {spec.name: spec for spec in specs}
        self._monitor = RemoteMonitor(client.node, _HANG_SECONDS, processes.check)
        self._peers = {name: Peer(client.node, name, START_SECONDS) for name in NODES}

    def run(self, restart: Restart) -> list[str]:
        """What went wrong: the goal under way must end, and the next must succeed."""
        with ThreadPoolExecutor(1) as pool:
            goal = pool.submit(self._dry_run)
            wait([goal], restart.moment)
            self._replace(restart.node)
            interrupted = goal.result()
        problems = []
        if interrupted and interrupted.code != ErrorCode.NODE_DEAD:
            problems.append(f"the goal under way ended with {interrupted.code.name}: {interrupted}")
        if failure := self._dry_run():
            problems.append(f"the next goal ended with {failure.code.name}: {failure}")
        self._monitor.ping()  # A dry run never calls it.
        return problems

    def _replace(self, name: str) -> None:
        process, peer = self._processes.running[name], self._peers[name]
        process.kill()
        process.wait(_HANG_SECONDS)
        if name == SERVER:
            time.sleep(DriverSettings().claim_timeout)  # Until then the dead one has the arms.
        self._processes.start([self._specs[name]])
        pid = self._processes.running[name].pid
        wait_until(
            lambda: peer.runs_as(pid), START_SECONDS, f"{name} to start", self._processes.check
        )

    def _dry_run(self) -> FoldBackError | None:
        """It needs the camera to hear clouds, and the executor to hear the robot."""
        try:
            outcome = self._client.fold(dry_run=True, timeout=_HANG_SECONDS)
        except FoldBackError as error:
            if error.code == ErrorCode.TIMEOUT:
                raise
            return error
        return FoldBackError(outcome.code, outcome.message) if outcome.code else None
