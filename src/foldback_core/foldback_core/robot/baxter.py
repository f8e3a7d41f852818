"""Baxter's model, and what its driver and its routes need of it by name."""

from dataclasses import replace

import numpy as np

from foldback_core.robot.settings import DEFAULT_ROBOT, RobotSettings
from foldback_core.robot.urdf.reading import read_model

_SETTINGS = RobotSettings.model_validate(DEFAULT_ROBOT)
BAXTER = replace(read_model(_SETTINGS), give=np.inf)

URDF = _SETTINGS.urdf
JOINT_NAMES = BAXTER.joint_names
ARM_JOINTS = (*JOINT_NAMES[0], *JOINT_NAMES[1])
FINGER_JOINTS = tuple(arm.gripper_joint for arm in _SETTINGS.arms)
"""One finger of each gripper. The robot reports each in a message of its own."""
HOME = BAXTER.home
"""The SDK's untucked pose. From there the arms hide none of the table from a front camera."""
HOME_ASIDE = (
    (0.81, -0.9, -1.35, 1.88, 0.52, 1.12, 0.08),
    (-0.81, -0.9, 1.35, 1.88, -0.52, 1.12, -0.08),
)
"""For a camera overhead, from which the untucked hands would hide the garment."""

CHAINS = BAXTER.chains
LOWER = BAXTER.lower[0]
UPPER = BAXTER.upper[0]
MAX_SPEED = BAXTER.max_speed[0]
FINGER_TRAVEL = _SETTINGS.gripper.open
FINGERTIP_OFFSET = BAXTER.fingertip_offset
