"""When a recorded gripper was closed."""

import numpy as np

from foldback_core.types import Array

_DEAD_BAND = 0.05  # of a gripper's travel, to each side of half way


def closed_at(openings: Array) -> Array:
    """(N,) from (N,) shares of a gripper's travel, where 0 is closed and 1 open.

    Near half way it stays as it was, so that noise makes no key action.
    """
    clear = np.abs(openings - 0.5) > _DEAD_BAND
    latest = np.maximum.accumulate(np.where(clear, np.arange(len(clear)), 0))
    return openings[latest] < 0.5 - _DEAD_BAND
