"""The arms' motion, gathered from the messages of a cell's robot in a bag."""

import math
from array import array
from collections.abc import Callable
from typing import Any

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import bad_input
from foldback_core.robot.kinematics import hands_in
from foldback_core.types import ARM_NAMES, ARMS, Array
from foldback_tools.data.exchange.bags.timing import sending_times
from foldback_tools.data.exchange.grippers import closed_at
from foldback_tools.data.recordings import check_times

GRIPPER_TOPICS = tuple(f"/robot/end_effector/{side}_gripper/state" for side in ARM_NAMES)
"""Baxter's, whose `position` is a percentage."""
_POSITION = "position"
_TICK = 0.02  # s between the poses of a trajectory
_NOTED_SILENCE = 0.5  # s without an angle, beyond which a straight line may cut a motion short

_Source = tuple[str, str]
"""A topic, and the name of a value on it."""


class ArmHistory:
    """Joints are merged by name, since the fingers, and perhaps each arm, come apart."""

    def __init__(self, cell: Cell) -> None:
        self._cell, robot = cell, cell.model.settings
        self._joints = [(a.joint_states_topic, n) for a in robot.arms for n in a.driver_joints]
        self._grippers: list[dict[_Source, Callable[[Any], Any]]] = [
            {(arm.joint_states_topic, arm.prefix + arm.gripper_joint): robot.gripper.opening}
            for arm in robot.arms
        ]
        if not cell.controlled:
            for sources, topic in zip(self._grippers, GRIPPER_TOPICS, strict=True):
                sources[topic, _POSITION] = lambda percent: percent / 100
        left, right = self._grippers
        self._series = {source: array("d") for source in (*self._joints, *left, *right)}
        self.topics = tuple(dict.fromkeys(topic for topic, _ in self._series))

    def add(self, topic: str, arrival: float, stamp: float, message: Any) -> None:
        """Both times are seconds from the recording's start, each on its own clock."""
        if topic in GRIPPER_TOPICS:
            values = zip([_POSITION], [message.position], strict=True)
        else:
            values = zip(message.name, message.position.tolist(), strict=False)
        for name, value in values:
            if (topic, name) in self._series and math.isfinite(value):
                self._series[topic, name].extend((arrival, stamp, value))

    def trajectory(self, note: Callable[[str], None]) -> tuple[Array, Array, Array]:
        """(N,) seconds, (N, 2, J) joints and (N, 2, 8) hands, while every joint was reported."""
        angles = [self._of(source) for source in self._joints]
        self._require_angles([len(times) for times, _ in angles])
        grippers = [self._closed(arm) for arm in ARMS]
        start, stop = min(t[0] for t, _ in angles), max(t[-1] for t, _ in angles)
        names = (*(name for _, name in self._joints), *(f"the {s} gripper" for s in ARM_NAMES))
        for name, (times, _) in zip(names, (*angles, *grippers), strict=True):
            check_times(
                np.concatenate([[start], times.clip(start, stop), [stop]]), f"news of {name}"
            )
        if (silence := max(np.diff(times).max() for times, _ in angles)) > _NOTED_SILENCE:
            note(f"has no angles for {silence:.1f} s, which a straight line fills")
        changes = [times[1:][np.diff(closed)] for times, closed in grippers]
        ticks = np.unique(np.concatenate([np.arange(start, stop, _TICK), *changes, [stop]]))
        joints = np.column_stack([np.interp(ticks, t, np.unwrap(each)) for t, each in angles])
        joints = joints.reshape(len(ticks), len(ARMS), -1)
        closed = np.column_stack(
            [c[(t.searchsorted(ticks, "right") - 1).clip(0)] for t, c in grippers]
        )
        hands = [hands_in(self._cell, *row) for row in zip(joints, closed, strict=True)]
        return ticks, joints, np.array(hands)

    def _require_angles(self, counts: list[int]) -> None:
        if missing := [each for each, n in zip(self._joints, counts, strict=True) if n < 2]:
            which, hint = ", ".join(name for _, name in missing), ""
            if len(missing) == len(self._joints):
                which = f"the arms of {self._cell.model.name}"
                hint = "; for another robot, give its cell file with --cell"
            raise bad_input(f"it has no angles for {which} on {missing[0][0]}{hint}")

    def _of(self, source: _Source) -> tuple[Array, Array]:
        arrivals, stamps, values = np.reshape(self._series[source], (-1, 3)).T
        times = sending_times(arrivals, stamps)
        order = times.argsort(kind="stable")
        return times[order], values[order]

    def _closed(self, arm: int) -> tuple[Array, Array]:
        """By the first source that is ever open, since Baxter may leave one at 0."""
        for source, opening in self._grippers[arm].items():
            times, values = self._of(source)
            if not (closed := closed_at(opening(values))).all():
                return times, closed
        sources = " or ".join(f"{name} on {topic}" for topic, name in self._grippers[arm])
        raise bad_input(f"the {ARM_NAMES[arm]} gripper is never seen open, by {sources}")
