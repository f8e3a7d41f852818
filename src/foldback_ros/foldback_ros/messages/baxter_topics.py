"""The Baxter topics that FoldBack uses: each one's name and type, once.

Below, `L` is `/robot/limb/{left,right}`, and `G` is `/robot/end_effector/{left,right}_gripper`.
Subscriptions are best effort and publishers reliable, which suits any bridge. FoldBack reads:

- `/robot/state`, to stop on an e-stop, a disable or an error.
- `/robot/joint_states`, for the angles, and whether the fingers are closed.
- `L/endpoint_state`, for the force limit, and to check the fingertip offset.
- `L/collision_detection_state`, to stop on a collision.
- `/robot/digital_io/{left,right}_lower_cuff/state`, to stop on a squeezed cuff.
- `G/state`, for a gripper's acknowledgements, calibration and errors.

It sends:

- `L/joint_command` at 100 Hz during a motion, in position mode (1), with a queue of 1.
- `L/joint_command_timeout`, of 0.2 s, five times a second during a motion.
- `L/set_speed_ratio` as often: `speed_scale` + 0.2, and at most 1. The robot keeps it afterward.
- `G/command`: `go` from the executor, and `configure` and the calibration from `foldback enable`.
- `/robot/set_super_enable` and `/robot/set_super_reset`, only from `foldback enable`.
"""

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
