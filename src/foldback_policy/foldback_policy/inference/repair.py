"""Structured repair: remask around a failed Pick, resample away from it, and choose."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, cycle

import numpy as np

from foldback_core.cell import Cell
from foldback_core.key_actions import find_key_actions, order_of, stages_of
from foldback_core.remedies.sight import off_cloth
from foldback_core.settings import Method
from foldback_core.space.hand_eye import hand_offsets
from foldback_core.types import (
    ARMS,
    Actions,
    Array,
    Candidate,
    Failure,
    KeyAction,
    Observation,
    Plan,
    Repair,
)
from foldback_policy.inference import screening
from foldback_policy.inference.clearing import slid_clear
from foldback_policy.inference.easing import eased
from foldback_policy.inference.remasking import (
    reopened_stage,
    repair_mask,
    tokens_touched,
    window_tokens,
)
from foldback_policy.inference.sampling import Sampler, TokenBatch, held_probabilities, pick_tokens
from foldback_policy.inference.splice import candidate_score, rescored, splice
from foldback_policy.inference.steering import Retry
from foldback_policy.inference.token_roles import Backbone
from foldback_policy.inference.truing import Reading, trued
from foldback_policy.network.tokenizer import STEPS_PER_TOKEN
from foldback_policy.network.transformer import MASK

_VALID, _CHOSEN = "valid", "chosen"
"""The motion checks cost most, so they stop at the first candidate that passes them."""
_SAME_END = 0.06


@dataclass(eq=False)
class _Option:
    plan: Plan
    picks: Array
    outcome: str
    key: KeyAction | None = None


class Repairer:
    """One repair of one plan. One that `keeps_near` rejects picks far from the failed one."""

    def __init__(
        self,
        policy: Backbone,
        cell: Cell,
        method: Method,
        observation: Observation,
        plan: Plan,
        failure: Failure,
        keeps_near: bool = False,
    ) -> None:
        self._cell, self._method, self._observation = cell, method, observation
        self._plan, self._failure = plan, failure
        self._keeps_near = keeps_near
        self._keys = keys = find_key_actions(plan.actions, method.windows)
        self._index = index = [key.steps for key in keys].index(failure.pick.steps)
        holding = [arm for arm in failure.pick.arms if arm not in failure.arms]
        self._spliced = holding if method.splice else []
        stage = next(stage for stage in stages_of(keys) if index in stage)
        self._stage_end = keys[stage[-1]].stop
        # Cloth that hangs from a hand hides where it is to be laid.
        self._carrying = [] if policy.sees_held_cloth else self._spliced
        self._window = np.zeros(plan.tokens.shape, bool)
        self._window[:, window_tokens(failure.pick)] = True
        self.mask = repair_mask(plan.confidence, failure.pick, keys[index + 1 :], method)
        """M, the only tokens that may change."""
        self._reopened = np.zeros_like(self.mask)
        if method.wider_repair:
            self._reopened = reopened_stage(plan, keys, index, failure)
            self.mask[holding, : window_tokens(keys[stage[-1]]).stop] = False
            self.mask |= self._reopened
        self._drawn = self.mask.copy()
        streams = [arm % policy.STREAMS for arm in self._spliced]
        self._rescored = bool(self._drawn[streams].T[self._window[0]].any())
        self.mask |= self._window & self._rescored
        self._prefix = int((self.mask | self._window).any(axis=0).argmax())
        # Planning a reopened approach, the policy is told where the hands were when it began.
        began = plan.actions[max(self._prefix * STEPS_PER_TOKEN - 1, 0)]
        hands = began if method.wider_repair else observation.state.hands
        self._frame = policy.FRAME.unpack(plan.context)
        self._model = policy.conditioned(self._frame, observation, hands, self._prefix)

    def run(self, rng: np.random.Generator) -> Repair:
        options: list[_Option] = []
        best, batches = None, 0
        while best is None and batches < self._method.batches:
            drawn = self._screened(self._resample(Sampler(self._model, self._method, rng), batches))
            best = self._best(drawn)
            if best is None and self._method.slide_retries:
                slid = {option: self._slid(option) for option in dict.fromkeys(drawn)}
                best = self._best(drawn := [slid[option] for option in drawn])
            options += drawn
            batches += 1
        chosen = options.index(best) if best else None
        candidates = tuple(
            Candidate(each.picks, self._score(each), _CHOSEN if index == chosen else each.outcome)
            for index, each in enumerate(options)
        )
        return Repair(best.plan if best else None, candidates, batches)

    def _best(self, options: list[_Option]) -> _Option | None:
        valid = [option for option in dict.fromkeys(options) if option.outcome == _VALID]
        if valid and self._rescored:
            self._encode_again(valid)
        return next(filter(self._can_run, sorted(valid, key=self._score, reverse=True)), None)

    def _screened(self, drafts: TokenBatch) -> list[_Option]:
        """Drafts that are alike share one option."""
        names = [tokens.tobytes() for tokens in drafts.tokens]
        rows = [names.index(name) for name in dict.fromkeys(names)]
        options = {
            names[row]: self._screen(actions, drafts.tokens[row], drafts.confidence[row])
            for row, actions in zip(rows, self._model.decode(drafts.tokens[rows]), strict=True)
        }
        return [options[name] for name in names]

    def _score(self, option: _Option) -> float:
        return candidate_score(option.plan.confidence, self.mask)

    def _forward(self, arm: int) -> Array:
        """From the arm's failed pick toward its place."""
        steps = [
            key.steps[key.arms.index(arm)] for key in self._keys[self._index :] if arm in key.arms
        ]
        pick, *_, place = self._plan.actions[[steps[0], *steps[:2]], arm, :2]
        return (place - pick) / (np.linalg.norm(place - pick) + 1e-9)

    def _resample(self, sampler: Sampler, batch: int) -> TokenBatch:
        plan, picks, failure = self._plan, pick_tokens(self._keys), self._failure
        cloth = self._observation.garment_points[:, :2] if self._method.screen_picks else None
        retries = {
            (arm, index): Retry(failure.memory[arm], batch, self._forward(arm), cloth)
            for arm, index in pick_tokens([failure.pick])
            if arm in failure.arms
        }
        drafts = TokenBatch.masked(
            plan.tokens, plan.confidence, self._drawn, self._method.candidates
        )
        first = self._reopened & self._model.leading(plan.tokens.shape[1])
        if self._method.wider_repair:
            # The kept future starts from the old Place, so it is hidden while the stage is drawn.
            future = self._reopened.cumsum(axis=1) > 0
            kept = future & ~self._drawn
            drafts.tokens[:, kept] = MASK
            sampler.fill(drafts, first, picks, retries)
            drafts.tokens[:, kept] = plan.tokens[kept]
        sampler.fill(drafts, self._drawn & ~first, picks, retries)
        return drafts

    def _with_past(self, decoded: Actions) -> Actions:
        """The decoded actions, but for the executed steps that were not reopened."""
        actions, plan = decoded.copy(), self._plan
        for arm, stream in zip(ARMS, cycle(self._reopened)):
            reopened = np.flatnonzero(stream) * STEPS_PER_TOKEN
            fixed = max(min([plan.cursor, *reopened]), plan.verified)
            actions[:fixed, arm] = plan.actions[:fixed, arm]
        return actions

    def _screen(self, decoded: Actions, tokens: Array, confidence: Array) -> _Option:
        old, failure = self._plan, self._failure
        plan = replace(old, actions=self._with_past(decoded), tokens=tokens, confidence=confidence)
        keys = find_key_actions(plan.actions, self._method.windows)
        if order_of(keys) != order_of(self._keys):
            return _Option(plan, np.full((2, 3), np.nan), screening.OUT_OF_ORDER)
        key = keys[self._index]
        for arm in self._spliced:
            plan = replace(plan, actions=splice(plan.actions, key, old.actions, failure.pick, arm))
        for arm in self._carrying:
            plan.actions[key.stop : self._stage_end, arm] = old.actions[
                key.stop : self._stage_end, arm
            ]
        if not self._spliced:
            plan = replace(plan, cursor=max(min(old.cursor, key.start), old.verified))
        picks = screening.pick_positions(plan.actions, key, failure.arms)
        return _Option(plan, picks, self._objection(plan, key, picks) or _VALID, key)

    def _slid(self, option: _Option) -> _Option:
        """If it picks too close to a failure: slid clear, and its stage encoded again."""
        if option.outcome != screening.TOO_CLOSE:
            return option
        plan, radius = option.plan, self._method.exclusion_radius
        keys = find_key_actions(plan.actions, self._method.windows)
        failed = {arm: self._failure.memory[arm] for arm in self._failure.arms}
        actions = slid_clear(
            plan.actions, keys, self._index, failed, radius, self._frame, self._observation
        )
        tokens = np.where(self._reopened, self._model.encode(actions), plan.tokens)
        return self._screen(actions, tokens, plan.confidence)

    def _objection(self, plan: Plan, key: KeyAction, picks: Array) -> str | None:
        if min(key.steps) <= plan.cursor:
            return screening.OUT_OF_ORDER
        if screening.too_close(picks, self._failure.memory, self._method.exclusion_radius):
            return screening.TOO_CLOSE
        if self._keeps_near and (screening.too_far(picks, self._failure) or self._overhangs(plan)):
            return screening.TOO_FAR
        if self._method.screen_picks and off_cloth(picks, self._observation):
            return screening.OFF_CLOTH
        return None

    def _overhangs(self, plan: Plan) -> bool:
        reading = self._method.best_plan and Reading(plan.actions, self._frame)
        return bool(reading and reading.overhang(self._index // 2) > 1)

    def _can_run(self, option: _Option) -> bool:
        """Eases the option's plan, or else gives it its outcome."""
        plan, key, method, state = option.plan, option.key, self._method, self._observation.state
        assert key
        if order_of(find_key_actions(plan.actions, method.windows)) != order_of(self._keys):
            option.outcome = screening.OUT_OF_ORDER
            return False

        check = screening.retry_check(state, plan.cursor, key, self._failure, method)
        left, right = (self._stage_end if arm in self._spliced else plan.cursor for arm in ARMS)
        for each in chain(self._trued(plan), self._futures(plan)):
            actions, problem = eased(each.actions, (left, right), self._cell, check)
            if problem is None:
                option.plan = replace(each, actions=actions)
                option.picks = screening.pick_positions(actions, key, self._failure.arms)
                return True
        option.outcome = screening.UNSAFE
        return False

    @cached_property
    def _offsets(self) -> Array:
        return hand_offsets(self._observation, self._cell) * self._method.sight_hands

    def _trued(self, plan: Plan) -> Iterator[Plan]:
        if self._method.true_places:
            # On a strip's end no other place will do, so its middle gets a second try.
            tried = self._failure.memory[self._failure.arms[0]]
            once = (np.linalg.norm(tried - tried[-1], axis=1) < _SAME_END).sum() == 1
            reading, centres = Reading(plan.actions, self._frame), self._keeps_near and once
            actions = trued(reading, plan.cursor, self._observation, centres, self._offsets)
            actions[:, self._spliced] = plan.actions[:, self._spliced]
            yield from self._futures(replace(plan, actions=actions))

    def _futures(self, plan: Plan) -> Iterator[Plan]:
        """A good retry need not be lost to a later stage that was drawn badly."""
        yield plan
        old, end = self._plan, self._stage_end
        if self._method.wider_repair and end < len(old.actions):
            later = np.arange(old.tokens.shape[1]) >= tokens_touched(end)
            actions = np.concatenate([plan.actions[:end], old.actions[end:]])
            tokens = np.where(later, old.tokens, plan.tokens)
            confidence = np.where(later, old.confidence, plan.confidence)
            yield replace(plan, actions=actions, tokens=tokens, confidence=confidence)

    def _encode_again(self, options: list[_Option]) -> None:
        """Give each spliced window its own tokens, scored in one pass with the window masked."""
        tokens = np.stack(
            [
                np.where(self._window, self._model.encode(o.plan.actions), o.plan.tokens)
                for o in options
            ]
        )
        probabilities = held_probabilities(self._model, tokens, self._window, hide=True)
        for option, stream, window_p in zip(options, tokens, probabilities, strict=True):
            confidence = rescored(option.plan.confidence, self._window, window_p)
            option.plan = replace(option.plan, tokens=stream, confidence=confidence)
