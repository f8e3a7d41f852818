"""The default inference: the policy proposes, picks first, and the named costs choose."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import tee

import numpy as np

from foldback_core.types import ARMS, Array, Failure, Plan, Repair
from foldback_policy.inference import screening
from foldback_policy.inference.costs import Proposal, Setting, cheapest, retry_costs
from foldback_policy.inference.drafts import (
    Drafts,
    tokens_ahead,
    tokens_touched,
    window_tokens,
    with_past,
)
from foldback_policy.inference.retrying import Retry
from foldback_policy.inference.token_roles import TokenModel
from foldback_policy.inference.turn import Start, Turn, no_plan
from foldback_policy.network.basics import STEPS_PER_TOKEN
from foldback_policy.network.staged.template import PICK_SLOT, TOKENS

_GREEDY_PASSES = 8  # for a policy whose every token bears on the others
_PLAN_BOLDNESS = 1.0  # times the temperature, for the last draft of the first batch
_RETRY_BOLDNESS = 2.0  # a retry has few picks to draw, so its drafts would be much alike
_NO_PICKS = np.full((2, 3), np.nan)

Slot = tuple[int, int]
"""An arm, and the index of one of its tokens."""


def _fill_greedily(model: TokenModel, drafts: Drafts, mask: Array) -> None:
    def likeliest(where: Array) -> tuple[Array, Array]:
        log_p = model.log_probabilities(drafts.tokens, where)
        return log_p.argmax(axis=1), log_p

    leading = model.leading(mask.shape[1])
    drafts.fill(mask & leading, _GREEDY_PASSES if leading.all() else 1, likeliest)
    drafts.fill(mask & ~leading, 1, likeliest)


def _pick_slots(turn: Turn, model: TokenModel, plan: Plan, mask: Array) -> list[Slot]:
    """The masked tokens in which a gripper may close, in time order."""
    if turn.policy.HAS_IDLE_TOKEN:
        slots = [(arm, i) for i in range(PICK_SLOT, mask.shape[1], TOKENS) for arm in ARMS]
    else:
        if len(plan.actions) <= plan.cursor:
            _fill_greedily(model, sketch := Drafts.masked(plan, mask, 1), mask)
            plan = next(sketch.plans(model, plan))
        picks = (zip(k.arms, k.steps, strict=True) for k in turn.keys(plan) if k.kind == "pick")
        slots = [(arm, step // STEPS_PER_TOKEN) for pick in picks for arm, step in pick]
    return [slot for slot in slots if mask[slot]]


def _propose(
    turn: Turn, model: TokenModel, plan: Plan, mask: Array, most: float, bias: Mapping[int, Array]
) -> Iterator[tuple[Plan, float]]:
    """Plans and their surprise. Picks are drawn one by one, and all else follows from them.

    The first draft takes the likeliest picks, and each one after it is bolder, up to `most` times
    the temperature. `bias` has, for some arms, what is added to the logits of their picks.
    """
    count, slots = turn.method.candidates, _pick_slots(turn, model, plan, mask)
    drafts = Drafts.masked(plan, mask, count)
    boldness = turn.method.temperature * most * np.arange(count)[:, None] / count
    for arm, index in slots:
        where = np.zeros(drafts.tokens.shape, bool)
        where[:, arm, index] = True
        log_p = model.log_probabilities(drafts.tokens, where)
        noise = boldness * turn.rng.gumbel(size=log_p.shape)
        drafts.tokens[where] = drawn = (log_p + bias.get(arm, 0) + noise).argmax(axis=1)
        drafts.confidence[where] = np.exp(log_p[np.arange(count), drawn])
    _fill_greedily(model, drafts := drafts.distinct(), mask)
    for new in drafts.plans(model, plan):
        yield new, float(np.mean([-np.log(new.confidence[slot] + 1e-9) for slot in slots] or 0))


def generate(turn: Turn, starts: Iterable[Start]) -> Plan:
    """Each way of folding gets one batch, before any gets a bolder one."""

    def proposal(plan: Plan, surprise: float) -> Proposal:
        if not turn.is_in_order(plan):
            return Proposal(plan, _NO_PICKS, surprise)
        first = next(key for key in turn.keys(plan) if key.stop > plan.cursor)
        return Proposal(plan, screening.pick_positions(plan.actions, first, first.arms), surprise)

    def batches() -> Iterator[list[Proposal]]:
        for batch, own in enumerate(tee(starts, turn.method.batches)):
            for model, start in own:
                most = _PLAN_BOLDNESS * (batch + 1)
                drawn = _propose(turn, model, start, tokens_ahead(start), most, {})
                yield [proposal(with_past(plan, start), surprise) for plan, surprise in drawn]

    setting = Setting(turn.view, turn.method.exclusion_radius)
    plan, drawn = cheapest(batches(), setting, turn.runnable)
    if plan is None:
        raise no_plan(each.outcome for batch in drawn for each in batch)
    return plan


def refine(turn: Turn, plan: Plan) -> Plan:
    """The same tokens, decoded under the new observation, if they can still be run."""
    return turn.refined(Drafts(plan.tokens[None], plan.confidence[None]), turn.model(plan), plan)


def _reopened(retry: Retry) -> Array:
    """The failed arms' tokens from the start of the stage through the move away from its Place."""
    plan, earlier = retry.plan, retry.keys[retry.stage.start : retry.index]
    mask = np.zeros(plan.tokens.shape, bool)
    for arm in retry.failure.arms:
        done = max([plan.verified, *(key.stop for key in earlier if arm in key.arms)])
        first = min(tokens_touched(done), window_tokens(retry.failure.pick).start)
        mask[arm, first : tokens_touched(retry.stage_end)] = True
    return mask


def repair(turn: Turn, plan: Plan, failure: Failure) -> Repair:
    """Draw the failed arms' stage again. The costs steer the draws, and then rank them."""
    method, retry = turn.method, Retry(plan, failure, turn.method, not turn.policy.sees_held_cloth)
    mask = _reopened(retry)
    firsts = [int(own.argmax()) * STEPS_PER_TOKEN if own.any() else plan.cursor for own in mask]
    began = plan.actions[max(min(firsts) - 1, 0)]
    model = turn.model(plan, min(firsts) // STEPS_PER_TOKEN, began)

    setting = Setting(turn.view, method.exclusion_radius, failure.memory)
    biases = {arm: -retry_costs(model.code_places, arm, setting) for arm in failure.arms}

    def proposal(new: Plan, surprise: float) -> Proposal:
        merged = retry.merged(turn.sighted(new), firsts)
        return Proposal(merged or new, retry.picks(merged) if merged else _NO_PICKS, surprise)

    def batches() -> Iterator[list[Proposal]]:
        for batch in range(method.batches):
            drawn = _propose(turn, model, plan, mask, _RETRY_BOLDNESS * (batch + 1), biases)
            yield [proposal(*each) for each in drawn]

    runnable = partial(retry.runnable, state=turn.view.state, cell=turn.cell)
    chosen, drawn = cheapest(batches(), setting, runnable)
    return Repair(chosen, tuple(p.as_candidate() for batch in drawn for p in batch), len(drawn))
