"""One simulated fold across the ROS nodes, on a network of its own."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foldback_core.events import Observer, Outcome
from foldback_core.settings import Task
from foldback_ros.bringup.graph import SERVER, NodeSpec, simulated_nodes
from foldback_ros.bringup.isolation import isolated
from foldback_ros.bringup.processes import NodeProcesses
from foldback_ros.bringup.workspace import activate
from foldback_sim.scene import Scene
from foldback_tools.trials.event_notes import EventNotes
from foldback_tools.trials.fold_result import raise_bad_input

if TYPE_CHECKING:
    from foldback_ros.client import FoldClient
    from foldback_ros.remote.simulation import RemoteScorer

_REAL_TIME_FACTOR = 10.0
"""Nobody watches live, so the simulator runs as fast as the executor keeps up."""
_NO_CLOCK = {"use_sim_time": False}
"""For nodes that time nothing, where reading `/clock` would be most of their work."""


def fold_across_nodes(
    scene: Scene,
    task: Task,
    model: Path | None = None,
    out: Path | None = None,
    observers: Iterable[Observer] = (),
    planner: str = "",
) -> tuple[Outcome, dict[str, Any], list[dict[str, Any]]]:
    """How the fold ended, the simulator's score, and each event's summary.

    `out` gets the pictures and the log. `observers` see events without plans or clouds.
    """
    notes = EventNotes(observers)
    with simulated_graph(scene, task, model, out, planner) as (client, scorer):
        outcome = client.fold(
            task.garment,
            seed=task.seed,
            dry_run=task.dry_run,
            put_aside=task.put_aside,
            fold=task.fold,
            fit=task.fit,
            on_event=notes,
        )
        raise_bad_input(outcome)
        return outcome, scorer.score(notes.summaries), notes.summaries


@contextmanager
def simulated_graph(
    scene: Scene, task: Task, model: Path | None, out: Path | None, planner: str
) -> Iterator[tuple["FoldClient", "RemoteScorer"]]:
    """The nodes, once they have all started."""
    activate()
    if out:
        out.mkdir(parents=True, exist_ok=True)
    with isolated(), NodeProcesses() as processes:
        from foldback_ros.client import FoldClient
        from foldback_ros.nodes.running import background_node
        from foldback_ros.remote.simulation import RemoteScorer, await_nodes

        processes.start(_graph(scene, task, model, out, processes.folder, planner))
        with background_node("fold_client") as node:
            client, scorer = FoldClient(node), RemoteScorer(node, processes)
            await_nodes(node, processes)
            yield client, scorer


def _graph(
    scene: Scene, task: Task, model: Path | None, out: Path | None, scratch: Path, planner: str
) -> list[NodeSpec]:
    method = _dotted({"method": task.method.model_dump(mode="json")})
    own: dict[str, Mapping[str, Any]] = {
        "simulator": {"out": str(out or "")},
        SERVER: {"log_dir": str(out or scratch), **method},
        "policy": {"planner": planner},
    }
    return fast_graph(scene, model, scratch, own)


def fast_graph(
    scene: Scene, model: Path | None, scratch: Path, own: Mapping[str, Mapping[str, Any]]
) -> list[NodeSpec]:
    """The simulator and the five nodes, for a run that nobody watches. `own` is by node name."""
    fast: dict[str, Mapping[str, Any]] = {
        "simulator": {"real_time_factor": _REAL_TIME_FACTOR},
        SERVER: {"log_dir": str(scratch), **_NO_CLOCK},
        "policy": _NO_CLOCK,
        "monitor": _NO_CLOCK,
    }
    both = {name: {**fast.get(name, {}), **own.get(name, {})} for name in {*fast, *own}}
    return simulated_nodes(scene.model_dump(mode="json"), scratch, str(model or ""), both)


def _dotted(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        nested = isinstance(value, Mapping)
        flat |= _dotted(value, f"{prefix}{name}.") if nested else {prefix + name: value}
    return flat
