"""Eq. 2 to 4 against values worked by hand."""

import numpy as np
import pytest

from foldback_core.settings import Method
from foldback_core.types import KeyAction
from foldback_policy.inference.drafts import window_tokens
from foldback_policy.inference.paper.remasking import (
    distance_guided_mask,
    repair_mask,
    segment_share,
)
from foldback_policy.inference.paper.splice import candidate_score, rescored, splice
from support.hand_made_plans import two_stages


def key(step, stop=None):
    return KeyAction("pick", (0, 1), (step, step), step - 4, stop or step + 4)


def test_the_fewest_tokens_cover_a_window():
    assert window_tokens(key(8)) == slice(1, 3)
    assert window_tokens(key(9)) == slice(1, 4)


def test_eq_2_shares():
    assert [segment_share(n, Method()) for n in (1, 2, 3)] == pytest.approx([0.8, 0.55, 0.425])


def test_eq_2_masks_the_window_and_the_least_confident_of_each_segment():
    # Segments are tokens 3-7 and 8-17, which takes the tail: 8 of 10, then 11 of 20.
    confidence = np.arange(36).reshape(18, 2).T / 36
    mask = distance_guided_mask(confidence, key(8), [key(28), key(48)], Method())
    assert np.flatnonzero(mask[0]).tolist() == [1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13]
    assert np.flatnonzero(mask[1]).tolist() == [1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12]


@pytest.mark.parametrize(
    ("remasking", "tokens"),
    [
        ("future", range(1, 11)),
        ("window", [1, 2]),
        ("confidence", [1, 2, 3]),
        ("after-window", [3, 4]),
    ],
)
def test_the_ablations_mask_what_they_name(remasking, tokens):
    confidence = np.arange(22).reshape(11, 2).T / 22
    mask = repair_mask(confidence, key(8), [key(28)], Method(remasking=remasking))
    assert np.flatnonzero(mask[1]).tolist() == list(tokens)


def test_eq_3_and_4():
    confidence = np.array([[0.9, 0.2, 0.4, 0.6], [0.9, 0.3, 0.9, 0.5]])
    mask = np.array([[0, 1, 1, 1], [0, 1, 0, 1]], bool)
    window = np.array([[0, 1, 0, 0], [0, 1, 0, 0]], bool)
    assert candidate_score(confidence, mask) == pytest.approx(2.0 / 5)
    spliced = rescored(confidence, window, np.array([[0, 0.7, 0, 0], [0, 0.8, 0, 0]]))
    assert candidate_score(spliced, mask) == pytest.approx(3.0 / 5)


def test_the_splice_replays_the_good_arms_window_in_the_new_timing():
    old, new = two_stages(), two_stages()
    old[:, 0, 0] = np.arange(len(old))
    spliced = splice(new, key(10, stop=14), old, key(8), arm=0)
    assert spliced[[4, 10, 13], 0, 0].tolist() == [4, 8, 11]
    assert np.array_equal(spliced[:, 1], new[:, 1])
    assert np.array_equal(spliced[14:], new[14:])
