"""A diffusion policy in the planner's role. Its plan is the history, and one chunk more."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.key_actions import find_key_actions, order_of
from foldback_core.retry import attempt
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import GRIPPER, Array, Candidate, Failure, Hands, Observation, Plan, Repair
from foldback_policy.baselines.chunks import features_of, state_of
from foldback_policy.baselines.diffusion import Diffusion
from foldback_policy.inference import screening
from foldback_policy.network.familiarity import ShapeDescriptor
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.network.own_fold import require_own_fold

_HANDS = 16


class _Context(NamedTuple):
    """What this planner keeps in `Plan.context`."""

    frame: GarmentFrame
    first_hands: Hands
    """As the fold began."""
    seen: Array = np.zeros(0)
    """The latest view with empty hands, flattened, for a policy that was shown no carries."""

    @classmethod
    def unpack(cls, values: Array) -> "_Context":
        frame, hands, seen = np.split(values, GarmentFrame.PACKED + np.array([0, _HANDS]))
        return cls(GarmentFrame.unpack(frame), hands.reshape(2, -1), seen)

    def pack(self) -> Array:
        return np.concatenate([self.frame.pack(), self.first_hands.ravel(), self.seen.ravel()])


class ChunkPlanner:
    """Like ours, it draws again when the executor would refuse what it has drawn."""

    def __init__(self, cell: Cell, policy: Diffusion) -> None:
        self._cell, self._policy = cell, policy

    def ingest_settings(self, task: Task) -> IngestSettings:
        require_own_fold(task)
        return self._policy.info.ingest

    def plan(self, task: Task, observation: Observation) -> Plan:
        info, frame = self._policy.info, GarmentFrame.around(observation)
        info.familiar.require(ShapeDescriptor.of(observation, frame), info.garment)
        context = _Context(frame, observation.state.hands).pack()
        plan = self.refine(task, observation, Plan(np.zeros((0, 2, 8)), context=context))
        if not len(plan.actions):
            raise FoldBackError(ErrorCode.NO_PLAN, "the policy sees nothing left to fold")
        return plan

    def resume(self, task: Task, observation: Observation, plan: Plan, before: Observation) -> Plan:
        raise bad_input(f"the method {task.method.name} does not resume")

    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        # With empty hands, a chunk is used up only if the policy ended the fold in it.
        if 0 < plan.cursor == len(plan.actions) and not plan.actions[-1, :, GRIPPER].any():
            return plan
        if plan.cursor >= (most := self._policy.info.most_steps):
            raise FoldBackError(ErrorCode.TIMEOUT, f"the policy had not finished in {most} steps")
        span = screening.grasp_span(plan.actions[: plan.cursor])
        for drawn in self._draws(task, observation, plan, 0):
            ahead = drawn.actions[plan.cursor :]
            if not len(ahead):
                return drawn
            if not (
                problem := screening.motion_problem(ahead, observation.state, self._cell, span)
            ):
                return drawn
        raise FoldBackError(ErrorCode.MOTION_REFUSED, f"no chunk can be run; last, {problem}")

    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        """Drop the chunk, and take the first new one that makes this Pick again."""
        windows, candidates = task.method.windows, []
        keys = find_key_actions(plan.actions, windows)
        count = [key.steps for key in keys].index(failure.pick.steps) + 1
        for drawn in self._draws(task, observation, plan, sum(map(len, failure.memory))):
            new = find_key_actions(drawn.actions, windows)[:count]
            if order_of(new) != order_of(keys[:count]) or min(new[-1].steps) <= plan.cursor:
                candidates.append(Candidate(np.full((2, 3), np.nan), 0, screening.OUT_OF_ORDER))
                continue
            picks = screening.pick_positions(drawn.actions, new[-1], failure.arms)
            ahead = attempt(drawn.actions, new[-1], failure.arms, task.method.pin_cloth)
            if not screening.motion_problem(ahead[plan.cursor :], observation.state, self._cell):
                return Repair(drawn, (*candidates, Candidate(picks, 0, "chosen")), 1)
            candidates.append(Candidate(picks, 0, screening.UNSAFE))
        return Repair(None, tuple(candidates), 1)

    def _draws(
        self, task: Task, observation: Observation, plan: Plan, failures: int
    ) -> Iterator[Plan]:
        context, history = _Context.unpack(plan.context), plan.actions[: plan.cursor]
        frame, past = context.frame, np.concatenate([context.first_hands[None], history])
        seen = self._policy.see(observation, frame)
        if not self._policy.info.sees_held_cloth:
            # A hand that has kept its grip through a rollback waits on the table.
            if observation.state.hands[:, GRIPPER].any() and len(context.seen) and not failures:
                seen = context.seen.reshape(seen.shape)
            plan = replace(plan, context=context._replace(seen=seen).pack())
        state = state_of(frame.to_features(past), frame.describe())
        rng = np.random.default_rng([task.seed, failures, plan.cursor])
        for _ in range(task.method.candidates * task.method.batches):
            features = features_of(self._policy.sample(seen, state, rng))
            ahead = frame.to_actions(features) if len(features) else history[:0]
            yield replace(plan, actions=np.concatenate([history, ahead]))
