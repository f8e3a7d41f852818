"""The masked generative policy in the planner's role."""

from pathlib import Path

import numpy as np

from foldback_core.cell import Cell
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import Failure, Observation, Plan, Repair
from foldback_policy.generation import Generator
from foldback_policy.model import Policy
from foldback_policy.model_files import load_policy
from foldback_policy.repair import Repairer


class MaskedPlanner:
    """Plans with the model in the folder `model`, or with the shipped one for each garment."""

    def __init__(self, cell: Cell, model: Path | None = None) -> None:
        self._cell, self._folder = cell, model
        self._policies: dict[str, Policy] = {}

    def _policy(self, task: Task) -> Policy:
        if task.garment not in self._policies:
            self._policies[task.garment] = load_policy(task.garment, self._folder)
        return self._policies[task.garment]

    def _generator(self, task: Task, observation: Observation, step: int) -> Generator:
        rng = np.random.default_rng([task.seed, 0, step])
        return Generator(self._policy(task), self._cell, task.method, observation, rng)

    def ingest_settings(self, task: Task) -> IngestSettings:
        return self._policy(task).info.ingest

    def plan(self, task: Task, observation: Observation) -> Plan:
        return self._generator(task, observation, 0).first_plan()

    def resume(self, task: Task, observation: Observation, plan: Plan, before: Observation) -> Plan:
        return self._generator(task, observation, plan.cursor).resumed(plan, before)

    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        return self._generator(task, observation, plan.cursor).refine(plan)

    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        repairer = Repairer(self._policy(task), self._cell, task.method, observation, plan, failure)
        return repairer.run(np.random.default_rng([task.seed, sum(map(len, failure.memory))]))
