"""Odds for parallel draws, from a made-up backbone that knows two folds."""

import numpy as np
from scipy.special import log_softmax

from foldback_policy.network.basics import MASK
from foldback_policy.network.staged.agreement import agreeing_odds
from foldback_policy.network.staged.template import PICK_SLOT, PLACE_SLOT, TOKENS
from foldback_policy.network.staged.vocabulary import CELL_CENTRES, FIRST_PATH, IDLE, SIDE

ANCHORS = [PICK_SLOT, PLACE_SLOT]
CLOTH = (abs(CELL_CENTRES) < 0.2).all(axis=1).reshape(SIDE, SIDE)


def two_folds(tokens, where):
    """The hands pick at the corners of one side, which is either, and place at the other's."""
    log_p = np.full((where.sum(), FIRST_PATH + 1), -60.0)
    for row, (draft, arm, slot) in zip(log_p, np.argwhere(where), strict=True):
        if slot not in ANCHORS:
            row[FIRST_PATH] = 0
            continue
        shown = tokens[draft][:, ANCHORS]
        known = (np.sign(CELL_CENTRES[shown, 0]) * [1, -1])[shown != MASK]
        sides = known[:1] * (1 if slot == PICK_SLOT else -1) if len(known) else (-1, 1)
        corners = np.array([(0.19 * side, 0.19 * (1 - 2 * arm)) for side in sides])
        gaps = np.linalg.norm(CELL_CENTRES[:, None] - corners, axis=2).min(axis=1)
        row[:IDLE] = log_softmax(-gaps / 0.02)
    return log_p


def drawn(tokens):
    rng, masked = np.random.default_rng(0), tokens == MASK
    log_p = agreeing_odds(two_folds, CLOTH, tokens, masked, rng)
    tokens[masked] = (log_p + rng.gumbel(size=log_p.shape)).argmax(axis=1)
    return CELL_CENTRES[tokens[..., ANCHORS]]


def test_each_draft_keeps_to_one_fold_and_both_are_offered():
    sides = np.sign(drawn(np.full((40, 2, TOKENS), MASK))[..., 0]) * [1, -1]
    assert (sides == sides[:, :1, :1]).all() and 10 < (sides[:, 0, 0] > 0).sum() < 30


def test_a_pick_strays_from_its_corner_only_when_its_whole_window_is_masked_and_then_on_the_rim():
    def picks(first_masked):
        tokens = np.full((200, 2, TOKENS), MASK)
        tokens[..., :first_masked] = FIRST_PATH
        return abs(drawn(tokens)[:, :, 0])

    for first_masked, least, most in ((0, 0, 0.05), (PICK_SLOT, 0, 0.05), (1, 0.5, 0.9)):
        assert least <= np.mean(np.linalg.norm(picks(first_masked) - 0.19, axis=2) > 0.045) < most
    assert np.mean(abs(picks(1).max(axis=2) - 0.19) < 0.001) > 0.8
