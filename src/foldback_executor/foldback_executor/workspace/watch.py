"""Stops the arms when something comes into the workspace, or the camera cannot tell."""

import math
from collections.abc import Sequence
from typing import Protocol

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.arms import Arms
from foldback_core.types import Cloud, place_among
from foldback_executor.settings import MotionSettings
from foldback_executor.workspace.intrusion import IntrusionDetector

_BLIND_FRAMES = 2
"""One blind frame halts the arms, and so many in a row stop them."""
_DOUBT_SECONDS = 1.0
"""After one suspect frame the arms stand for this long, and a second in that time stops them."""
_LEAST_SIGHT = 0.2
"""A frame with less than this share of the first one's points is blind."""


class Frames(Protocol):
    """Where the watch's frames come from."""

    def offered(self) -> bool:
        """Whether the camera sends any at all. One that plays a recording does not."""

    def take(self) -> Sequence[Cloud]:
        """The last few `watch_frame`s that have arrived since the last call, oldest first."""

    def waiting_time(self) -> float:
        """The time on the clock by which a wait for them is limited."""


def _stop(cause: str) -> FoldBackError:
    return FoldBackError(ErrorCode.WORKSPACE_ENTERED, cause)


class Watch:
    def __init__(
        self,
        frames: Frames,
        detector: IntrusionDetector,
        arms: Arms,
        settings: MotionSettings,
        since: float,
    ) -> None:
        """The arms have stood still `since` that time, and earlier frames are not read."""
        self._frames, self.detector, self._arms, self._settings = frames, detector, arms, settings
        self._seen_at = since
        self._late_since: float | None = None
        self._doubted_until = -math.inf
        self._first_count = self._blind_frames = 0

    def require_clear(self) -> None:
        """Read the frames that have come. Call it once a tick."""
        self.detector.note_pose(self._arms.now(), self._arms.joints())
        for frame in self._frames.take():
            if frame.stamp > self._seen_at:
                self._read(frame)
                self._seen_at = frame.stamp

    def awaits_frame(self) -> bool:
        """Whether the last frame is old, or gave cause for doubt. Raises after too long a wait."""
        if self._arms.now() - self._seen_at <= self._settings.frame_age:
            self._late_since = None
            return self._seen_at < self._doubted_until or bool(self._blind_frames)
        now, limit = self._frames.waiting_time(), self._settings.blind_after
        self._late_since = now if self._late_since is None else self._late_since
        if now > self._late_since + limit:
            raise _stop(
                f"the camera is blind: for {limit:g} s no frame has been newer than frame_age, "
                f"{self._settings.frame_age:g} s; check its driver and its cable, and resume"
            )
        return True

    def _read(self, frame: Cloud) -> None:
        self._first_count = self._first_count or len(frame.points)
        if len(frame.points) <= _LEAST_SIGHT * self._first_count:
            self._blind_frames += 1
            if self._blind_frames >= _BLIND_FRAMES:
                raise _stop(
                    f"the camera is blind: it sees {len(frame.points)} points of the workspace, "
                    f"and at first saw {self._first_count}; clear its view, and resume"
                )
            return
        points, self._blind_frames = self.detector.intruding(frame), 0
        if not len(points):
            return
        if frame.stamp < self._doubted_until or self.detector.could_hide(points, frame.stamp):
            x, y = place_among(points)
            raise _stop(
                f"something has come into the workspace at ({x:.2f}, {y:.2f}) m; "
                "resume once it is clear"
            )
        self._doubted_until = frame.stamp + _DOUBT_SECONDS
