"""Sends the executor every frame, thinned, from a thread of its own."""

import threading
from collections.abc import Callable

from sensor_msgs.msg import PointCloud2

from foldback_camera.watch_frames import watch_frame
from foldback_core.errors import FoldBackError
from foldback_core.robot.camera_frames import WATCH_TOPIC
from foldback_core.types import Cloud
from foldback_ros.messages.point_cloud import encode_cloud
from foldback_ros.nodes import endpoints
from foldback_ros.nodes.node import FoldBackNode

_IDLE_SECONDS = 0.1
_NEWER = 0.001
"""The next frame is at least this much later than the last, s."""
_OLDEST = 1.0
"""A frame that was captured longer ago is not worth sending, s."""
_CLOSING_SECONDS = 1.0


class WatchPublisher:
    """A source that fails sends nothing, which is how the executor learns of it."""

    def __init__(self, node: FoldBackNode, grab: Callable[[float], Cloud]) -> None:
        self._node, self._grab = node, grab
        self._publisher = endpoints.publisher(node, PointCloud2, WATCH_TOPIC, endpoints.WATCH_QOS)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSING_SECONDS)

    def _run(self) -> None:
        while not self._closing.wait(_IDLE_SECONDS):
            try:
                self._send_while_heard()
            except FoldBackError:
                continue  # The next look reports it.

    def _send_while_heard(self) -> None:
        after = self._node.now() - _OLDEST
        while not self._closing.is_set() and self._publisher.get_subscription_count():
            frame = watch_frame(self._grab(after), self._node.cell)
            if not self._closing.is_set():
                self._publisher.publish(encode_cloud(frame))
            after = frame.stamp + _NEWER
