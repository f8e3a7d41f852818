"""Comparing colours, one of which may lie in a shadow."""

import numpy as np
from numba import njit

from foldback_core.types import Array

_DEEPEST = 1.75
"""Light is at most this many times as bright as shade. A shadow of 35% makes it 1.54."""
_TINT = 0.1
"""Shade is lit by the room: it may be off colour by this share of the light that it lacks."""
_SATURATED = 0.97


@njit(cache=True, error_model="numpy", fastmath=True)
def _distances(first: Array, second: Array) -> Array:
    distances = np.empty(len(first), np.float32)
    for i in range(len(first)):
        dark, lit = (
            (first[i, 0], first[i, 1], first[i, 2]),
            (second[i, 0], second[i, 1], second[i, 2]),
        )
        if dark[0] + dark[1] + dark[2] > lit[0] + lit[1] + lit[2]:
            dark, lit = lit, dark
        product, square, least = 0.0, 1e-9, 1.0
        for channel in range(3):
            if lit[channel] < _SATURATED:
                product, square = (
                    product + dark[channel] * lit[channel],
                    square + dark[channel] ** 2,
                )
            else:
                least = max(least, lit[channel] / (dark[channel] + 1e-9))
        gain = min(max(product / square, least), _DEEPEST)
        off, lost = 0.0, 0.0
        for channel in range(3):
            off += (min(gain * dark[channel], 1.0) - lit[channel]) ** 2
            lost += ((gain - 1) * dark[channel]) ** 2
        distances[i] = max(np.sqrt(off) - _TINT * np.sqrt(lost), 0.0) / gain
    return distances


def unlike_in_any_light(first: Array, second: Array) -> Array:
    """The distance between (..., 3) RGB colours 0..1 that no shadow on either explains."""
    pair = np.array(np.broadcast_arrays(first, second), np.float32)
    return _distances(*pair.reshape(2, -1, 3)).reshape(pair.shape[1:-1])
