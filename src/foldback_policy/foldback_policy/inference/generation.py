"""Making the first plan, and refining what is left of one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions, order_of
from foldback_core.remedies.sight import off_cloth
from foldback_core.settings import Method
from foldback_core.space.hand_eye import hand_offsets
from foldback_core.types import (
    GRIPPER,
    POSITION,
    Actions,
    Array,
    Hands,
    KeyAction,
    Observation,
    Plan,
)
from foldback_policy.inference import screening
from foldback_policy.inference.easing import eased
from foldback_policy.inference.remasking import least_likely, tokens_touched
from foldback_policy.inference.resuming import moved_frame
from foldback_policy.inference.sampling import Sampler, TokenBatch, held_probabilities, pick_tokens
from foldback_policy.inference.token_roles import Backbone, TokenModel
from foldback_policy.inference.truing import Reading, trued
from foldback_policy.network.frame import GarmentFrame

_BOLDER = 1.5
_FIRST_SLACK = 0.55
"""Of a pick's usual reach to the cloth, while the garment lies flat and in full view."""


class Generator:
    """The policy and a method, facing one observation."""

    def __init__(
        self,
        policy: Backbone,
        cell: Cell,
        method: Method,
        observation: Observation,
        rng: np.random.Generator,
    ) -> None:
        self._policy, self._cell, self._method = policy, cell, method
        self._observation, self._rng = observation, rng

    def _conditioned(self, frame: GarmentFrame, prefix: int, hands: Hands) -> TokenModel:
        return self._policy.conditioned(frame, self._observation, hands, prefix)

    def _keys(self, actions: Actions) -> tuple[KeyAction, ...]:
        return find_key_actions(actions, self._method.windows)

    def first_plan(self, garment: str) -> Plan:
        """Generate from a fully masked sequence: of the likeliest length, or else of others."""
        frame = self._policy.admit(self._observation, garment)
        model = self._conditioned(frame, 0, self._observation.state.hands)
        shapes = [(self._policy.STREAMS, length) for length in model.lengths()]
        blanks = [(np.zeros(shape, np.int64), np.zeros(shape)) for shape in shapes]
        starts = [Plan(np.zeros((0, 2, 8)), 0, 0, *blank, frame.pack()) for blank in blanks]
        return self._generate(model, frame, starts)

    def resumed(self, plan: Plan, before: Observation) -> Plan:
        """Move the history to where the garment now lies, and generate the rest again."""
        old = self._policy.FRAME.unpack(plan.context)
        frame = moved_frame(old, before, self._observation)
        history = frame.to_actions(old.to_features(plan.actions[: plan.cursor]))
        model = self._conditioned(frame, tokens_touched(plan.cursor), history[-1])
        return self._generate(model, frame, [replace(plan, actions=history, context=frame.pack())])

    def _generate(self, model: TokenModel, frame: GarmentFrame, starts: list[Plan]) -> Plan:
        """Draw every token after the cursor, until a plan passes the executor's checks."""
        objections: list[str] = []
        doubts: dict[Plan, float] = {}
        for batch, start in product(range(self._method.batches), starts):
            for plan in self._candidates(model, start, batch):
                if (objection := self._objection(plan.actions, start.cursor)) is None:
                    plan, objection = self._eased(plan)
                if objection is not None:
                    objections.append(objection)
                elif not self._method.best_plan:
                    return plan
                else:
                    reading = Reading(plan.actions, frame)
                    if (doubt := reading.doubt) <= 1:
                        return plan
                    if reading.picks_bare_table:
                        objections.append(screening.OFF_CLOTH)
                    else:
                        doubts[plan] = doubt
        if doubts:
            return min(doubts, key=doubts.__getitem__)
        raise _no_plan(objections)

    def _candidates(self, model: TokenModel, start: Plan, batch: int) -> Iterator[Plan]:
        """Steering draws a batch alike, so only the first batch is steered."""
        method, mask, picks = self._method, _ahead(start), []
        if batch:
            method = method.model_copy(update={"steer_picks": False, "temperature": _BOLDER})
        sampler = Sampler(model, method if method.pick_first else self._method, self._rng)
        if method.pick_first:
            sketch = TokenBatch.masked(start.tokens, start.confidence, mask, 1)
            sampler.fill_greedily(sketch, mask)
            picks = pick_tokens(self._keys(model.decode(sketch.tokens)[0]))
            if self._policy.HAS_IDLE_TOKEN:
                # Where one hand places depends on whether the other works, so that is drawn first.
                picks += [(1 - arm, index) for arm, index in picks if (1 - arm, index) not in picks]
                picks.sort(key=lambda pick: pick[1])
        drafts = TokenBatch.masked(start.tokens, start.confidence, mask, method.candidates)
        sampler.fill(drafts, mask, picks)
        ranking = np.arange(method.candidates)
        if method.best_plan:
            fit = held_probabilities(model, drafts.tokens, mask, hide=False)
            ranking = np.argsort(-np.log(fit * drafts.confidence + 1e-9).mean(axis=(1, 2)))
        for index, actions in zip(ranking, model.decode(drafts.tokens[ranking]), strict=True):
            actions[: start.cursor] = start.actions
            tokens, confidence = drafts.tokens[index], drafts.confidence[index]
            yield replace(start, actions=actions, tokens=tokens, confidence=confidence)

    def _objection(self, actions: Actions, cursor: int) -> str | None:
        keys = self._keys(actions)
        first = next((key for key in keys if key.stop > cursor), None)
        if first is None or order_of(keys) not in self._policy.info.orders:
            return screening.OUT_OF_ORDER
        picks = screening.pick_positions(actions, first, first.arms)
        slack = 1.0 if cursor else _FIRST_SLACK
        if self._method.screen_picks and off_cloth(picks, self._observation, slack):
            return screening.OFF_CLOTH
        return None

    def refine(self, plan: Plan) -> Plan:
        """Sample the least likely unexecuted tokens again, and decode under the new observation.

        New tokens are dropped if they reorder the key actions, fail the motion checks, or move a
        grasp beyond `refine_reach`.
        """
        if self._observation.state.hands[:, GRIPPER].any() and not self._policy.sees_held_cloth:
            return self._eased(plan)[0]
        frame, keys, ahead = (
            self._policy.FRAME.unpack(plan.context),
            self._keys(plan.actions),
            _ahead(plan),
        )
        model = self._conditioned(frame, tokens_touched(plan.cursor), self._observation.state.hands)
        scores = held_probabilities(model, plan.tokens[None], ahead, hide=False)[0]
        mask = least_likely(scores, ahead, self._method.rho_base)
        drafts = TokenBatch.masked(plan.tokens, plan.confidence, mask, 1)
        Sampler(model, self._method, self._rng).fill(drafts, mask, pick_tokens(keys))
        decoded = model.decode(np.stack([drafts.tokens[0], plan.tokens]))
        for actions in decoded:
            actions[: plan.cursor] = plan.actions[: plan.cursor]
        choices = (
            replace(
                plan, actions=decoded[0], tokens=drafts.tokens[0], confidence=drafts.confidence[0]
            ),
            replace(plan, actions=decoded[1]),
        )
        ordered = [c for c in choices if order_of(self._keys(c.actions)) == order_of(keys)]
        if len(ordered) == 2 and self._apart(*ordered) > self._method.refine_reach:
            ordered.reverse()
        plan = next((each for each, problem in map(self._eased, ordered) if not problem), plan)
        if self._method.true_places and any(k.start == plan.cursor for k in keys[::2]):
            view = self._observation
            offsets = hand_offsets(view, self._cell) * self._method.sight_hands
            actions = trued(Reading(plan.actions, frame), plan.cursor, view, True, offsets)
            if not np.array_equal(actions, plan.actions):
                better, problem = self._eased(replace(plan, actions=actions))
                return plan if problem else better
        return plan

    def _eased(self, plan: Plan) -> tuple[Plan, str | None]:
        check = screening.onward_check(self._observation.state, plan.cursor)
        actions, problem = eased(plan.actions, (plan.cursor, plan.cursor), self._cell, check)
        return plan if actions is plan.actions else replace(plan, actions=actions), problem

    def _apart(self, *plans: Plan) -> float:
        """The farthest that two plans with the same key actions differ at one of them."""
        first, second = (
            np.concatenate(
                [p.actions[key.steps, key.arms, POSITION] for key in self._keys(p.actions)]
            )
            for p in plans
        )
        return float(np.linalg.norm(first - second, axis=1).max())


def _ahead(plan: Plan) -> Array:
    """(2, N) the tokens of which no step has been executed."""
    ahead = np.arange(plan.tokens.shape[1]) >= tokens_touched(plan.cursor)
    return np.broadcast_to(ahead, plan.tokens.shape)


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
