"""One simulated fold in one process, judged against the simulator's truth."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from foldback_camera.ingest import IngestCamera
from foldback_core.events import Observer, Outcome
from foldback_core.loop import fold
from foldback_core.roles import Camera, Executor, Inspector, MakePlanner, Monitor, Planner, Preparer
from foldback_core.settings import Task
from foldback_core.types import Checkpoint
from foldback_executor.executor import ArmExecutor
from foldback_monitor.inspection.inspector import FoldInspector
from foldback_monitor.monitor import GraspMonitor
from foldback_policy.planner import LearnedPlanner
from foldback_policy.preparation.preparer import ScriptedPreparer
from foldback_ros.bringup.graph import has_monitor
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_sim.scoring.scorer import Score, score
from foldback_tools.trials.event_notes import EventNotes
from foldback_tools.trials.fold_result import raise_bad_input
from foldback_tools.trials.simulated_frames import SimulatedFrames


@dataclass(frozen=True)
class Trial:
    world: World
    outcome: Outcome
    score: Score
    events: list[dict[str, Any]]
    """Summaries."""


def run_trial(
    scene: Scene,
    task: Task,
    model: Path | None = None,
    observers: Iterable[Observer] = (),
    planner: MakePlanner = LearnedPlanner,
    paper_metrics: bool = True,
) -> Trial:
    return fold_in(World(scene), task, model, observers, None, planner, paper_metrics)


def roles_in(
    world: World, model: Path | None, planner: MakePlanner
) -> tuple[Camera, Planner, Monitor, Executor, Preparer, Inspector]:
    return (
        IngestCamera(world, world.cell),
        planner(world.cell, model),
        GraspMonitor(model if model and has_monitor(model) else None),
        ArmExecutor(LocalArms(world), world.cell, frames=SimulatedFrames(world)),
        ScriptedPreparer(world.cell),
        FoldInspector(),
    )


def fold_in(
    world: World,
    task: Task,
    model: Path | None = None,
    observers: Iterable[Observer] = (),
    resume: Checkpoint | None = None,
    planner: MakePlanner = LearnedPlanner,
    paper_metrics: bool = True,
) -> Trial:
    """The planner and the monitor get only what the camera and the executor report."""
    notes = EventNotes()
    roles = roles_in(world, model, planner)
    outcome = fold(task, *roles[:4], [notes, *observers], resume, *roles[4:])
    raise_bad_input(outcome)
    return Trial(world, outcome, score(world, paper_metrics), notes.summaries)
