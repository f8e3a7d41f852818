"""The planner that folds with whichever kind of trained policy a task's method names."""

from functools import cache
from pathlib import Path

from foldback_core.cell import Cell
from foldback_core.errors import bad_input
from foldback_core.roles import Planner
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import Failure, Observation, Plan, Repair
from foldback_policy.baselines.chunk_planner import ChunkPlanner
from foldback_policy.baselines.scripted import ScriptedPlanner
from foldback_policy.inference.token_planner import TokenPlanner
from foldback_policy.model_files import read_policy, require_garment, shipped_folder


class LearnedPlanner:
    """Plans with the model in the folder `model`, or with the shipped one for each garment."""

    def __init__(self, cell: Cell, model: Path | None = None) -> None:
        self._cell, self._folder = cell, model
        self._planners: dict[tuple[str, str], Planner] = {}
        self._read_once = cache(read_policy)

    def _for(self, task: Task) -> Planner:
        if task.method.name == "chunks":
            raise bad_input("the method chunks is for a policy of your own: name its planner")
        if task.method.policy == "scripted":
            return ScriptedPlanner(self._cell)
        garment, kind = key = task.garment, task.method.policy
        if key not in self._planners:
            folder = self._folder or shipped_folder(garment, kind)
            require_garment(policy := self._read_once(folder, kind), garment, folder)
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
