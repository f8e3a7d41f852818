"""Whole folds: how long the arms wait, and the planner's calls, to be timed again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from foldback_camera.ingest import IngestCamera
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.loop import fold
from foldback_core.settings import Method, Task
from foldback_core.types import Cloud, Failure, Observation, Plan, Repair
from foldback_executor.executor import ArmExecutor
from foldback_monitor.inspection.inspector import FoldInspector
from foldback_monitor.monitor import GraspMonitor
from foldback_policy.planner import LearnedPlanner
from foldback_policy.preparation.preparer import ScriptedPreparer
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.optics.camera import WIDTH
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.benchmarks.timing import Figures


class _MeteredWorld(World):
    """Counts the time spent in simulating, which a real cell would not spend."""

    def __init__(self, scene: Scene, camera_width: int, clock: Callable[[], float]) -> None:
        super().__init__(scene, camera_width=camera_width)
        self._clock, self.simulating, self.awaiting_frames = clock, 0.0, 0.0

    @contextmanager
    def _metered(self) -> Iterator[None]:
        """Nested blocks count once."""
        origin = self.simulating - self._clock()
        yield
        self.simulating = origin + self._clock()

    def advance(self, seconds: float) -> None:
        with self._metered():
            super().advance(seconds)

    def grab(self, after: float) -> Cloud:
        asked = self.time
        with self._metered():
            cloud = super().grab(after)
        self.awaiting_frames += self.time - asked
        return cloud


class _RecordingPlanner(LearnedPlanner):
    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        self.refinements: list[tuple[Observation, Plan]] = []
        self.repairs: list[tuple[Observation, Plan, Failure]] = []

    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        self.refinements.append((observation, plan))
        return super().refine(task, observation, plan)

    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        self.repairs.append((observation, plan, failure))
        return super().repair(task, observation, plan, failure)


@dataclass(frozen=True, eq=False)
class TimedFold:
    task: Task
    cell: Cell
    simulated: float
    """Seconds on the cell's clock, which stands still while the software computes."""
    thinking: float
    awaiting_frames: float
    """The part of `simulated` that is the camera's latency."""
    first_refinement: tuple[Observation, Plan]
    """Its arguments. Nearly all of the plan is still ahead."""
    repairs: list[tuple[Observation, Plan, Failure]]


def timed_fold(scene: Scene, clock: Callable[[], float], camera_width: int = WIDTH) -> TimedFold:
    """Thinking is all the time that is not the simulator's, once the models are loaded."""
    task = Task(garment=scene.garment, method=Method(restarts=0))
    world = _MeteredWorld(scene, camera_width, clock)
    planner, monitor = _RecordingPlanner(world.cell), GraspMonitor()
    planner.ingest_settings(task)
    camera, executor = IngestCamera(world, world.cell), ArmExecutor(LocalArms(world), world.cell)
    start = clock()
    preparer, inspector = ScriptedPreparer(world.cell), FoldInspector()
    outcome = fold(task, camera, planner, monitor, executor, (), None, preparer, inspector)
    thinking = clock() - start - world.simulating
    if outcome.code not in (ErrorCode.NONE, ErrorCode.UNTIDY):
        raise FoldBackError(outcome.code, f"a {task.garment}'s fold ended early: {outcome.message}")
    times = world.time, thinking, world.awaiting_frames
    return TimedFold(task, world.cell, *times, planner.refinements[0], planner.repairs)


def _duration(folds: Sequence[TimedFold]) -> float:
    return sum(each.simulated + each.thinking for each in folds)


def thinking_share(folds: Sequence[TimedFold]) -> float:
    return sum(each.thinking for each in folds) / _duration(folds)


def fold_figures(folds: Sequence[TimedFold]) -> Figures:
    figures: Figures = {
        "thinking_share": thinking_share(folds),
        "camera_wait_share": sum(each.awaiting_frames for each in folds) / _duration(folds),
    }
    for garment in dict.fromkeys(each.task.garment for each in folds):
        own = [each for each in folds if each.task.garment == garment]
        figures[f"{garment}_folds_per_hour"] = 3600 * len(own) / _duration(own)
    return figures
