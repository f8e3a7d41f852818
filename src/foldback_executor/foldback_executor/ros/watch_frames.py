"""The watch's frames, as the camera node sends them."""

import time
from collections import deque

from rclpy.node import Node
from sensor_msgs.msg import PointCloud2

from foldback_core.robot.camera_frames import WATCH_TOPIC
from foldback_core.types import Cloud
from foldback_ros.messages.point_cloud import decode_cloud
from foldback_ros.nodes import endpoints

_KEPT = 2
_WARNING_SECONDS = 60.0


class TopicFrames:
    """`Frames` that are decoded only as they are taken."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._messages: deque[PointCloud2] = deque(maxlen=_KEPT)
        endpoints.subscribe(node, PointCloud2, WATCH_TOPIC, self._keep, endpoints.WATCH_QOS)

    def offered(self) -> bool:
        topic = self._node.resolve_topic_name(WATCH_TOPIC)
        if not (publishers := self._node.count_publishers(topic)):
            warning = f"nothing publishes {topic}, so the arms move unwatched"
            self._node.get_logger().warning(warning, throttle_duration_sec=_WARNING_SECONDS)
        return bool(publishers)

    def take(self) -> list[Cloud]:
        return [decode_cloud(self._messages.popleft()) for _ in range(len(self._messages))]

    def waiting_time(self) -> float:
        """Wall time, as for heartbeats: a simulated clock may outrun a busy camera node."""
        return time.monotonic()

    def _keep(self, message: PointCloud2) -> None:
        self._messages.append(message)
