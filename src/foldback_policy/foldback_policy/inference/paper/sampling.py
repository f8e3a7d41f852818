"""MGP's sampler: all masked tokens are drawn at once, and the least confident are drawn again."""

import numpy as np

from foldback_core.settings import Method
from foldback_core.types import Array, Plan
from foldback_policy.inference.drafts import Drafts
from foldback_policy.inference.token_roles import TokenModel
from foldback_policy.network.basics import MASK


def sample(
    model: TokenModel, plan: Plan, mask: Array, count: int, method: Method, rng: np.random.Generator
) -> Drafts:
    """So many versions of the plan's tokens, with those of the (2, N) `mask` drawn afresh."""
    drafts = Drafts.masked(plan, mask, count)

    def draw(where: Array) -> tuple[Array, Array]:
        log_p = model.parallel_odds(drafts.tokens, where, rng)
        return (log_p / method.temperature + rng.gumbel(size=log_p.shape)).argmax(axis=1), log_p

    drafts.fill(mask, method.iterations, draw)
    return drafts


def probabilities(model: TokenModel, tokens: Array, where: Array, hide: bool) -> Array:
    """(B, 2, N) the probability of each token of `where`, with those hidden or in view; else 1."""
    where = np.broadcast_to(where, tokens.shape)
    log_p = model.log_probabilities(np.where(where & hide, MASK, tokens), where)
    found = np.ones(tokens.shape)
    found[where] = np.exp(log_p[np.arange(len(log_p)), tokens[where]])
    return found
