"""The simulated cell in this process. It has no way to reach a robot."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from foldback_camera.ingest import IngestCamera
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.events import Outcome
from foldback_core.loop import fold
from foldback_core.settings import Task
from foldback_core.types import Cloud
from foldback_executor.executor import ArmExecutor
from foldback_executor.settings import MotionSettings
from foldback_monitor.inspection.inspector import FoldInspector
from foldback_monitor.monitor import GraspMonitor
from foldback_policy.planner import LearnedPlanner
from foldback_policy.preparation.preparer import ScriptedPreparer
from foldback_sim.cell.local_arms import LocalArms
from foldback_sim.cell.witness import Sight, sight_of
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_sim.scoring.scorer import score
from foldback_tools.trials.simulated_frames import SimulatedFrames

_REACTION_SECONDS = 1.0
_HALTING_SECONDS = 0.5


class _StoppableArms(LocalArms):
    stops_at = np.inf

    def require_ready(self) -> None:
        if self.now() >= self.stops_at:
            raise FoldBackError(ErrorCode.ESTOP, "the e-stop is pressed")


class LocalRig:
    """Both the `Rig`, and the `SimulatedCell` of its scripted operator."""

    def __init__(
        self, scene: Scene, empty_table: Cloud | None, model: Path | None, speed: float
    ) -> None:
        self._world, self._empty_table, self._model = World(scene), empty_table, model
        self._arms, self._motion = _StoppableArms(self._world), MotionSettings(speed_scale=speed)

    @contextmanager
    def borrow(self, cell: Cell) -> Iterator[tuple[IngestCamera, ArmExecutor]]:
        world = self._world
        executor = ArmExecutor(self._arms, cell, self._motion, frames=SimulatedFrames(world))
        yield IngestCamera(world, cell, self._empty_table), executor

    def fold(self, cell: Cell, monitor: Path | None) -> Outcome:
        planner, task = LearnedPlanner(cell, self._model), Task(garment="towel")
        with self.borrow(cell) as (camera, executor):
            roles = camera, planner, GraspMonitor(monitor), executor
            return fold(task, *roles, preparer=ScriptedPreparer(cell), inspector=FoldInspector())

    def press_stop_soon(self) -> None:
        self._arms.stops_at = self._world.time + _REACTION_SECONDS

    def clear_stop(self) -> None:
        self._arms.stops_at = np.inf

    def lay_cloth(self) -> None:
        self._world = self._world.with_garment(self._world.scene.followed_by())
        self._arms = _StoppableArms(self._world)

    def sight(self) -> Sight:
        self._world.advance(_HALTING_SECONDS * np.isfinite(self._arms.stops_at))
        return sight_of(self._world)

    def is_neat(self) -> bool:
        return bool(score(self._world, paper_metrics=False).as_dict()["neat"])
