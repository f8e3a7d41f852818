"""What every repair keeps of the plan that failed: the history, and a hand that holds cloth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foldback_core.cell import Cell
from foldback_core.key_actions import find_key_actions, order_of, stages_of
from foldback_core.retry import attempt
from foldback_core.robot.transit import transit
from foldback_core.settings import Method
from foldback_core.types import ARMS, Actions, Array, Failure, KeyAction, Plan, RobotState
from foldback_policy.inference import screening
from foldback_policy.inference.easing import eased
from foldback_policy.inference.paper.splice import splice


class Retry:
    """Of one failed Pick. If `whole_carry`, a hand that holds cloth keeps its whole stage."""

    def __init__(self, plan: Plan, failure: Failure, method: Method, whole_carry: bool) -> None:
        self.plan, self.failure, self._method, self._whole_carry = (
            plan,
            failure,
            method,
            whole_carry,
        )
        self.keys = find_key_actions(plan.actions, method.windows)
        self.index = [key.steps for key in self.keys].index(failure.pick.steps)
        self.stage = next(stage for stage in stages_of(self.keys) if self.index in stage)
        self.stage_end = self.keys[self.stage[-1]].stop
        holding = [arm for arm in failure.pick.arms if arm not in failure.arms]
        self.spliced = holding if method.splice else []

    def key_of(self, plan: Plan) -> KeyAction:
        return find_key_actions(plan.actions, self._method.windows)[self.index]

    def picks(self, plan: Plan) -> Array:
        """(2, 3) where each failed arm would pick; NaN for the other."""
        return screening.pick_positions(plan.actions, self.key_of(plan), self.failure.arms)

    def merged(self, new: Plan, reopened: Sequence[int] | None = None) -> Plan | None:
        """With each arm's past, up to its step in `reopened`. None if key actions are reordered."""
        old, actions = self.plan, new.actions.copy()
        for arm, step in zip(ARMS, reopened or (old.cursor, old.cursor), strict=True):
            fixed = max(min(old.cursor, step), old.verified)
            actions[:fixed, arm] = old.actions[:fixed, arm]
        keys = find_key_actions(actions, self._method.windows)
        if order_of(keys) != order_of(self.keys):
            return None
        key = keys[self.index]
        for arm in self.spliced:
            actions = splice(actions, key, old.actions, self.failure.pick, arm)
            if self._whole_carry:  # Cloth that hangs from a hand hides where it is to be laid.
                carry = slice(key.stop, self.stage_end)
                actions[carry, arm] = old.actions[carry, arm]
        cursor = old.cursor if self.spliced else max(min(old.cursor, key.start), old.verified)
        kept = order_of(find_key_actions(actions, self._method.windows)) == order_of(keys)
        return (
            replace(new, actions=actions, cursor=cursor)
            if kept and min(key.steps) > cursor
            else None
        )

    def runnable(self, plan: Plan, state: RobotState, cell: Cell) -> Plan | str:
        """The plan as the loop will run it, eased if need be, or else why it would be refused."""
        key, method = self.key_of(plan), self._method

        def check(actions: Actions, cell: Cell) -> str | None:
            actions = attempt(actions, key, self.failure.arms, method.pin_cloth)
            approach = transit(state.hands, actions[max(plan.cursor - 1, 0)])
            onward = np.concatenate([approach, actions[plan.cursor :]])
            return screening.motion_problem(onward, state, cell)

        left, right = (self.stage_end if arm in self.spliced else plan.cursor for arm in ARMS)
        actions, problem = eased(plan.actions, (left, right), cell, check)
        return problem or replace(plan, actions=actions)
