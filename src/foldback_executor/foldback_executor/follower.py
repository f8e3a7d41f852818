"""Sends commands tick by tick, and watches that the arms follow them."""

from collections.abc import Callable, Mapping

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.arms import TICK_SECONDS, Arms
from foldback_core.robot.kinematics import path_frames
from foldback_core.types import ARM_NAMES, Array, Joints
from foldback_executor.settings import MotionSettings
from foldback_executor.stream import rest_of
from foldback_executor.workspace.surroundings import Surroundings

_REST_TICKS = 8
_REST_ANGLE = 0.003  # rad
_LAG_TICKS = 50
"""The most by which an arm trails its commands."""
_PAUSE_SECONDS = 0.3
"""The shortest pause, in which the arms come to rest."""
_LONGEST_PAUSE_SECONDS = 90.0
"""A client gives a silent node up sooner."""
_LONGEST_UNWATCHED_SECONDS = 1.0
"""Someone may take a longer pause for a stop, and only the watch could tell that nobody has."""
_SAME_ANGLE = 0.002  # rad


class Follower:
    """Every wait keeps the stream going and looks for a reason to stop, once a tick.

    While `silent_node` names one, the arms stand still. So they stop as soon as a node may have
    died, and one that was only busy costs a pause and not the fold. So it is with a camera whose
    frames are late. They go on only while the watch's newest frame shows nobody.
    """

    def __init__(
        self,
        arms: Arms,
        cell: Cell,
        settings: MotionSettings,
        surroundings: Surroundings | None = None,
        silent_node: Callable[[], str] = lambda: "",
    ) -> None:
        self._arms, self._cell, self._settings = arms, cell, settings
        self._surroundings = surroundings or Surroundings(arms, cell, settings, None)
        self._silent_peer = silent_node

    def prepare(self, lead_in: float) -> None:
        """Before a motion: stream the pose that the arms are in for `lead_in` seconds."""
        target = self._arms.joints()
        for _ in range(round(lead_in / TICK_SECONDS)):
            self._send(target)

    def play(self, stream: Array) -> None:
        """Follow (M, 2, J) commands, a tick apart, and wait for arrival."""
        self._await_nodes(stream[0])
        while (rows := self._follow(stream)) is not None:
            self.halt()
            self._await_nodes(self._arms.joints(), _PAUSE_SECONDS)
            stream = self._resumed(stream, rows)
        self._settle(stream[-1])

    def grip(self, changes: Mapping[int, bool], target: Joints) -> None:
        """Close or open each arm's gripper, holding `target` until the fingers have finished."""
        self._await_nodes(target)
        self._require_ready()
        for arm, closed in changes.items():
            self._arms.grip(arm, closed)
        deadline = self._arms.now() + self._settings.grip_timeout
        while busy := [arm for arm in changes if not self._arms.fingers_done(arm)]:
            if self._arms.now() > deadline:
                raise FoldBackError(
                    ErrorCode.GRIPPER_FAULT,
                    f"the {ARM_NAMES[busy[0]]} gripper did not "
                    f"{'close' if changes[busy[0]] else 'open'} within "
                    f"{self._settings.grip_timeout} s",
                )
            self._send(target)

    def halt(self) -> None:
        """Have the arms hold the pose that they are in."""
        self._arms.command(self._arms.joints())

    def _silent_node(self) -> str:
        return self._silent_peer() or ("camera" if self._surroundings.awaits_frame() else "")

    def _require_ready(self) -> None:
        self._arms.require_ready()
        self._surroundings.require_undisturbed()

    def _follow(self, stream: Array) -> slice | None:
        """If a node falls silent before the end, returns the rows among which the arms are.

        A late tick delays; it never skips.
        """
        for row, target in enumerate(stream):
            if self._silent_node():
                return slice(max(row - _LAG_TICKS, 0), row + 1)
            self._send(target)
        return None

    def _await_nodes(self, target: Joints, least_seconds: float = 0.0) -> None:
        """Hold `target` until every node is heard."""
        began = self._arms.now()
        most = _LONGEST_PAUSE_SECONDS if self._surroundings.watched else _LONGEST_UNWATCHED_SECONDS
        while (name := self._silent_node()) or self._arms.now() < began + least_seconds:
            if name and self._arms.now() > began + most:
                raise FoldBackError(ErrorCode.NODE_DEAD, f"the {name} node has no heartbeat")
            self._send(target)

    def _resumed(self, stream: Array, rows: slice) -> Array:
        """From the first of `rows` that the arms are at: the path may pass that place again."""
        errors = self._errors(stream[rows])
        away = errors.max(axis=(1, 2))
        nearest = int(np.argmax(away <= away.min() + _SAME_ANGLE))
        self._require_near(errors[nearest])
        ahead = stream[rows.start + nearest :]
        robot = self._cell.model
        measured = robot.nearest(self._arms.joints(), ahead[0])
        return rest_of(ahead, measured, robot, self._settings.acceleration_limit)

    def _send(self, target: Joints) -> None:
        self._require_ready()
        self._require_near(self._errors(target))
        self._arms.command(self._cell.model.nearest(target, self._arms.joints()))
        self._arms.tick()

    def _errors(self, targets: Array) -> Array:
        """How far each joint is from (..., 2, J) targets, the short way round."""
        return np.abs(self._cell.model.nearest(self._arms.joints(), targets) - targets)

    def _require_near(self, errors: Array) -> None:
        if not errors.max() <= self._settings.tracking_limit:
            raise FoldBackError(
                ErrorCode.TRACKING_ERROR,
                f"{np.ravel(self._cell.model.joint_names)[errors.argmax()]} is "
                f"{errors.max():.2f} rad from its command "
                f"(the limit is {self._settings.tracking_limit})",
            )

    def _settle(self, target: Joints) -> None:
        deadline = self._arms.now() + self._settings.settle_timeout
        while True:
            before = self._arms.joints()
            for _ in range(_REST_TICKS):
                self._send(target)
            still = self._errors(before).max() < _REST_ANGLE
            away = self._distances(target)
            if still and away.max() <= self._settings.arrival_distance:
                return
            if self._arms.now() > deadline:
                raise FoldBackError(
                    ErrorCode.TRACKING_ERROR,
                    f"the arms did not settle within {self._settings.settle_timeout} s: the "
                    f"{ARM_NAMES[away.argmax()]} hand is {away.max():.3f} m from its target",
                )

    def _distances(self, target: Joints) -> Array:
        """(2,) from each fingertip to its target. The table stops one that is pressed into it."""
        both, cell = np.stack([target, self._arms.joints()]), self._cell
        tips = path_frames(both, cell.fingertip_offset, cell.model)[:, :, -1, :3, 3]
        tips[..., 2] = np.maximum(tips[..., 2], self._cell.floor_z)
        return np.linalg.norm(tips[0] - tips[1], axis=1)
