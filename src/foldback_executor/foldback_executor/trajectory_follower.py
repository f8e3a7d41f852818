"""Hands each motion to the robot's controllers whole, and watches that the arms follow it."""

from typing import Protocol

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.arms import TICK_SECONDS, Arms
from foldback_core.types import ARM_NAMES, Array, Joints
from foldback_executor.follower import Follower

_HOLD_TICKS = 15
"""A trajectory begins at rest, so that if one controller rejects it, the other has not moved."""
_LAG_SECONDS = 0.1
"""By which the joint states may trail the controllers."""


class TrajectoryArms(Arms, Protocol):
    """Their controllers hold a pose by themselves, so `command` only cancels a trajectory."""

    def relax(self) -> None:
        """Where a controller has finished and its arm has not arrived, hold the measured pose."""

    def misplaced_fingers(self) -> list[int]:
        """The arms whose fingers count as open, but are not as far apart as the cell file says."""

    def follow(self, stream: Array) -> None:
        """Send (M, 2, J) positions, a tick apart, to be followed from now."""

    def start_delay(self) -> float:
        """The most by which a controller can have begun later than `follow`."""

    def followed(self) -> bool:
        """Whether all have succeeded. Raises if one has rejected or abandoned its share."""


class TrajectoryFollower(Follower):
    _arms: TrajectoryArms

    def prepare(self, lead_in: float) -> None:
        """A gripper may start fully open, wider than motions are checked for.

        An action's goal is acknowledged, so no lead-in is needed.
        """
        if arms := self._arms.misplaced_fingers():
            self.grip(dict.fromkeys(arms, False), self._arms.joints())

    def halt(self) -> None:
        self._arms.relax()
        super().halt()

    def _follow(self, stream: Array) -> slice | None:
        """Both arms must keep to one point of the stream, or their clearance is unchecked."""
        arms = self._arms
        self._require_ready()
        # A driver may take an angle literally, so start in the turn that it reports.
        sent = stream + (self._cell.model.nearest(stream[0], arms.joints()) - stream[0])
        arms.follow(np.concatenate([np.repeat(sent[:1], _HOLD_TICKS, axis=0), sent]))
        began, first = arms.now() + _HOLD_TICKS * TICK_SECONDS, 0

        def row_at(seconds: float) -> int:
            return int(np.clip(seconds / TICK_SECONDS, 0, len(stream) - 1))

        while True:
            self._require_ready()
            try:
                paused = bool(self._silent_node())
                if not paused and arms.followed():
                    return None
            except FoldBackError as error:
                # The cancel of a client that lost our heartbeat can overtake its notice.
                if not (paused := error.code == ErrorCode.CANCELED and bool(self._silent_node())):
                    raise
            elapsed = arms.now() - began
            if paused:
                return slice(first, row_at(elapsed) + 1)
            first = row_at(elapsed - arms.start_delay() - _LAG_SECONDS)
            errors = self._errors(stream[first : row_at(elapsed) + 1])
            self._require_near(errors[errors.max(axis=(1, 2)).argmin()])
            if elapsed > len(stream) * TICK_SECONDS + (limit := self._settings.settle_timeout):
                raise self._overdue(stream[-1], limit)
            arms.tick()

    def _overdue(self, target: Joints, limit: float) -> FoldBackError:
        """By default a controller waits for ever on an arm that stopped just short."""
        away, when = self._distances(target), f"{limit:g} s after the trajectory's end"
        if away.max() <= self._settings.arrival_distance:
            return FoldBackError(ErrorCode.TIMEOUT, f"a controller had given no result {when}")
        return FoldBackError(
            ErrorCode.TRACKING_ERROR,
            f"the {ARM_NAMES[away.argmax()]} hand is {away.max():.3f} m from its target {when}",
        )
