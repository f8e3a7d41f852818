"""A real cell as `calibrate` and `doctor` see it: read only. Import it after `activate`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from foldback_camera.ros.sources import open_source
from foldback_camera.settings import SourceSettings
from foldback_camera.stream import CloudStream
from foldback_camera.zed import ZedSource
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import ARMS, Cloud, Joints
from foldback_executor.ros.hazards import silence
from foldback_executor.ros.listener import BaxterListener
from foldback_executor.settings import DriverSettings
from foldback_ros.running import background_node
from foldback_ros.waiting import holds_within

_STALE_SECONDS = 1.0


class LiveCell:
    """Baxter's reports and the camera's clouds. It has no way to command the robot."""

    def __init__(self, node: Any, camera: SourceSettings, timeout: float) -> None:
        self.node, self.listener = node, BaxterListener(node)
        self._camera, self._timeout = camera, timeout

    @cached_property
    def source(self) -> CloudStream[bytes] | ZedSource:
        return open_source(self.node, self._camera)

    def joints(self) -> Joints:
        """Raises `STALE_STATE` unless everything that the robot streams is arriving."""
        holds_within(lambda: not silence(self.listener, _STALE_SECONDS), self._timeout)
        if error := silence(self.listener, _STALE_SECONDS):
            raise error
        return self.listener.joints()

    def cloud(self) -> Cloud:
        return self.source.grab(time.time())

    def fingertip_offset(self) -> float:
        """The length of the fingers that the robot has been told it wears, from the hand, m."""
        self.joints()
        tips = np.array([self.listener.endpoint_in_hand(arm) for arm in ARMS])
        offset = float(tips[:, 2].mean())
        if (
            not np.linalg.norm(tips - (0, 0, offset), axis=1).max()
            <= DriverSettings().offset_tolerance
        ):
            raise FoldBackError(
                ErrorCode.NOT_CALIBRATED,
                f"the robot puts its endpoints at {tips.round(3).tolist()} m in its hands' frames. "
                "Both must lie straight ahead, at one distance: fit like fingers, tell the robot "
                "of them, and keep the arms still",
            )
        return round(offset, 4)


@contextmanager
def connect(name: str, camera: SourceSettings, timeout: float) -> Iterator[LiveCell]:
    """Join the caller's ROS domain as the node `name`. `timeout` bounds each wait for the robot."""
    with background_node(name) as node:
        yield LiveCell(node, camera, timeout)
