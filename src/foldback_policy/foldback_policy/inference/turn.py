"""One call of a token planner: a policy and a method, facing one observation."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions, order_of, stages_of
from foldback_core.settings import Method, Task
from foldback_core.space.hand_eye import hand_offsets
from foldback_core.types import Array, Hands, KeyAction, Observation, Plan
from foldback_policy.inference import screening
from foldback_policy.inference.drafts import Drafts, blank_plan, tokens_touched, with_past
from foldback_policy.inference.easing import eased
from foldback_policy.inference.resuming import moved_frame
from foldback_policy.inference.token_roles import Backbone, TokenModel

Start = tuple[TokenModel, Plan]
"""A model, and a plan whose tokens after the cursor are all to be drawn."""


@dataclass(frozen=True, eq=False)
class Turn:
    policy: Backbone
    cell: Cell
    task: Task
    view: Observation
    rng: np.random.Generator

    @property
    def method(self) -> Method:
        return self.task.method

    def keys(self, plan: Plan) -> tuple[KeyAction, ...]:
        return find_key_actions(plan.actions, self.method.windows)

    def model(
        self, plan: Plan, prefix: int | None = None, hands: Hands | None = None
    ) -> TokenModel:
        """For the tokens from `prefix`, which begin at `hands`. Both are as now, if not given."""
        frame = self.policy.FRAME.unpack(plan.context)
        prefix = tokens_touched(plan.cursor) if prefix is None else prefix
        hands = self.view.state.hands if hands is None else hands
        return self.policy.conditioned(frame, self.view, hands, prefix)

    def first_starts(self) -> Iterator[Start]:
        """For each way of folding that the policy offers, and each length, the best first."""
        for frame in self.policy.frames(self.view, self.task):
            model = self.model(blank_plan(self.policy, frame, 0))
            yield from ((model, blank_plan(self.policy, frame, n)) for n in model.lengths())

    def resumed_start(self, plan: Plan, before: Observation) -> Start:
        """With the history moved to where the garment now lies."""
        old = self.policy.FRAME.unpack(plan.context)
        frame, keys = moved_frame(old, before, self.view), self.keys(plan)
        history = frame.to_actions(old.to_features(plan.actions[: plan.cursor]))
        done = sum(keys[stage[-1]].stop <= plan.cursor for stage in stages_of(keys))
        plan = replace(
            plan, actions=history, context=frame.pack(), creases=frame.creases_from(done)
        )
        return self.model(plan, hands=history[-1]), plan

    def is_in_order(self, plan: Plan) -> bool:
        """Whether a new plan has key actions ahead, in an order that the policy learned."""
        keys, known = self.keys(plan), self.policy.info.orders
        return any(key.stop > plan.cursor for key in keys) and (
            not known or order_of(keys) in known
        )

    @cached_property
    def _hand_offsets(self) -> Array:
        return hand_offsets(self.view, self.cell) if self.method.sight_hands else np.zeros((2, 2))

    def sighted(self, plan: Plan) -> Plan:
        """With each hand sent where it must go, for the camera to see it where it was planned."""
        plan.actions[..., :2] -= self._hand_offsets
        return plan

    def refined(self, drafts: Drafts, model: TokenModel, plan: Plan) -> Plan:
        """The first of the drafts that keeps the plan's key actions and can be run, or the plan."""
        keys = self.keys(plan)
        hovering = any(key.kind == "pick" and key.start == plan.cursor for key in keys)
        for new in drafts.plans(model, plan):
            new = with_past(self.sighted(new) if hovering else new, plan)
            in_order = order_of(self.keys(new)) == order_of(keys)
            if in_order and isinstance(found := self.runnable(new), Plan):
                return found
        return plan

    def runnable(self, plan: Plan) -> Plan | str:
        """The plan, eased if need be, or else why the executor would refuse the rest of it."""
        check = screening.onward_check(self.view.state, plan.cursor)
        actions, problem = eased(plan.actions, (plan.cursor, plan.cursor), self.cell, check)
        return problem or (plan if actions is plan.actions else replace(plan, actions=actions))


def no_plan(objections: Iterable[str]) -> FoldBackError:
    """From why each plan was rejected: a phrase of `screening`, or the executor's refusal."""
    every = list(objections)
    refusals = [each for each in every if each not in screening.REASONS]
    counts = Counter(screening.UNSAFE if each in refusals else each for each in every)
    reasons = ", ".join(f"{count} {reason}" for reason, count in counts.most_common())
    message = f"none of {len(every)} plans can be run: {reasons}"
    if refusals:
        return FoldBackError(ErrorCode.MOTION_REFUSED, f"{message} (first, {refusals[0]})")
    return FoldBackError(ErrorCode.NO_PLAN, message)
