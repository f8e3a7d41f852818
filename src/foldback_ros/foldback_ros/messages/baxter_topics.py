"""The Baxter topics that FoldBack uses: each one's name and type, once."""

from collections.abc import Callable
from typing import Any, NamedTuple

from baxter_core_msgs import msg as baxter
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Empty, Float64

from foldback_core.types import ARM_NAMES
from foldback_ros.nodes import endpoints

# At a depth of 1, a finger's message could displace the arms' on the topic that they share.
_QOS = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)


class Topic(NamedTuple):
    type: Any
    name: str

    def publisher(self, node: Node, depth: int) -> Publisher:
        """Reliable, which suits any bridge."""
        return endpoints.publisher(node, self.type, self.name, depth)

    def subscribe(self, node: Node, callback: Callable[[Any], None]) -> None:
        """Best effort, which suits any bridge."""
        endpoints.subscribe(node, self.type, self.name, callback, _QOS)


def _per_arm(kind: Any, pattern: str) -> tuple[Topic, ...]:
    return tuple(Topic(kind, pattern.format(side)) for side in ARM_NAMES)


STATE = Topic(baxter.AssemblyState, "/robot/state")
JOINTS = Topic(JointState, "/robot/joint_states")
ENDPOINT = _per_arm(baxter.EndpointState, "/robot/limb/{}/endpoint_state")
COLLISION = _per_arm(baxter.CollisionDetectionState, "/robot/limb/{}/collision_detection_state")
CUFF = _per_arm(baxter.DigitalIOState, "/robot/digital_io/{}_lower_cuff/state")
GRIPPER = _per_arm(baxter.EndEffectorState, "/robot/end_effector/{}_gripper/state")

ENABLE = Topic(Bool, "/robot/set_super_enable")
RESET = Topic(Empty, "/robot/set_super_reset")
JOINT_COMMAND = _per_arm(baxter.JointCommand, "/robot/limb/{}/joint_command")
COMMAND_TIMEOUT = _per_arm(Float64, "/robot/limb/{}/joint_command_timeout")
SPEED_RATIO = _per_arm(Float64, "/robot/limb/{}/set_speed_ratio")
GRIPPER_COMMAND = _per_arm(baxter.EndEffectorCommand, "/robot/end_effector/{}_gripper/command")
