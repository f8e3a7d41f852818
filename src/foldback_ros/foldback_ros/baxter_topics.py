"""The Baxter topics that FoldBack uses: each one's name and type, once."""

from typing import Any, NamedTuple

from baxter_core_msgs import msg as baxter
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Empty, Float64

from foldback_core.types import ARM_NAMES


class Topic(NamedTuple):
    """In the order that `create_publisher` and `create_subscription` take them."""

    type: Any
    name: str


def _per_arm(kind: Any, pattern: str) -> tuple[Topic, ...]:
    return tuple(Topic(kind, pattern.format(side)) for side in ARM_NAMES)


STATE = Topic(baxter.AssemblyState, "/robot/state")
JOINTS = Topic(JointState, "/robot/joint_states")
ENDPOINT = _per_arm(baxter.EndpointState, "/robot/limb/{}/endpoint_state")
COLLISION = _per_arm(baxter.CollisionDetectionState, "/robot/limb/{}/collision_detection_state")
CUFF = _per_arm(baxter.DigitalIOState, "/robot/digital_io/{}_lower_cuff/state")
CUFF_BUTTON = _per_arm(baxter.DigitalIOState, "/robot/digital_io/{}_lower_button/state")
GRIPPER = _per_arm(baxter.EndEffectorState, "/robot/end_effector/{}_gripper/state")

ENABLE = Topic(Bool, "/robot/set_super_enable")
RESET = Topic(Empty, "/robot/set_super_reset")
JOINT_COMMAND = _per_arm(baxter.JointCommand, "/robot/limb/{}/joint_command")
COMMAND_TIMEOUT = _per_arm(Float64, "/robot/limb/{}/joint_command_timeout")
SPEED_RATIO = _per_arm(Float64, "/robot/limb/{}/set_speed_ratio")
GRIPPER_COMMAND = _per_arm(baxter.EndEffectorCommand, "/robot/end_effector/{}_gripper/command")

FINGER_JOINTS = ("l_gripper_l_finger_joint", "r_gripper_l_finger_joint")
"""Each comes on `JOINTS` in a message of its own."""
