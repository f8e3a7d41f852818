"""Odds for tokens that are drawn in parallel, as the paper draws them.

Each token's own odds mix every way of folding, so that two hands would often follow two. Here the
backbone first drafts one fold, and answers for each token given the rest of that draft.
"""

from collections.abc import Callable

import numpy as np
from scipy import ndimage
from scipy.special import log_softmax, logsumexp

from foldback_core.types import ARMS, Array
from foldback_policy.network.basics import MASK
from foldback_policy.network.staged.template import PICK_SLOT, PLACE_SLOT, TOKENS
from foldback_policy.network.staged.vocabulary import IDLE, SIDE

Odds = Callable[[Array, Array], Array]
"""A `TokenModel`'s `log_probabilities`."""

_SHARP = 2.5  # the power of the cells' odds, for a fold that is decided
_BROAD = 0.15  # likewise, for a pick that is to vary
_PLAUSIBLE = 7.5
"""Only cells whose log-odds are within this of the best are evened out."""
_OFF_THE_RIM = -4.0
_NEIGHBOURHOOD = 9  # cells, across which one way of folding may spread a pick
_DECISIVENESS = 6.0  # the power of their odds
_IN_DOUBT = -10.0
"""A path is not to be kept before its ends are."""


def _with_cells(log_p: Array, logits: Array) -> Array:
    """The cells' total stays, and so do the odds of idling."""
    total = logsumexp(log_p[:, :IDLE], axis=1, keepdims=True)
    return np.hstack([log_softmax(logits, axis=1) + total, log_p[:, IDLE:]])


def _decided(log_p: Array) -> Array:
    """For the likeliest cells of the likeliest fold, which need not have the likeliest cell."""
    cells = log_softmax(log_p[:, :IDLE], axis=1)
    maps = np.exp(cells).reshape(-1, SIDE, SIDE)
    around = ndimage.uniform_filter(maps, _NEIGHBOURHOOD, axes=(1, 2)).reshape(cells.shape)
    return _with_cells(log_p, _SHARP * cells + _DECISIVENESS * np.log(around.clip(1e-9)))


def _varied(log_p: Array, covered: Array) -> Array:
    """Spread evenly over the plausible part of the cloth's rim."""
    below = log_p[:, :IDLE] - log_p[:, :IDLE].max(axis=1, keepdims=True)
    rim = covered & ~ndimage.binary_erosion(ndimage.binary_fill_holes(covered))
    evened = _BROAD * below + _SHARP * np.minimum(below + _PLAUSIBLE, 0)
    return _with_cells(log_p, evened + _OFF_THE_RIM * ~rim.ravel())


def _drafted(odds: Odds, tokens: Array, rng: np.random.Generator) -> Array:
    """With every masked pick and place drawn, one after another."""
    draft = tokens.copy()
    for stage in range(0, tokens.shape[2], TOKENS):
        for slot, arms in ((PICK_SLOT, ARMS[:1]), (PICK_SLOT, ARMS[1:]), (PLACE_SLOT, ARMS)):
            where = np.zeros(tokens.shape, bool)
            where[:, arms, stage + slot] = tokens[:, arms, stage + slot] == MASK
            if where.any():
                log_p = _decided(odds(draft, where))
                draft[where] = (log_p + rng.gumbel(size=log_p.shape)).argmax(axis=1)
    return draft


def agreeing_odds(
    odds: Odds, covered: Array, tokens: Array, where: Array, rng: np.random.Generator
) -> Array:
    """(K, codes) for the K places of `where`, which are masked in the (B, 2, N) `tokens`.

    A pick is varied if its whole window is masked after its approach, as only a repair leaves it.
    """
    draft, arm, index = np.nonzero(where)
    rows, slot = np.arange(len(draft)), index % TOKENS
    others = _drafted(odds, tokens, rng)[draft]
    others[rows, arm, index] = MASK
    alone = np.zeros(others.shape, bool)
    alone[rows, arm, index] = True
    log_p = odds(others, alone)

    masked = (tokens == MASK).reshape(*tokens.shape[:2], -1, TOKENS)[draft, arm, index // TOKENS]
    reopened = ~masked[:, 0] & masked[:, PICK_SLOT - 1 : PICK_SLOT + 2].all(axis=1)
    varied = reopened & (slot == PICK_SLOT)
    anchor = np.isin(slot, (PICK_SLOT, PLACE_SLOT))
    log_p[anchor & ~varied] = _decided(log_p[anchor & ~varied])
    log_p[varied] = _varied(log_p[varied], covered)
    log_p[~anchor & masked[:, (PICK_SLOT, PLACE_SLOT)].any(axis=1)] += _IN_DOUBT
    return log_p
