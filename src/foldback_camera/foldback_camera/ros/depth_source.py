"""Clouds from a depth camera's image topics."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from foldback_camera.settings import SourceSettings
from foldback_camera.stream import CloudStream
from foldback_core.robot.camera_frames import info_topic
from foldback_core.types import Cloud
from foldback_ros.messages.depth_images import ALIGN, decode_images, stamp_of

_PAIRED_WITHIN = 0.05
"""Unsynchronised streams of 15 Hz are never farther apart than 0.033 s."""
_KEPT_IMAGES = 4
_HEADER_BYTES = 1024


def _decode(frame: list[bytes], thinned: bool = False) -> Cloud:
    kinds = Image, CameraInfo, Image, CameraInfo
    depth, depth_info, color, color_info = map(deserialize_message, frame, kinds)
    return decode_images(depth, depth_info, color, color_info, thinned)


class DepthStream(CloudStream[list[bytes]]):
    """Pairs each depth image with a colour image by their stamps, and reads only their headers."""

    def __init__(
        self, node: Node, settings: SourceSettings, qos: QoSProfile, clock: Callable[[], float]
    ) -> None:
        super().__init__(settings, _decode, clock, partial(_decode, thinned=True))
        self._topics = settings.depth_topic, settings.color_topic
        self._images: dict[str, deque[tuple[float, bytes]]] = {}
        self._infos: dict[str, bytes] = {}
        self._paired: float | None = None
        for topic in self._topics:
            node.create_subscription(Image, topic, partial(self._keep, topic), qos, raw=True)
            keep: Any = partial(self._infos.__setitem__, info_topic(topic))
            node.create_subscription(CameraInfo, info_topic(topic), keep, qos, raw=True)

    def _keep(self, topic: str, image: bytes) -> None:
        stamp = stamp_of(deserialize_message(image[:_HEADER_BYTES], Header))
        self._images.setdefault(topic, deque(maxlen=_KEPT_IMAGES)).append((stamp, image))
        if self._unheard():
            return
        depths, colors = (self._images[name] for name in self._topics)
        depth_info, color_info = (self._infos[info_topic(name)] for name in self._topics)
        for stamp, depth in reversed(depths):
            if stamp == self._paired:
                return
            apart, color = min((abs(other - stamp), color) for other, color in colors)
            if apart <= _PAIRED_WITHIN:
                self._paired = stamp
                self.put([depth, depth_info, color, color_info])
                return

    def _unheard(self) -> list[str]:
        wanted = (*self._topics, *map(info_topic, self._topics))
        return [name for name in wanted if name not in self._images and name not in self._infos]

    def _why_none(self, lag: float | None) -> str:
        if unheard := self._unheard():
            return (
                f"nothing has arrived on {', '.join(unheard)}; check depth_topic and color_topic, "
                f"{ALIGN}, and set reliable to false if it publishes best-effort"
            )
        depth, color = (self._images[name][-1][0] for name in self._topics)
        if abs(depth - color) > _KEPT_IMAGES * _PAIRED_WITHIN or self._paired is None:
            return (
                f"the latest images on {' and '.join(self._topics)} are stamped "
                f"{abs(depth - color):.2f} s apart, and a pair must be within {_PAIRED_WITHIN} s"
            )
        return super()._why_none(lag)
