"""A masked generative policy in the planner's role."""

from dataclasses import replace

import numpy as np
import torch

from foldback_core.cell import Cell
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import Failure, Observation, Plan, Repair
from foldback_policy.inference.generation import Generator
from foldback_policy.inference.repair import Repairer
from foldback_policy.inference.token_roles import Backbone

_CLOSER = (1.0, 0.5, 0.0)
"""Shares of the exclusion radius. Most grasps fail by chance, wherever they are."""
_USUAL_RADIUS = 0.04
"""Retries keep near the failed pick, but for the last round, and unless more is excluded."""


def _in_streams(plan: Plan, streams: int = 2) -> Plan:
    """A plan travels with a stream for each arm, so one that serves both is repeated."""
    if (shape := (streams, plan.tokens.shape[1])) == plan.tokens.shape:
        return plan
    return replace(
        plan, tokens=np.resize(plan.tokens, shape), confidence=np.resize(plan.confidence, shape)
    )


class TokenPlanner:
    def __init__(self, cell: Cell, policy: Backbone) -> None:
        self._cell, self._policy = cell, policy

    def _generator(self, task: Task, observation: Observation, step: int) -> Generator:
        rng = np.random.default_rng([task.seed, 0, step])
        return Generator(self._policy, self._cell, task.method, observation, rng)

    def ingest_settings(self, task: Task) -> IngestSettings:
        return self._policy.info.ingest

    @torch.inference_mode()
    def plan(self, task: Task, observation: Observation) -> Plan:
        return _in_streams(self._generator(task, observation, 0).first_plan(task.garment))

    @torch.inference_mode()
    def resume(self, task: Task, observation: Observation, plan: Plan, before: Observation) -> Plan:
        plan = _in_streams(plan, self._policy.STREAMS)
        return _in_streams(self._generator(task, observation, plan.cursor).resumed(plan, before))

    @torch.inference_mode()
    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        plan = _in_streams(plan, self._policy.STREAMS)
        return _in_streams(self._generator(task, observation, plan.cursor).refine(plan))

    @torch.inference_mode()
    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        plan = _in_streams(plan, self._policy.STREAMS)
        rng = np.random.default_rng([task.seed, sum(map(len, failure.memory))])

        method, repair = task.method, Repair(None, (), 0)
        shares = _CLOSER if method.closer_retries else _CLOSER[:1]
        for radius in (share * method.exclusion_radius for share in shares):
            near = method.closer_retries and 0 < radius <= _USUAL_RADIUS
            narrowed = method.model_copy(update={"exclusion_radius": radius})
            asked = narrowed, observation, plan, failure, near
            last = Repairer(self._policy, self._cell, *asked).run(rng)
            repair = Repair(
                last.plan, repair.candidates + last.candidates, repair.batches + last.batches
            )
            if repair.plan is not None:
                break
        return replace(repair, plan=repair.plan and _in_streams(repair.plan))
