"""Keeping one arm's good grasp while the other tries again, and scoring the result."""

import numpy as np

from foldback_core.types import POSE, Actions, Array, KeyAction


def splice(new: Actions, new_key: KeyAction, old: Actions, old_key: KeyAction, arm: int) -> Actions:
    """`new`, with `arm` replaying its stored window from `old`, fitted to the new one's timing.

    Both windows start at `old_key.start`. Their ends and the arm's own closing are lined up.
    """
    start = old_key.start
    new_knots, old_knots = [
        (start, max(key.steps[key.arms.index(arm)], start), key.stop - 1)
        for key in (new_key, old_key)
    ]
    steps = np.arange(start, new_key.stop)
    spliced = new.copy()
    stored = np.rint(np.interp(steps, new_knots, old_knots)).astype(int)
    spliced[steps, arm, POSE] = old[stored, arm, POSE]
    return spliced


def candidate_score(confidence: Array, mask: Array) -> float:
    """Eq. 3: the mean confidence over the masked set M."""
    return float(confidence[mask].mean()) if mask.any() else 0.0


def rescored(confidence: Array, window: Array, probabilities: Array) -> Array:
    """Eq. 4's terms: the re-encoded window's probabilities replace the I_k terms of Eq. 3."""
    return np.where(window, probabilities, confidence)
