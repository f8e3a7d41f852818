"""Turning a rigid hand so that both of its fingers meet the table together."""

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.types import QUATERNION, Array

_LEVEL_BELOW = 0.02
"""Fingertips this near their floor are level, m."""
_FREE_ABOVE = 0.08
"""And from this height they are as the plan has them, m."""
_MOST_TURN = 0.4
"""A hand that is rolled farther is meant to be, rad."""


def levelled(poses: Array, floor_z: tuple[float, float]) -> Array:
    """(N, 2, 7) poses, with the direction in which the fingers close made level near the table."""
    turns = Rotation.from_quat(poses[..., QUATERNION].reshape(-1, 4))
    closing = turns.apply((0, 1, 0))
    shares = np.interp(poses[..., 2] - floor_z, (_LEVEL_BELOW, _FREE_ABOVE), (1, 0)).ravel()
    angles = shares * np.arcsin(np.clip(closing[:, 2], -np.sin(_MOST_TURN), np.sin(_MOST_TURN)))
    axes = np.cross((0, 0, 1), closing)
    axes /= np.linalg.norm(axes, axis=1, keepdims=True) + 1e-12
    quaternions = (Rotation.from_rotvec(angles[:, None] * axes) * turns).as_quat()
    return np.concatenate([poses[..., :3], quaternions.reshape(-1, 2, 4)], axis=2)
