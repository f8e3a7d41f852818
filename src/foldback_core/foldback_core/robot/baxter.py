"""Baxter's joints and shape, read from our compact URDF."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.robot.model import RobotModel
from foldback_core.robot.settings import RobotSettings
from foldback_core.types import ARM_NAMES, Array

URDF = Path(__file__).with_name("baxter.urdf")
JOINT_NAMES = tuple(
    tuple(f"{side}_{joint}" for joint in ("s0", "s1", "e0", "e1", "w0", "w1", "w2"))
    for side in ARM_NAMES
)
ARM_JOINTS = (*JOINT_NAMES[0], *JOINT_NAMES[1])
FINGER_JOINTS = ("l_gripper_l_finger_joint", "r_gripper_l_finger_joint")
"""One finger of each gripper. The robot reports each in a message of its own."""
HOME = np.array(
    [[-0.08, -1.0, -1.19, 1.94, 0.67, 1.03, -0.5], [0.08, -1.0, 1.19, 1.94, -0.67, 1.03, 0.5]]
)
"""The SDK's untucked pose. From there the arms hide none of the table from a front camera."""
HOME_ASIDE = (
    (0.81, -0.9, -1.35, 1.88, 0.52, 1.12, 0.08),
    (-0.81, -0.9, 1.35, 1.88, -0.52, 1.12, -0.08),
)
"""For a camera overhead, from which the untucked hands would hide the garment."""

_ROBOT = ElementTree.parse(URDF).getroot()


def _numbers(path: str, attribute: str) -> Array:
    return np.array(_ROBOT.findall(path)[0].get(attribute, "0 0 0").split(), float)


def _origin(joint: str) -> Array:
    path = f"joint[@name='{joint}']/origin"
    transform = np.eye(4)
    transform[:3, :3] = Rotation.from_euler("xyz", _numbers(path, "rpy")).as_matrix()
    transform[:3, 3] = _numbers(path, "xyz")
    return transform


def _limit(joints: tuple[str, ...], attribute: str) -> Array:
    return np.concatenate([_numbers(f"joint[@name='{j}']/limit", attribute) for j in joints])


def _chain(side: str, joints: tuple[str, ...]) -> Array:
    origins = [_origin(joint) for joint in (*joints, f"{side}_hand")]
    origins[0] = _origin(f"{side}_torso_arm_mount") @ origins[0]
    return np.stack(origins)


def _cylinder(joint: str) -> tuple[float, float, float]:
    """The span along z and the radius of the link that a joint moves."""
    link = _ROBOT.findall(f"joint[@name='{joint}']/child")[0].get("link")
    visual = f"link[@name='{link}']/visual"
    centre = _numbers(f"{visual}/origin", "xyz")[2]
    half = _numbers(f"{visual}/geometry/cylinder", "length")[0] / 2
    return centre - half, centre + half, _numbers(f"{visual}/geometry/cylinder", "radius")[0]


CHAINS = np.stack([_chain(*arm) for arm in zip(ARM_NAMES, JOINT_NAMES, strict=True)])
"""(2, 8, 4, 4): each joint's origin in its parent, and last the hand's."""
LOWER, UPPER, MAX_SPEED = (_limit(JOINT_NAMES[0], a) for a in ("lower", "upper", "velocity"))
FINGER_TRAVEL = float(_limit(("l_gripper_l_finger_joint",), "upper")[0])
FINGER_RADIUS = _cylinder("l_gripper_l_finger_joint")[2]
FINGERTIP_OFFSET = float((_origin("left_gripper_base") @ _origin("left_endpoint"))[2, 3])
LINK_CYLINDERS = np.array([_cylinder(joint) for joint in (*JOINT_NAMES[0], "left_hand")])
"""(8, 3): least z, greatest z and radius of the link in each frame of a chain."""
PALM_LENGTH = 2 * _cylinder("left_gripper_base")[1]
PALM_RADIUS = _cylinder("left_gripper_base")[2]

_SPANS = np.vstack([LINK_CYLINDERS[:, :2], [0, PALM_LENGTH]])
BAXTER = RobotModel(
    name="baxter",
    settings=RobotSettings.model_validate("baxter"),
    joint_names=JOINT_NAMES,
    chains=CHAINS,
    lower=np.tile(LOWER, (2, 1)),
    upper=np.tile(UPPER, (2, 1)),
    max_speed=np.tile(MAX_SPEED, (2, 1)),
    home=HOME,
    posture=HOME,
    cylinder_frames=np.array([*range(8), 7]),
    cylinder_ends=np.tile(_SPANS[..., None] * (0, 0, 1), (2, 1, 1, 1)),
    radii=np.array([*LINK_CYLINDERS[:, 2], PALM_RADIUS, FINGER_RADIUS, FINGER_RADIUS]),
    first_of_hand=7,
    finger_start=PALM_LENGTH,
    fingertip_offset=FINGERTIP_OFFSET,
    finger_travel=FINGER_TRAVEL,
)
