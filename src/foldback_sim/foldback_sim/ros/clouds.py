"""The ZED wrapper's topic, or a RealSense's. Only frames that someone will use are rendered."""

import math
from dataclasses import replace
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
_MOVING_SECONDS = 0.1
"""For so long after a command, every frame is sent. No look can use one of those."""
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
        self._asked_at, self._watched_at = -math.inf, -math.inf
        self._audience: set[str] = set()
        self.unplugged = False

    def close(self) -> None:
        self._node.destroy_node()
        self._node.context.shutdown()

    def update(self, world: World, commanded_at: float) -> None:
        """Publish a cloud if one is due, stamped on arrival as the ZED's are."""
        visitor = world.visitor.fingertips if world.visitor else None
        visiting = np.zeros(3) if visitor is None else visitor
        pose = np.concatenate([world.joints.ravel(), world.opening, visiting])
        moved = np.abs(pose - self._pose).max() > _STILL_ANGLE
        if moved or world is not self._world or not world.cloth.at_rest:
            self._world, self._pose, self._changed_at = world, pose, world.time
        if self.unplugged or not self._publisher.get_subscription_count():
            return
        audience = self._subscribers(world.time)
        others = bool(audience - {"camera"})
        if "camera" in audience and world.time < commanded_at + _MOVING_SECONDS:
            self._send_new_frame(world, thinned=not others)
        elif others or world.time >= commanded_at + _PERIOD:
            self._send_now_and_then(world)

    def _send_new_frame(self, world: World, thinned: bool) -> None:
        """At the camera's own rate. Of these the camera node reads only a few pixels."""
        for frame in world.arrived_since(self._watched_at, 1):
            self._watched_at = frame.time
            cloud = world.photograph_thinned(frame) if thinned else world.photograph(frame)[0]
            self._publish(self._encoded(cloud, world), world.time)

    def _send_now_and_then(self, world: World) -> None:
        period = _PERIOD if self._captured_at < self._changed_at else _IDLE_PERIOD
        if world.time < self._sent_at + period:
            return
        if self._captured_at < self._changed_at:
            cloud = world.capture()
            self._messages, self._captured_at = self._encoded(cloud, world), cloud.stamp
        self._sent_at = world.time
        self._publish(self._messages, world.time)

    def _publish(self, messages: list[Any], time: float) -> None:
        for publisher, message in zip(self._publishers, messages, strict=True):
            message.header.stamp = time_to_msg(time)
            publisher.publish(message)

    def _encoded(self, cloud: Cloud, world: World) -> list[Any]:
        if not self._images:
            return [encode_cloud(cloud)]
        if cloud.colors is None:
            cloud = replace(cloud, colors=np.zeros(cloud.points.shape, np.uint8))
        depth, color, info = encode_images(cloud, world.intrinsics)
        info.width, info.height = world.image_size  # A thinned image is that one, scaled.
        return [info, info, color, depth]

    def _subscribers(self, now: float) -> set[str]:
        if now >= self._asked_at + _PERIOD:
            ends = self._node.get_subscriptions_info_by_topic(self._publisher.topic_name)
            self._asked_at, self._audience = now, {end.node_name for end in ends}
        return self._audience
