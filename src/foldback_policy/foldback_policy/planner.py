"""The planner that folds with whichever kind of trained policy a task's method names."""

from pathlib import Path

from foldback_core.cell import Cell
from foldback_core.roles import Planner
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import Failure, Observation, Plan, Repair
from foldback_policy.baselines.chunk_planner import ChunkPlanner
from foldback_policy.inference.token_planner import TokenPlanner
from foldback_policy.model_files import load_policy


class LearnedPlanner:
    """Plans with the model in the folder `model`, or with the shipped one for each garment."""

    def __init__(self, cell: Cell, model: Path | None = None) -> None:
        self._cell, self._folder = cell, model
        self._planners: dict[tuple[str, str], Planner] = {}

    def _for(self, task: Task) -> Planner:
        if (key := (task.garment, task.method.policy)) not in self._planners:
            policy = load_policy(task.garment, self._folder, task.method.policy)
            planner = ChunkPlanner if task.method.chunked else TokenPlanner
            self._planners[key] = planner(self._cell, policy)
        return self._planners[key]

    def ingest_settings(self, task: Task) -> IngestSettings:
        return self._for(task).ingest_settings(task)

    def plan(self, task: Task, observation: Observation) -> Plan:
        return self._for(task).plan(task, observation)

    def resume(self, task: Task, observation: Observation, plan: Plan, before: Observation) -> Plan:
        return self._for(task).resume(task, observation, plan, before)

    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        return self._for(task).refine(task, observation, plan)

    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        return self._for(task).repair(task, observation, plan, failure)
