"""An electric gripper, whose commands are sent again until its state acknowledges them."""

import json
import math
import uuid
from typing import Any

from baxter_core_msgs.msg import EndEffectorCommand, EndEffectorState
from rclpy.node import Node

from foldback_core.robot.baxter import FINGER_TRAVEL
from foldback_executor.ros.listener import BaxterListener
from foldback_ros.messages import baxter_topics as topics

_RESEND_SECONDS = 0.1
_START_SECONDS = 0.5
"""Fingers not seen to move this long after the acknowledgement were there already."""
DEAD_BAND = 0.1
"""Of the fingers' travel, to either side of halfway, so that a trembling trigger is no pick."""


class Gripper:
    """Never reads `position` or `force`, which baxter_bridge leaves at 0, nor `missed`."""

    def __init__(self, node: Node, listener: BaxterListener, arm: int) -> None:
        self._listener, self._arm = listener, arm
        self._publisher = topics.GRIPPER_COMMAND[arm].publisher(node, 10)
        self._command = EndEffectorCommand()
        self._sent_at = -math.inf
        self._done_after = math.inf

    @property
    def state(self) -> EndEffectorState:
        return self._listener.latest(topics.GRIPPER[self._arm])

    def order(self, command: str, purpose: str = "", **arguments: Any) -> None:
        """Make this the command that `acknowledged` sends."""
        # The robot may echo a sequence of 0, so the sender alone must tell two commands apart.
        self._command = EndEffectorCommand(
            id=self.state.id,
            command=command,
            args=json.dumps(arguments) if arguments else "",
            sender=f"foldback_{purpose or command}_{uuid.uuid4().hex[:8]}",
            sequence=self._command.sequence % 0x7FFFFFFF + 1,
        )
        self._sent_at, self._done_after = -math.inf, math.inf

    def move(self, closed: bool) -> None:
        """Order the fingers fully closed or fully open."""
        position = EndEffectorState.POSITION_CLOSED if closed else EndEffectorState.POSITION_OPEN
        self.order(EndEffectorCommand.CMD_GO, "close" if closed else "open", position=position)

    def acknowledged(self, now: float) -> bool:
        """Whether the robot has the order. If not, and it is time to, this sends it."""
        state, command = self.state, self._command
        if state.command_sender == command.sender and state.command_sequence in (
            command.sequence,
            0,
        ):
            return True
        if now - self._sent_at >= _RESEND_SECONDS:
            self._publisher.publish(command)
            self._sent_at = now
        return False

    def done(self, now: float) -> bool:
        """Whether the fingers have finished their `move`."""
        if self._done_after == math.inf:
            if not self.acknowledged(now):
                return False
            self._done_after = now + _START_SECONDS
        if self.state.moving == EndEffectorState.STATE_TRUE:
            self._done_after = now
            return False
        return now >= self._done_after


def fingers_closed(listener: BaxterListener, arm: int, were_closed: bool) -> bool:
    """By the fingers alone, since a cuff's buttons or a teleoperator may be what works them."""
    threshold = FINGER_TRAVEL * (0.5 + DEAD_BAND if were_closed else 0.5 - DEAD_BAND)
    gripping = listener.latest(topics.GRIPPER[arm]).gripping == EndEffectorState.STATE_TRUE
    return gripping or listener.finger(arm) < threshold


def looks_closed(listener: BaxterListener, arm: int) -> bool:
    """Whether a gripper may hold cloth, whoever closed it: an earlier executor, say."""
    state = listener.latest(topics.GRIPPER[arm])
    return (
        state.command_sender.startswith("foldback_close_")
        or state.gripping == EndEffectorState.STATE_TRUE
        or listener.finger(arm) < FINGER_TRAVEL / 2
    )
