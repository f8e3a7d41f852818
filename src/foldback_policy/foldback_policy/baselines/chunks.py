"""What a chunking policy reads and writes, as numbers of about unit size.

Like ours, it works in the garment's frame, and knows how far the fold has got.
"""

import numpy as np

from foldback_core.types import Array
from foldback_policy.network.frame import CLOSED, DESCRIPTORS, FEATURES

HORIZON = 16
CHANNELS = 2 * FEATURES + 1
"""Both arms' features, then whether the fold is over."""
_RELEASES = 12
STATE = 2 * 2 * FEATURES + DESCRIPTORS + _RELEASES
POSITION_UNITS = np.array([0.2, 0.2, 0.07], np.float32)
_UNITS = np.array([*POSITION_UNITS, 0.5, 0.5, 0.5, 0.5], np.float32)
_MIDDLE = np.array([0, 0, 0.07, 0, 0, 0, 0.5], np.float32)


def _scaled(features: Array) -> Array:
    return ((features - _MIDDLE) / _UNITS).reshape(len(features), -1)


def chunk_at(features: Array, step: int) -> Array:
    """(HORIZON, CHANNELS) from `step` on, of an episode's (T, 2, FEATURES)."""
    steps = step + np.arange(HORIZON)
    over = np.where(steps >= len(features), 1, -1)
    return np.column_stack([_scaled(features.take(steps, axis=0, mode="clip")), over])


def features_of(chunk: Array) -> Array:
    """A chunk's (T, 2, FEATURES), as far as the fold goes on."""
    length = int(np.argmax([*(chunk[:, -1] > 0), True]))
    return chunk[:length, :-1].reshape(length, 2, FEATURES) * _UNITS + _MIDDLE


def state_of(past: Array, descriptors: Array) -> Array:
    """(STATE,) from the features of the hands at the start and of each action since."""
    holding = past[..., CLOSED].max(axis=1) > 0.5
    releases = (holding[:-1] & ~holding[1:]).sum()
    last_two = _scaled(past.take([len(past) - 2, len(past) - 1], axis=0, mode="clip"))
    return np.concatenate([last_two.ravel(), descriptors, np.arange(_RELEASES) < releases])
