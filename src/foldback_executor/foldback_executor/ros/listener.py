"""The latest of everything that Baxter reports. It publishes nothing."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import JointState

from foldback_core.robot.baxter import ARM_JOINTS, FINGER_JOINTS
from foldback_core.robot.kinematics import link_frames
from foldback_core.types import Array, Joints
from foldback_executor.tare import Tare
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.messages.baxter_topics import Topic
from foldback_ros.nodes.sim_time import seconds_on

STREAMED = (topics.STATE, *topics.ENDPOINT, *topics.GRIPPER, *topics.CUFF)
"""The robot repeats these whether or not they change, so silence means a broken link."""


class BaxterListener:
    """Ages count from arrival on the node's clock, since the robot's own clock drifts."""

    def __init__(
        self,
        node: Node,
        also: Iterable[Topic] = (),
        on_message: Callable[[], None] = lambda: None,
    ) -> None:
        """Listen to the joints, `STREAMED` and `also`. `on_message` follows all but the joints."""
        self._now = partial(seconds_on, node)
        self._on_message = on_message
        self.tare = Tare()
        self._messages: dict[Topic, tuple[Any, float]] = {}
        self._joints = dict.fromkeys((*ARM_JOINTS, *FINGER_JOINTS), (math.nan, -math.inf))
        topics.JOINTS.subscribe(node, self._merge)
        for topic in (*STREAMED, *also):
            topic.subscribe(node, partial(self._keep, topic))

    def latest(self, topic: Topic) -> Any:
        """The last message on a topic, or None."""
        return self._messages.get(topic, (None,))[0]

    def age(self, topic: Topic) -> float:
        """Seconds since that message; infinite if there was none."""
        return abs(self._now() - self._messages.get(topic, (None, -math.inf))[1])

    def joints(self) -> Joints:
        """The latest angles; NaN for a joint never heard of."""
        return np.array([self._joints[name][0] for name in ARM_JOINTS]).reshape(2, 7)

    def joint_ages(self) -> Array:
        """(2, 7) seconds since each arm joint was reported."""
        arrivals = np.array([self._joints[name][1] for name in ARM_JOINTS])
        return np.abs(self._now() - arrivals).reshape(2, 7)

    def forces(self) -> Array:
        """(2, 3) on the hands, as reported, N. Both endpoints must have been heard."""
        forces = [self.latest(topic).wrench.force for topic in topics.ENDPOINT]
        return np.array([(force.x, force.y, force.z) for force in forces])

    def finger(self, arm: int) -> float:
        """How far a finger is from closed, m; NaN if never heard of."""
        return self._joints[FINGER_JOINTS[arm]][0]

    def endpoint_in_hand(self, arm: int) -> Array:
        """(3,) the robot's endpoint in our hand frame; it should be (0, 0, fingertip offset)."""
        position = self.latest(topics.ENDPOINT[arm]).pose.position
        hand = link_frames(arm, self.joints()[arm])[7]
        return ((position.x, position.y, position.z) - hand[:3, 3]) @ hand[:3, :3]

    def _merge(self, message: JointState) -> None:
        now = self._now()
        for name, position in zip(message.name, message.position, strict=False):
            if name in self._joints and math.isfinite(position):
                self._joints[name] = position, now

    def _keep(self, topic: Topic, message: Any) -> None:
        self._messages[topic] = message, self._now()
        self._on_message()
