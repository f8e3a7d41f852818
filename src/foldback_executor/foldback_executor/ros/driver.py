"""`Arms` over the topics that baxter_interface uses.

The driver allows for these quirks:

- Joint states come in alphabetical order, and each finger in a message of its own. They are merged
  by name, and each joint's age is kept.
- The robot's clock drifts, and `baxter_bridge` replaces stamps. So age counts from arrival.
- A bridge loses the first messages of a topic. So gripper, reset and enable commands are sent until
  the state follows, and the measured pose is streamed for `lead_in` seconds before a first motion.
- The speed ratio and the timeout are never acknowledged, so they are repeated.
- A gripper may echo sequence number 0, so each command has its own sender name.
- `baxter_bridge` reports a gripper's position and force as 0, and thin cloth reads as `missed`.
  None of the three is read: only the monitor judges a grasp.
- `baxter_bridge` turns modes 3 and 4 into velocity commands. So mode 1 is used, which also keeps
  the robot's collision avoidance on.
- An encoder may read just outside its joint's limits, so it is clipped.
"""

import math
from collections.abc import Callable

import numpy as np
from baxter_core_msgs.msg import JointCommand
from std_msgs.msg import Float64

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.baxter import JOINT_NAMES, LOWER, UPPER
from foldback_core.types import ARMS, Joints
from foldback_executor.ros.base_driver import BaseDriver
from foldback_executor.ros.gripper import Gripper, looks_closed
from foldback_executor.ros.hazards import hazard, silence
from foldback_executor.ros.listener import BaxterListener
from foldback_executor.settings import DriverSettings
from foldback_ros.bringup.simulation_guard import other_robot
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.waiting import Check

COMMAND_TIMEOUT = 0.2
"""The robot holds an arm where it is after this long without a command, s."""
_REPEAT_SECONDS = 0.2
_RATIO_MARGIN = 0.2
"""The robot's own speed limit stays this far above the stream's, so that the arm keeps up."""


class BaxterArms(BaseDriver):
    """Position mode only. It never enables or resets the robot, nor calibrates a gripper."""

    def __init__(
        self,
        node: FoldBackNode,
        settings: DriverSettings,
        check: Check,
        on_message: Callable[[], None],
    ) -> None:
        super().__init__(node, check)
        self.listener = BaxterListener(node, topics.COLLISION, on_message)
        self._grippers = [Gripper(node, self.listener, arm) for arm in ARMS]
        self._streams = [topic.publisher(node, 1) for topic in topics.JOINT_COMMAND]
        self._timeouts = [topic.publisher(node, 1) for topic in topics.COMMAND_TIMEOUT]
        self._ratios = [topic.publisher(node, 1) for topic in topics.SPEED_RATIO]
        self.configure(settings)

    def configure(self, settings: DriverSettings) -> None:
        """Take the settings under which a new client is to be admitted."""
        self._settings, self._error_accepted = settings, settings.accept_robot_error
        self._repeated_at = -math.inf

    def accept_no_new_error(self) -> None:
        """The operator can have judged only an error that stands now."""
        self._error_accepted &= self.listener.latest(topics.STATE).error

    def link_problem(self) -> FoldBackError | None:
        if problem := self._wrong_robot() or silence(self.listener, self._settings.stale_after):
            return problem
        if unheard := [s.topic_name for s in self._streams if not s.get_subscription_count()]:
            return FoldBackError(
                ErrorCode.STALE_STATE, f"nothing subscribes to {unheard[0]}; check the bridge"
            )
        return None

    def hazard(self) -> FoldBackError | None:
        if self._settings.dry_run:
            return None
        return hazard(self.listener, self._settings.force_limit, self._error_accepted)

    def notice_closed_grippers(self) -> None:
        """Count as closed any gripper that looks it."""
        self._closed |= [looks_closed(self.listener, arm) for arm in ARMS]

    def joints(self) -> Joints:
        return self.listener.joints()

    def command(self, joints: Joints) -> None:
        if self._wrong_robot():
            return
        if abs(self.now() - self._repeated_at) >= _REPEAT_SECONDS:
            self._repeated_at = self.now()
            self._repeat_unacknowledged()
        for arm, angles in enumerate(np.clip(joints, LOWER, UPPER).tolist()):
            self._streams[arm].publish(
                JointCommand(
                    mode=JointCommand.POSITION_MODE, names=JOINT_NAMES[arm], command=angles
                )
            )

    def grip(self, arm: int, closed: bool) -> None:
        self._grippers[arm].move(closed)
        self._grippers[arm].acknowledged(self.now())
        self._closed[arm] = closed

    def fingers_done(self, arm: int) -> bool:
        self.require_ready()  # Asking may send the command again.
        return self._grippers[arm].done(self.now())

    def _repeat_unacknowledged(self) -> None:
        ratio = min(1.0, self._settings.speed_scale + _RATIO_MARGIN)
        for arm in ARMS:
            self._timeouts[arm].publish(Float64(data=COMMAND_TIMEOUT))
            self._ratios[arm].publish(Float64(data=ratio))

    def _wrong_robot(self) -> FoldBackError | None:
        return other_robot(self._node) if self._settings.simulated else None
