"""The soak: many faults on one node graph, restarts of its nodes, and starts and stops of it."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from signal import Signals
from typing import Any

import psutil
from tqdm import tqdm

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.bringup.graph import SERVER, NodeSpec, simulated_nodes
from foldback_ros.bringup.isolation import isolated
from foldback_ros.bringup.processes import NodeProcesses
from foldback_ros.client import FoldClient
from foldback_ros.nodes.running import background_node
from foldback_ros.remote.simulation import await_nodes
from foldback_tools.cell.soak.causes import CAUSES, StopTrial
from foldback_tools.cell.soak.operator import Operator
from foldback_tools.cell.soak.restarts import Restart, Restarter
from foldback_tools.cell.soak.stops import Stop, summary

GROWTH_LIMIT_MB = 64.0


def towel_graph(model: Path | None, folder: Path, **scene: str) -> list[NodeSpec]:
    """The simulated graph at full speed. Nothing drops commands here, so no lead-in is needed."""
    own: dict[str, dict[str, Any]] = {
        "simulator": {"real_time_factor": 1.0},
        "executor": {"lead_in": 0.0},
        # It reads the clock only to stamp its events.
        SERVER: {"log_dir": str(folder / "logs"), "use_sim_time": False},
    }
    return simulated_nodes({"faults": False, **scene}, folder, str(model or ""), own)


class Soak:
    """Runs the nodes that `graph(folder)` describes, on a network of their own."""

    def __init__(self, graph: Callable[[Path], list[NodeSpec]]) -> None:
        self._graph = graph
        self._stops: dict[str, list[Stop]] = defaultdict(list)
        self._memory: list[dict[str, float]] = []
        self._problems: list[str] = []
        self._step = ""
        """The fault, restart or cycle under way."""
        self._restarts = self._cycles = self._hangs = self._orphans = 0

    def run(
        self, trials: list[StopTrial], cycles: int, restarts: Sequence[Restart] = ()
    ) -> dict[str, Any]:
        """The report. A hang or a dead graph ends the run early, and is in the report too."""
        try:
            if trials:
                self._provoke_all(trials)
            if restarts:
                self._restart_all(restarts)
            for number in tqdm(range(1, cycles + 1), "cycles", disable=None):
                self._step = f"cycle {number}"
                self._cycle()
        except FoldBackError as error:
            self._hangs += error.code == ErrorCode.TIMEOUT
            self._note(f"ended early: {error}")
        return self._report()

    def _note(self, *problems: str) -> None:
        """Each is also shown at once, since the report may be half an hour away."""
        for problem in problems:
            self._problems.append(f"{self._step}: {problem}")
            tqdm.write(self._problems[-1], sys.stderr)

    def _provoke_all(self, trials: list[StopTrial]) -> None:
        self._step = "before the first fault"
        with self._running() as (client, processes, specs):
            operator = Operator(client, processes, specs)
            for number, trial in enumerate(tqdm(trials, "faults", disable=None), 1):
                self._step = f"fault {number} ({trial.cause.name} at {trial.moment:.2f} s)"
                stop = operator.run(trial)
                self._stops[trial.cause.name].append(stop)
                self._note(*stop.problems)
                if trial.cause.signal is None:
                    self._memory.append(_megabytes(processes))
            self._step = "after the last fault"
            if (outcome := operator.fold()).code:
                self._note(f"the fold failed: {outcome.message}")

    def _restart_all(self, restarts: Sequence[Restart]) -> None:
        self._step = "before the first restart"
        with self._running() as (client, processes, specs):
            restarter = Restarter(client, processes, specs)
            for number, restart in enumerate(tqdm(restarts, "restarts", disable=None), 1):
                self._step = f"restart {number} ({restart.node} at {restart.moment:.2f} s)"
                self._note(*restarter.run(restart))
                self._restarts += 1
            self._step = "after the last restart"
            if (outcome := client.fold()).code:
                self._note(f"the fold failed: {outcome.message}")

    def _cycle(self) -> None:
        with self._running() as (client, _, _):
            if (outcome := client.fold(dry_run=True)).code:
                self._note(outcome.message)
        self._cycles += 1

    @contextmanager
    def _running(self) -> Iterator[tuple[FoldClient, NodeProcesses, list[NodeSpec]]]:
        with isolated(), NodeProcesses() as processes, background_node("soak") as node:
            specs = self._graph(processes.folder)
            processes.start(specs)
            await_nodes(node, processes)
            yield FoldClient(node), processes, specs
            self._shut_down(processes)

    def _shut_down(self, processes: NodeProcesses) -> None:
        nodes = dict(processes.running)
        family = [
            relative
            for root in map(psutil.Process, (process.pid for process in nodes.values()))
            for relative in (root, *root.children(recursive=True))
        ]
        processes.stop(*nodes)
        for name, process in nodes.items():
            if process.returncode:
                self._hangs += process.returncode == -Signals.SIGKILL
                self._note(f"{name} left with status {process.returncode} when told to end")
                tqdm.write(processes.output(name), sys.stderr)
        self._orphans += sum(relative.is_running() for relative in family)

    def _report(self) -> dict[str, Any]:
        # The first half is warm-up. Peaks are compared, as allocators give memory back in steps.
        half = len(self._memory) // 2
        early, late = self._memory[:half], self._memory[half:]
        growth = {
            name: max(sizes[name] for sizes in late) - max(sizes[name] for sizes in early)
            for name in (early[0] if early else ())
        }
        problems = [
            *self._problems,
            *(f"{name} grew by {mb:.0f} MB" for name, mb in growth.items() if mb > GROWTH_LIMIT_MB),
            *([f"{self._orphans} processes were left behind"] if self._orphans else []),
        ]
        return {
            "passed": not problems,
            "faults": sum(map(len, self._stops.values())),
            "restarts": self._restarts,
            "cycles": self._cycles,
            "hangs": self._hangs,
            "orphans": self._orphans,
            "memory": [{"node": name, "growth_mb": mb} for name, mb in growth.items()],
            "causes": [
                summary(c.name, self._stops[c.name]) for c in CAUSES if c.name in self._stops
            ],
            "problems": problems,
        }


def _megabytes(processes: NodeProcesses) -> dict[str, float]:
    return {
        name: psutil.Process(process.pid).memory_info().rss / 1e6
        for name, process in processes.running.items()
    }
