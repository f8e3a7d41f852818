"""The space that the arms take up, as cylinders."""

import numpy as np

from foldback_core.robot.baxter import (
    FINGER_RADIUS,
    FINGER_TRAVEL,
    FINGERTIP_OFFSET,
    LINK_CYLINDERS,
    PALM_LENGTH,
    PALM_RADIUS,
)
from foldback_core.robot.kinematics import link_frames
from foldback_core.types import Array

RADII = np.array([*LINK_CYLINDERS[:, 2], PALM_RADIUS, FINGER_RADIUS, FINGER_RADIUS])
"""(11,) from the shoulder out: seven links, the hand, the palm and two fingers."""


def arm_axes(arm: int, angles: Array, opening: float, offset: float = FINGERTIP_OFFSET) -> Array:
    """(11, 2, 3): both ends of the axis of each cylinder of `RADII`. `opening` is 0..1."""
    frames = link_frames(arm, angles, offset)[[*range(8), 7, 7, 7]]
    spans = np.vstack([LINK_CYLINDERS[:, :2], [0, PALM_LENGTH], *[[PALM_LENGTH, offset]] * 2])
    axes = frames[:, None, :3, 3] + spans[:, :, None] * frames[:, None, :3, 2]
    apart = (FINGER_RADIUS + opening * FINGER_TRAVEL) * frames[7, :3, 1]
    axes[-2] += apart
    axes[-1] -= apart
    return axes
