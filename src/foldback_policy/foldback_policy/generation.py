"""Making the first plan, and refining what is left of one."""

from collections import Counter
from dataclasses import replace

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions, order_of
from foldback_core.settings import Method
from foldback_core.types import POSITION, Actions, KeyAction, Observation, Plan
from foldback_policy import screening
from foldback_policy.familiarity import measure, require_familiar
from foldback_policy.frame import GarmentFrame
from foldback_policy.model import Conditioned, Policy
from foldback_policy.remasking import least_likely, tokens_touched
from foldback_policy.sampling import Drafts, Sampler, held_probabilities, pick_tokens


class Generator:
    """The policy and a method, facing one observation."""

    def __init__(
        self,
        policy: Policy,
        cell: Cell,
        method: Method,
        observation: Observation,
        rng: np.random.Generator,
    ) -> None:
        self._policy, self._cell, self._method = policy, cell, method
        self._observation, self._rng = observation, rng

    def _conditioned(self, frame: GarmentFrame, prefix: int) -> tuple[Conditioned, Sampler]:
        view = self._observation
        model = Conditioned(self._policy, frame, view, view.state.hands, prefix)
        return model, Sampler(model, self._method, self._rng)

    def _keys(self, actions: Actions) -> tuple[KeyAction, ...]:
        return find_key_actions(actions, self._method.windows)

    def first_plan(self) -> Plan:
        """Generate from a fully masked sequence, until a plan passes the executor's checks."""
        info, method = self._policy.info, self._method
        frame = GarmentFrame.around(self._observation)
        require_familiar(measure(self._observation, frame), info.familiar, info.garment)
        model, sampler = self._conditioned(frame, 0)
        everything = np.ones((2, model.length()), bool)
        blank = np.zeros(everything.shape, np.int64), np.zeros(everything.shape), everything
        picks = []
        if method.pick_first:
            sketch = Drafts.masked(*blank, 1)
            sampler.fill_greedily(sketch, everything)
            picks = pick_tokens(self._keys(model.decode(sketch.tokens)[0]))
        objections: list[str] = []
        for _ in range(method.batches):
            drafts = Drafts.masked(*blank, method.candidates)
            sampler.fill(drafts, everything, picks)
            ranking = np.arange(method.candidates)
            if method.best_plan:
                fit = held_probabilities(model, drafts.tokens, everything, hide=False)
                ranking = np.argsort(-np.log(fit + 1e-9).mean(axis=(1, 2)))
            for index, actions in zip(ranking, model.decode(drafts.tokens[ranking]), strict=True):
                if (objection := self._objection(actions)) is None:
                    streams = drafts.tokens[index], drafts.confidence[index]
                    return Plan(actions, 0, 0, *streams, frame.pack())
                objections.append(objection)
        raise _no_plan(objections)

    def _objection(self, actions: Actions) -> str | None:
        keys = self._keys(actions)
        if order_of(keys) not in self._policy.info.orders:
            return screening.OUT_OF_ORDER
        picks = screening.pick_positions(actions, keys[0], keys[0].arms)
        if self._method.screen_picks and screening.off_cloth(picks, self._observation):
            return screening.OFF_CLOTH
        return screening.motion_problem(actions, self._observation.state, self._cell)

    def refine(self, plan: Plan) -> Plan:
        """Sample the least likely unexecuted tokens again, and decode under the new observation.

        New tokens are dropped if they reorder the key actions, fail the motion checks, or move a
        grasp beyond `refine_reach`.
        """
        prefix, keys = tokens_touched(plan.cursor), self._keys(plan.actions)
        model, sampler = self._conditioned(GarmentFrame.unpack(plan.context), prefix)
        ahead = np.broadcast_to(np.arange(plan.tokens.shape[1]) >= prefix, plan.tokens.shape)
        scores = held_probabilities(model, plan.tokens[None], ahead, hide=False)[0]
        mask = least_likely(scores, ahead, self._method.rho_base)
        drafts = Drafts.masked(plan.tokens, plan.confidence, mask, 1)
        sampler.fill(drafts, mask, pick_tokens(keys))
        choices = replace(plan, tokens=drafts.tokens[0], confidence=drafts.confidence[0]), plan
        decoded = model.decode(np.stack([choice.tokens for choice in choices]))
        for actions in decoded:
            actions[: plan.cursor] = plan.actions[: plan.cursor]
        sound = [
            replace(choice, actions=actions)
            for choice, actions in zip(choices, decoded, strict=True)
            if order_of(self._keys(actions)) == order_of(keys)
            and not screening.motion_problem(
                actions[plan.cursor :], self._observation.state, self._cell
            )
        ]
        if len(sound) == 2 and self._apart(*sound) > self._method.refine_reach:
            return sound[1]
        return sound[0] if sound else plan

    def _apart(self, *plans: Plan) -> float:
        """The farthest that two plans with the same key actions differ at one of them."""
        first, second = (
            np.concatenate(
                [p.actions[key.steps, key.arms, POSITION] for key in self._keys(p.actions)]
            )
            for p in plans
        )
        return float(np.linalg.norm(first - second, axis=1).max())


def _no_plan(objections: list[str]) -> FoldBackError:
    phrases = (screening.OUT_OF_ORDER, screening.OFF_CLOTH)
    refusals = [objection for objection in objections if objection not in phrases]
    counts = Counter(screening.UNSAFE if o in refusals else o for o in objections)
    message = f"none of {len(objections)} plans can be run: " + ", ".join(
        f"{count} {reason}" for reason, count in counts.most_common()
    )
    if refusals:
        return FoldBackError(ErrorCode.MOTION_REFUSED, f"{message} (first, {refusals[0]})")
    return FoldBackError(ErrorCode.NO_PLAN, message)
