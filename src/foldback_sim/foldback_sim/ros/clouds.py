"""The ZED wrapper's topic, or a RealSense's. Only frames that someone will use are rendered."""

import math
from typing import Any

import numpy as np
from rclpy.context import Context
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image, PointCloud2

from foldback_core.robot.camera_frames import CLOUD_TOPIC, COLOR_TOPIC, DEPTH_TOPIC, info_topic
from foldback_core.types import Cloud
from foldback_ros.messages.conversions import time_to_msg
from foldback_ros.messages.depth_images import encode_images
from foldback_ros.messages.point_cloud import encode_cloud
from foldback_sim.cell.world import World

_PERIOD, _IDLE_PERIOD = 0.22, 0.45
_STILL_ANGLE = 1e-3
_IMAGE_TOPICS = {
    info_topic(COLOR_TOPIC): CameraInfo,
    info_topic(DEPTH_TOPIC): CameraInfo,
    COLOR_TOPIC: Image,
    DEPTH_TOPIC: Image,
}


class CloudPublisher:
    """Sends the last frame again for as long as nothing in view has changed."""

    def __init__(self, images: bool = False) -> None:
        # Like the wrapper, it has a DDS participant of its own. Clouds overrun their participant's
        # shared memory, which would hold up the robot's reliable topics for seconds.
        context = Context()
        context.init(args=[], initialize_logging=False)
        name, namespace = ("realsense", "camera") if images else ("zed_node", "zed")
        self._node = Node(
            name, namespace=namespace, context=context, start_parameter_services=False
        )
        self._images = images
        topics = _IMAGE_TOPICS if images else {CLOUD_TOPIC: PointCloud2}
        self._publishers = [self._node.create_publisher(topics[t], t, 2) for t in topics]
        self._publisher = self._publishers[-1]
        self._messages: list[Any] = []
        self._world: World | None = None
        self._pose = np.zeros(1)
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
            self._messages, self._captured_at = self._encoded(cloud, world), cloud.stamp
        self._sent_at = world.time
        for publisher, message in zip(self._publishers, self._messages, strict=True):
            message.header.stamp = time_to_msg(world.time)
            publisher.publish(message)

    def _encoded(self, cloud: Cloud, world: World) -> list[Any]:
        if not self._images:
            return [encode_cloud(cloud)]
        depth, color, info = encode_images(cloud, world.intrinsics)
        return [info, info, color, depth]

    def _watched(self, now: float) -> bool:
        """Whether anyone wants frames of moving arms. The camera node looks only when they wait."""
        if now >= self._asked_at + _PERIOD:
            ends = self._node.get_subscriptions_info_by_topic(self._publisher.topic_name)
            self._asked_at, self._has_audience = now, any(e.node_name != "camera" for e in ends)
        return self._has_audience
