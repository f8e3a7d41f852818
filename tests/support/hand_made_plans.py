"""Short plans written by hand, whose key actions can be read off."""

import numpy as np

from foldback_core.types import GRIPPER


def standing_still(steps):
    actions = np.zeros((steps, 2, 8))
    actions[:] = [[0.6, 0.2, 0.0, 0, 1, 0, 0, 0], [0.6, -0.2, 0.0, 0, 1, 0, 0, 0]]
    return actions


def carry(actions, arm, closes, lifted, opens):
    """The arm closes at table height, is up at step `lifted`, and opens again."""
    actions[closes:opens, arm, GRIPPER] = 1
    actions[closes:lifted, arm, 2] = -0.15
    return actions


def two_stages():
    """Both arms from step 8 to 20, then the left from 32 to 44."""
    actions = standing_still(52)
    for arm, closes, opens in [(0, 8, 20), (1, 8, 20), (0, 32, 44)]:
        carry(actions, arm, closes, closes + 3, opens)
    return actions
