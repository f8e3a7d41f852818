"""A masked generative policy in the planner's role."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch

from foldback_core.cell import Cell
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import GRIPPER, Failure, Observation, Plan, Repair
from foldback_policy.inference import ranking
from foldback_policy.inference.paper import generation
from foldback_policy.inference.paper.repair import repair
from foldback_policy.inference.token_roles import Backbone
from foldback_policy.inference.turn import Start, Turn


def _in_streams(plan: Plan, streams: int = 2) -> Plan:
    """A plan travels with a stream for each arm, so one that serves both is repeated."""
    if (shape := (streams, plan.tokens.shape[1])) == plan.tokens.shape:
        return plan
    return replace(
        plan, tokens=np.resize(plan.tokens, shape), confidence=np.resize(plan.confidence, shape)
    )


def _generate(turn: Turn, starts: Iterable[Start]) -> Plan:
    generate = ranking.generate if turn.method.ranked else generation.generate
    return _in_streams(generate(turn, starts))


class TokenPlanner:
    def __init__(self, cell: Cell, policy: Backbone) -> None:
        self._cell, self._policy = cell, policy

    def _turn(self, task: Task, observation: Observation, *seeds: int) -> Turn:
        rng = np.random.default_rng([task.seed, *seeds])
        return Turn(self._policy, self._cell, task, observation, rng)

    def ingest_settings(self, task: Task) -> IngestSettings:
        self._policy.require_fold(task)
        return self._policy.info.ingest

    @torch.inference_mode()
    def plan(self, task: Task, observation: Observation) -> Plan:
        self._policy.require_fold(task)
        turn = self._turn(task, observation, 0, 0)
        return _generate(turn, turn.first_starts())

    @torch.inference_mode()
    def resume(self, task: Task, observation: Observation, plan: Plan, before: Observation) -> Plan:
        turn = self._turn(task, observation, 0, plan.cursor)
        return _generate(
            turn, [turn.resumed_start(_in_streams(plan, self._policy.STREAMS), before)]
        )

    @torch.inference_mode()
    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        turn = self._turn(task, observation, 0, plan.cursor)
        if observation.state.hands[:, GRIPPER].any() and not self._policy.sees_held_cloth:
            return found if isinstance(found := turn.runnable(plan), Plan) else plan
        refine = ranking.refine if task.method.ranked else generation.refine
        return _in_streams(refine(turn, _in_streams(plan, self._policy.STREAMS)))

    @torch.inference_mode()
    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        turn = self._turn(task, observation, sum(map(len, failure.memory)))
        own = _in_streams(plan, self._policy.STREAMS)
        found = (ranking.repair if task.method.ranked else repair)(turn, own, failure)
        return replace(found, plan=found.plan and _in_streams(found.plan))
