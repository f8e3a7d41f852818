"""The space that the arms take up, as cylinders."""

from functools import lru_cache

import numpy as np

from foldback_core.robot.baxter import BAXTER
from foldback_core.robot.kinematics import link_frames
from foldback_core.robot.model import RobotModel
from foldback_core.types import Array

RADII = BAXTER.radii
"""(11,) Baxter's, from the shoulder out: seven links, the hand, the palm and two fingers."""


@lru_cache(maxsize=16)
def local_axes(robot: RobotModel, offset: float) -> tuple[Array, Array]:
    """Each cylinder's frame (K,), and its ends there (2, K, 2, 3), the fingers on the hand's z."""
    fingers = np.tile([[0, 0, robot.finger_start], [0, 0, offset]], (2, 2, 1, 1))
    frames = np.append(robot.cylinder_frames, [robot.joint_count] * 2)
    return frames, np.concatenate([robot.cylinder_ends, fingers], axis=1)


def arm_axes(
    arm: int, angles: Array, opening: float, offset: float | None = None, robot: RobotModel = BAXTER
) -> Array:
    """(K, 2, 3): both ends of the axis of each cylinder of `robot.radii`. `opening` is 0..1."""
    frame_of, ends = local_axes(robot, offset or robot.fingertip_offset)
    frames = link_frames(arm, angles, offset, robot)[frame_of]
    axes = frames[:, None, :3, 3] + ends[arm] @ frames[:, :3, :3].swapaxes(1, 2)
    apart = (robot.radii[-1] + opening * robot.finger_travel) * frames[-1, :3, 1]
    axes[-2] += apart
    axes[-1] -= apart
    return axes
