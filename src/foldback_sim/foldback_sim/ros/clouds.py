"""The ZED wrapper's topic. Only frames that someone will use are rendered."""

import math

import numpy as np
from rclpy.context import Context
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2

from foldback_core.robot.camera_frames import CLOUD_TOPIC
from foldback_ros.messages.conversions import time_to_msg
from foldback_ros.messages.point_cloud import encode_cloud
from foldback_sim.cell.world import World

_PERIOD, _IDLE_PERIOD = 0.22, 0.45
_STILL_ANGLE = 1e-3


class CloudPublisher:
    """Sends the last frame again for as long as nothing in view has changed."""

    def __init__(self) -> None:
        # Like the wrapper, it has a DDS participant of its own. Clouds overrun their participant's
        # shared memory, which would hold up the robot's reliable topics for seconds.
        context = Context()
        context.init(args=[], initialize_logging=False)
        self._node = Node(
            "zed_node", namespace="zed", context=context, start_parameter_services=False
        )
        self._publisher = self._node.create_publisher(PointCloud2, CLOUD_TOPIC, 2)
        self._message = PointCloud2()
        self._world: World | None = None
        self._pose = np.zeros(16)
        self._changed_at = self._sent_at = self._captured_at = -math.inf
        self._asked_at, self._has_audience = -math.inf, False

    def close(self) -> None:
        self._node.destroy_node()
        self._node.context.shutdown()

    def update(self, world: World, commanded_at: float) -> None:
        """Publish a cloud if one is due, stamped on arrival as the ZED's are."""
        pose = np.concatenate([world.joints.ravel(), world.opening])
        moved = np.abs(pose - self._pose).max() > _STILL_ANGLE
        if moved or world is not self._world or not world.cloth.at_rest:
            self._world, self._pose, self._changed_at = world, pose, world.time
        period = _PERIOD if self._captured_at < self._changed_at else _IDLE_PERIOD
        if world.time < self._sent_at + period or not self._publisher.get_subscription_count():
            return
        if world.time < commanded_at + _PERIOD and not self._watched(world.time):
            return
        if self._captured_at < self._changed_at:
            cloud = world.capture()
            self._message, self._captured_at = encode_cloud(cloud), cloud.stamp
        self._sent_at = world.time
        self._message.header.stamp = time_to_msg(world.time)
        self._publisher.publish(self._message)

    def _watched(self, now: float) -> bool:
        """Whether anyone wants frames of moving arms. The camera node looks only when they wait."""
        if now >= self._asked_at + _PERIOD:
            ends = self._node.get_subscriptions_info_by_topic(CLOUD_TOPIC)
            self._asked_at, self._has_audience = now, any(e.node_name != "camera" for e in ends)
        return self._has_audience
