"""Getting from the measured pose to where a plan goes on."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from foldback_core.types import ARMS, GRIPPER, POSITION, QUATERNION, Actions, Array, Hands

_STRIDE = 0.04
_RAISE = 0.03
_NEAR = 0.02


def straight_steps(corners: Iterable[Array], stride: float) -> Array:
    """Along straight lines between (hands, 3) corners, less the first."""
    legs = [
        np.linspace(a, b, 2 + int(np.linalg.norm(b - a, axis=1).max() / stride))[1:]
        for a, b in pairwise(corners)
    ]
    return np.concatenate(legs)


def transit(start: Hands, goal: Hands) -> Actions:
    """Raise, move and descend to `goal`'s poses, with the grippers left as they are.

    A hand that holds cloth, or is almost there, goes straight instead.
    """
    corners = np.linspace(start[:, POSITION], goal[:, POSITION], 4)
    for arm in ARMS:
        first, last = corners[0, arm], corners[3, arm]
        if start[arm, GRIPPER] < 0.5 and np.linalg.norm(last - first) > _NEAR:
            corners[1:3, arm] = first, last
            corners[1:3, arm, 2] = max(first[2], last[2]) + _RAISE
    positions = straight_steps(corners, _STRIDE)
    actions = np.repeat(start[None], len(positions), axis=0)
    actions[:, :, POSITION] = positions
    progress = np.linspace(0, 1, len(actions) + 1)[1:]
    for arm in ARMS:
        ends = Rotation.from_quat([start[arm, QUATERNION], goal[arm, QUATERNION]])
        actions[:, arm, QUATERNION] = Slerp([0, 1], ends)(progress).as_quat()
    return actions


def lead_in(start: Hands, actions: Actions, gap: float = 0.08) -> Actions:
    """`actions`, after a transit if the first is more than `gap` metres from `start`."""
    if np.linalg.norm(actions[0, :, POSITION] - start[:, POSITION], axis=1).max() <= gap:
        return actions
    return np.concatenate([transit(start, actions[0]), actions])
