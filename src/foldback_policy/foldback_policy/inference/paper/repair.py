"""Structured repair: remask around a failed Pick, resample away from it, and choose."""

from dataclasses import replace

import numpy as np

from foldback_core.types import Array, Candidate, Failure, Plan, Repair
from foldback_policy.inference import screening
from foldback_policy.inference.drafts import window_tokens
from foldback_policy.inference.paper.remasking import repair_mask
from foldback_policy.inference.paper.sampling import probabilities, sample
from foldback_policy.inference.paper.splice import candidate_score, rescored
from foldback_policy.inference.retrying import Retry
from foldback_policy.inference.token_roles import TokenModel
from foldback_policy.inference.turn import Turn


def _encoded_again(model: TokenModel, plans: list[Plan], window: Array) -> list[Plan]:
    """Eq. 4: each spliced window gets its own tokens, scored in one pass with it masked."""
    tokens = np.stack([np.where(window, model.encode(p.actions), p.tokens) for p in plans])
    odds = probabilities(model, tokens, window, hide=True)
    return [
        replace(plan, tokens=own, confidence=rescored(plan.confidence, window, own_odds))
        for plan, own, own_odds in zip(plans, tokens, odds, strict=True)
    ]


def repair(turn: Turn, plan: Plan, failure: Failure) -> Repair:
    method, retry = turn.method, Retry(plan, failure, turn.method, not turn.policy.sees_held_cloth)
    drawn = repair_mask(plan.confidence, failure.pick, retry.keys[retry.index + 1 :], method)
    window = np.zeros_like(drawn)
    window[:, window_tokens(failure.pick)] = True
    streams = [arm % turn.policy.STREAMS for arm in retry.spliced]
    is_rescored = bool((drawn & window)[streams].any())
    mask = drawn | (window & is_rescored)
    model = turn.model(plan, prefix=int((mask | window).any(axis=0).argmax()))
    candidates: list[Candidate] = []

    def note(each: Plan, outcome: str) -> None:
        ordered = outcome != screening.OUT_OF_ORDER
        picks = retry.picks(each) if ordered else np.full((2, 3), np.nan)
        candidates.append(Candidate(picks, candidate_score(each.confidence, mask), outcome))

    for batch in range(1, method.batches + 1):
        valid, chosen = [], None
        for new in sample(model, plan, drawn, method.candidates, method, turn.rng).plans(
            model, plan
        ):
            if (merged := retry.merged(turn.sighted(new))) is None:
                note(new, screening.OUT_OF_ORDER)
            elif screening.too_close(retry.picks(merged), failure.memory, method.exclusion_radius):
                note(merged, screening.TOO_CLOSE)
            else:
                valid.append(merged)
        if valid and is_rescored:
            valid = _encoded_again(model, valid, window)
        for each in sorted(valid, key=lambda each: -candidate_score(each.confidence, mask)):
            if chosen:  # The motion checks cost most, so they stop at the first that passes.
                note(each, screening.VALID)
            elif isinstance(found := retry.runnable(each, turn.view.state, turn.cell), Plan):
                note(chosen := found, screening.CHOSEN)
            else:
                note(each, screening.UNSAFE)
        if chosen:
            return Repair(chosen, tuple(candidates), batch)
    return Repair(None, tuple(candidates), method.batches)
