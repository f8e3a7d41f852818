"""A cloud source over messages that arrive by themselves, such as a topic's."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Generic, TypeVar

from foldback_camera.settings import SourceSettings
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Cloud

_Message = TypeVar("_Message")
_POLL_SECONDS = 0.02
_RATE_WINDOW = 20
_SLOWEST_CLOCK = 10
"""A simulated clock may run this many times slower than the wall's before it counts as stopped."""
_FROZEN = "no fresh cloud, and /clock stands still: the simulator is frozen, paused or gone"


class CloudStream(Generic[_Message]):
    """Keeps only the newest message, and decodes it only if it can be fresh enough to use."""

    def __init__(
        self,
        settings: SourceSettings,
        decode: Callable[[_Message], Cloud],
        clock: Callable[[], float],
        decode_thinned: Callable[[_Message], Cloud] | None = None,
    ) -> None:
        self._settings, self._decode, self._clock = settings, decode, clock
        self._decode_thinned = decode_thinned or decode
        self._changed = threading.Condition()
        self._newest: tuple[float, _Message] | None = None
        self._arrivals: deque[float] = deque(maxlen=_RATE_WINDOW)

    def put(self, message: _Message) -> None:
        """Take a message that has just arrived. Safe to call during `grab`."""
        with self._changed:
            self._newest = (self._clock(), message)
            self._arrivals.append(self._newest[0])
            self._changed.notify_all()

    def rate(self) -> float:
        """Messages per second of late; 0 once they have stopped for `cloud_timeout`."""
        with self._changed:
            times = list(self._arrivals)
        if len(times) < 2 or self._clock() - times[-1] > self._settings.cloud_timeout:
            return 0.0
        return (len(times) - 1) / max(times[-1] - times[0], 1e-3)

    def grab(self, after: float) -> Cloud:
        """A cloud captured no earlier than `after`, or `NO_CLOUD` after `cloud_timeout`."""
        return self._grab(after, self._decode)

    def grab_thinned(self, after: float) -> Cloud:
        """Likewise, but it may have only the pixels that the watch keeps."""
        return self._grab(after, self._decode_thinned)

    def _grab(self, after: float, decode: Callable[[_Message], Cloud]) -> Cloud:
        patience = self._settings.latency + self._settings.cloud_timeout
        asked_at = self._clock()
        deadline = max(asked_at, after) + patience  # Our simulated clock may lag the asker's.
        wall_deadline = time.monotonic() + _SLOWEST_CLOCK * patience
        tried, lag = None, None
        while True:
            with self._changed:
                if self._newest is tried:
                    self._changed.wait(_POLL_SECONDS)
                newest = self._newest
            if newest and newest is not tried and newest[0] - self._settings.latency >= after:
                cloud = self._dated(newest[0], decode(newest[1]))
                if cloud.stamp >= after:
                    return cloud
                lag = newest[0] - cloud.stamp - self._settings.latency
            tried = newest
            if self._clock() > deadline or time.monotonic() > wall_deadline:
                frozen = self._newest is not None and self._clock() == asked_at
                raise FoldBackError(ErrorCode.NO_CLOUD, _FROZEN if frozen else self._why_none(lag))

    def _dated(self, arrival: float, cloud: Cloud) -> Cloud:
        # A stamp from a clock that runs ahead must not make an old cloud look new.
        stamp = min(cloud.stamp, arrival) if self._settings.stamps == "header" else arrival
        return replace(cloud, stamp=stamp - self._settings.latency)

    def _why_none(self, lag: float | None) -> str:
        topic, timeout = self._settings.topic, self._settings.cloud_timeout
        if self._newest is None:
            return (
                f"no cloud has arrived on {topic}; check that the camera's driver is running, "
                "and set reliable to false if it publishes best-effort"
            )
        if lag is not None and lag > timeout:
            return (
                f"the clouds on {topic} are stamped {lag:.1f} s before they arrive; synchronise "
                "the clocks, check use_sim_time, or set stamps to arrival for a recording"
            )
        silence = self._clock() - self._newest[0]
        return f"no fresh cloud on {topic} within {timeout:g} s; the last came {silence:.1f} s ago"
