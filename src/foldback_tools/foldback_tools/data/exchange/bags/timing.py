"""When each message of a bag was sent, on the recorder's clock.

Stamps give the spacing, since arrivals bunch after a stall. Arrivals give the offset, since the
sender's clock may be any distance from the recorder's.
"""

from typing import Any

import numpy as np

from foldback_core.types import Array

_CLOCK_STEP = 1.0  # s; stamps that jump by this much more than the arrivals were set anew
_LEAST_STAMPED = 0.5  # the share of stamps that must rise for them to be used
_LEAST_SPACING = 0.9  # of the usual period, between messages that have no stamps


def stamp_of(message: Any, start: int) -> float:
    """Seconds from `start`, in nanoseconds, or 0. Baxter's grippers have only a `timestamp`."""
    stamp = getattr(getattr(message, "header", None), "stamp", getattr(message, "timestamp", None))
    return (stamp.sec * 10**9 + stamp.nanosec - start) / 1e9 if stamp else 0.0


def sending_times(arrivals: Array, stamps: Array, latency: float = 0.0) -> Array:
    """(N,) seconds of one sender's messages, from their (N,) arrivals and stamps.

    Stamps that the quickest message trails by at most `latency` are on the recorder's own clock.
    """
    if len(stamps) < 2:
        return arrivals
    if (np.diff(stamps) > 0).mean() < _LEAST_STAMPED:
        return _spread_out(arrivals)
    delays = arrivals - stamps
    steps = (np.diff(delays) < -_CLOCK_STEP) | (np.diff(stamps) < -_CLOCK_STEP)
    times = stamps.copy()
    for part in np.split(np.arange(len(stamps)), np.flatnonzero(steps) + 1):
        if not 0 <= (offset := delays[part].min()) <= latency:
            times[part] += offset
    return times


def _spread_out(arrivals: Array) -> Array:
    """Move the messages of a bunch back into the stall before it, at their usual rate."""
    regular = np.arange(len(arrivals)) * _LEAST_SPACING * np.median(np.diff(arrivals))
    return np.minimum.accumulate((arrivals - regular)[::-1])[::-1] + regular
