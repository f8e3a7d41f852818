"""A real cell as the commands that only listen see it. Import it after `activate`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from foldback_camera.ros.sources import open_source
from foldback_camera.ros.zed_process import ZedProcess
from foldback_camera.settings import SourceSettings
from foldback_camera.stream import CloudStream
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.baxter import FINGER_JOINTS
from foldback_core.robot.settings import RobotSettings
from foldback_core.types import ARMS, Array, Cloud, Joints
from foldback_executor.ros.control.listener import ControlListener
from foldback_executor.ros.gripper import DEAD_BAND, fingers_closed
from foldback_executor.ros.hazards import silence
from foldback_executor.ros.listener import BaxterListener
from foldback_executor.settings import DriverSettings
from foldback_ros.messages.baxter_topics import JOINTS
from foldback_ros.nodes.running import background_node
from foldback_ros.nodes.sim_time import follow_clock_topic, seconds_on
from foldback_ros.nodes.waiting import holds_within, wait_until

_STALE_SECONDS = 1.0


class LiveCell:
    """Baxter's reports and the camera's clouds. It has no way to command the robot."""

    def __init__(self, node: Any, camera: SourceSettings, timeout: float) -> None:
        self.node, self.listener = node, self._listen(node)
        self._camera, self._timeout = camera, timeout

    def _listen(self, node: Any) -> Any:
        return BaxterListener(node)

    def _silence(self) -> FoldBackError | None:
        return silence(self.listener, _STALE_SECONDS)

    @cached_property
    def source(self) -> CloudStream[Any] | ZedProcess:
        return open_source(self.node, self._camera)

    def close(self) -> None:
        """Free the camera, if this opened it."""
        if isinstance(source := vars(self).get("source"), ZedProcess):
            source.close()

    def joints(self) -> Joints:
        """Raises `STALE_STATE` unless the robot's state is arriving."""
        holds_within(lambda: not self._silence(), self._timeout)
        if error := self._silence():
            raise error
        return self.listener.joints()

    def await_fingers(self) -> None:
        """Raises `TIMEOUT` unless the robot says where its fingers are."""
        what = f"{' and '.join(FINGER_JOINTS)} on {JOINTS.name}"
        wait_until(
            lambda: np.isfinite([*map(self.listener.finger, ARMS)]).all(), self._timeout, what
        )

    def closed(self, before: Array) -> Array:
        """(2,) whether each gripper is closed, given whether it was a moment ago."""
        return np.array([fingers_closed(self.listener, arm, before[arm]) for arm in ARMS])

    def now(self) -> float:
        return seconds_on(self.node)

    def cloud(self) -> Cloud:
        return self.source.grab(self.now())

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


class ControlledCell(LiveCell):
    """The same for a robot that ros2_control drives."""

    def __init__(
        self, node: Any, camera: SourceSettings, timeout: float, robot: RobotSettings
    ) -> None:
        self.robot = robot
        super().__init__(node, camera, timeout)

    def _listen(self, node: Any) -> ControlListener:
        return ControlListener(node, self.robot)

    def _silence(self) -> FoldBackError | None:
        return self.listener.joint_silence(_STALE_SECONDS)

    def await_fingers(self) -> None:
        self.joints()

    def await_hazards(self) -> None:
        """Raises `STALE_STATE` unless the forces and flags that a motion needs are heard too."""
        holds_within(lambda: not self.listener.hazard_silence(), self._timeout)
        if error := self.listener.hazard_silence():
            raise error

    def closed(self, before: Array) -> Array:
        openings = np.array([self.listener.opening(arm) for arm in ARMS])
        return openings < np.where(before, 0.5 + DEAD_BAND, 0.5 - DEAD_BAND)

    def fingertip_offset(self) -> float:
        """Such a robot does not report it."""
        self.joints()
        return self.robot.gripper.finger_length


@contextmanager
def connect(
    name: str,
    camera: SourceSettings,
    timeout: float,
    use_sim_time: bool = False,
    robot: RobotSettings | None = None,
) -> Iterator[LiveCell]:
    """Join the caller's ROS domain as the node `name`. `timeout` bounds each wait for the robot."""
    with background_node(name) as node:
        if use_sim_time:
            follow_clock_topic(node, timeout)
        live = (
            ControlledCell(node, camera, timeout, robot)
            if robot
            else LiveCell(node, camera, timeout)
        )
        with closing(live):
            yield live
