"""The arms' motion, gathered from Baxter's messages in a bag.

Messages count from when they arrived, since the robot's own clock drifts.
"""

import math
from array import array
from typing import Any

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.robot.baxter import ARM_JOINTS, FINGER_JOINTS, FINGER_TRAVEL
from foldback_core.robot.kinematics import hands_at
from foldback_core.types import ARM_NAMES, ARMS, Array
from foldback_tools.data.recordings import check_times

JOINTS_TOPIC = "/robot/joint_states"
GRIPPER_TOPICS = tuple(f"/robot/end_effector/{side}_gripper/state" for side in ARM_NAMES)
_CLOSED, _OPEN = 0.45, 0.55
"""Between these shares of its travel a gripper is as it was, so that noise makes no chatter."""
_TICK = 0.02


class ArmHistory:
    """Joints are merged by name, since the fingers, and perhaps each arm, come apart."""

    def __init__(self) -> None:
        names = (*ARM_JOINTS, *FINGER_JOINTS, *GRIPPER_TOPICS)
        self._series = {name: array("d") for name in names}

    def add(self, topic: str, seconds: float, message: Any) -> None:
        if topic == JOINTS_TOPIC:
            values = zip(message.name, message.position.tolist(), strict=False)
        else:
            values = zip([topic], [message.position], strict=True)
        for name, value in values:
            if name in self._series and math.isfinite(value):
                self._series[name].extend((seconds, value))

    def trajectory(self, fingertip_offset: float) -> tuple[Array, Array, Array]:
        """(N,) seconds, (N, 2, 7) joints and (N, 2, 8) hands, while every joint was reported."""
        if missing := [name for name in ARM_JOINTS if len(self._series[name]) < 4]:
            which = "Baxter's arms" if len(missing) == len(ARM_JOINTS) else ", ".join(missing)
            raise bad_input(f"it has no angles for {which} on {JOINTS_TOPIC}")
        angles = [self._of(name) for name in ARM_JOINTS]
        grippers = [self._closed(arm) for arm in ARMS]
        start, stop = min(t[0] for t, _ in angles), max(t[-1] for t, _ in angles)
        names = (*ARM_JOINTS, *(f"the {side} gripper" for side in ARM_NAMES))
        for name, (times, _) in zip(names, (*angles, *grippers), strict=True):
            check_times(
                np.concatenate([[start], times.clip(start, stop), [stop]]), f"news of {name}"
            )
        changes = [times[1:][np.diff(closed)] for times, closed in grippers]
        ticks = np.unique(np.concatenate([np.arange(start, stop, _TICK), *changes, [stop]]))
        joints = np.column_stack([np.interp(ticks, *series) for series in angles]).reshape(-1, 2, 7)
        closed = np.column_stack(
            [c[(t.searchsorted(ticks, "right") - 1).clip(0)] for t, c in grippers]
        )
        hands = [hands_at(*row, fingertip_offset) for row in zip(joints, closed, strict=True)]
        return ticks, joints, np.array(hands)

    def _of(self, name: str) -> tuple[Array, Array]:
        times, values = np.reshape(self._series[name], (-1, 2)).T
        return times, values

    def _closed(self, arm: int) -> tuple[Array, Array]:
        """By the finger's joint, or else by the gripper's `position`, which may be left at 0."""
        for name, travel in ((FINGER_JOINTS[arm], FINGER_TRAVEL), (GRIPPER_TOPICS[arm], 100.0)):
            times, values = self._of(name)
            if (values > _OPEN * travel).any():
                clear = (values < _CLOSED * travel) | (values > _OPEN * travel)
                latest = np.maximum.accumulate(np.where(clear, np.arange(len(clear)), 0))
                return times, values[latest] < _CLOSED * travel
        raise bad_input(
            f"the {ARM_NAMES[arm]} gripper is never seen open, neither by {FINGER_JOINTS[arm]} on "
            f"{JOINTS_TOPIC} nor by the position on {GRIPPER_TOPICS[arm]}"
        )
