"""Generating a whole plan, and refining what is left of one."""

from collections.abc import Iterable

import numpy as np

from foldback_core.types import Plan
from foldback_policy.inference import screening
from foldback_policy.inference.drafts import Drafts, tokens_ahead, with_past
from foldback_policy.inference.paper.remasking import least_likely
from foldback_policy.inference.paper.sampling import probabilities, sample
from foldback_policy.inference.turn import Start, Turn, no_plan


def generate(turn: Turn, starts: Iterable[Start]) -> Plan:
    """The first plan that is drawn from fully masked tokens and passes the executor's checks."""
    method, objections = turn.method, []
    for model, start in starts:
        for _ in range(method.batches):
            drafts = sample(model, start, tokens_ahead(start), method.candidates, method, turn.rng)
            for plan in (with_past(each, start) for each in drafts.plans(model, start)):
                found = turn.runnable(plan) if turn.is_in_order(plan) else screening.OUT_OF_ORDER
                if isinstance(found, Plan):
                    return found
                objections.append(found)
    raise no_plan(objections)


def refine(turn: Turn, plan: Plan) -> Plan:
    """Sample the least likely unexecuted tokens again, and decode under the new observation.

    New tokens are dropped if they reorder the key actions or fail the motion checks.
    """
    model, ahead = turn.model(plan), tokens_ahead(plan)
    scores = probabilities(model, plan.tokens[None], ahead, hide=False)[0]
    mask = least_likely(scores, ahead, turn.method.rho_base)
    new = sample(model, plan, mask, 1, turn.method, turn.rng)
    both = Drafts(
        np.stack([*new.tokens, plan.tokens]), np.stack([*new.confidence, plan.confidence])
    )
    return turn.refined(both, model, plan)
