"""A second sign of a grasp, for a camera that looks down along the hand.

From there the hand hides most of the cloth that it holds, and the classifier, which learned from
the front, can take the rest for none.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.types import POSITION, QUATERNION, Observation

_STEEP, _ALONG_THE_HAND = np.cos(np.radians([35, 45]))
"""The line of sight is within these angles of the vertical, and of the fingers."""
_LIFTED = 0.055
_BESIDE, _BELOW, _LEAST_POINTS = 0.03, 0.02, 3


def shows_cloth_from_above(view: Observation, arm: int) -> bool:
    """Whether such a camera sees anything but the robot right at the lifted fingertips."""
    hand = view.state.hands[arm]
    tip, fingers = hand[POSITION], Rotation.from_quat(hand[QUATERNION]).as_matrix()[:, 2]
    sight = (tip - view.viewpoint) / np.linalg.norm(tip - view.viewpoint)
    from_above = -sight[2] > _STEEP and sight @ fingers > _ALONG_THE_HAND
    if not from_above or tip[2] - view.table_height(*tip[:2]) < _LIFTED:
        return False
    x, y, z = (view.dense - tip).T
    return bool(np.sum((np.hypot(x, y) < _BESIDE) & (z > -_BELOW) & (z < _BESIDE)) >= _LEAST_POINTS)
