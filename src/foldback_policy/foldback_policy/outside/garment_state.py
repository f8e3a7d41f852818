"""The garment as a short vector, for policies that take neither a cloud nor an image."""

import numpy as np

from foldback_core.types import Array, Points

ENVIRONMENT_STATE_KEY = "observation.environment_state"
"""LeRobot's name for such a vector."""
_DIRECTIONS = 16
_SHARE = 0.01
"""Of the garment's points: so many of the farthest are averaged, against noise."""


def garment_state(garment: Points) -> Array:
    """(48,) the x, y and z of the cloth that lies farthest in each of 16 directions, from +x.

    The directions go anticlockwise. It is all zeros if there are no points.
    """
    if not len(garment):
        return np.zeros(3 * _DIRECTIONS, np.float32)
    angles = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    reaches = np.column_stack([np.cos(angles), np.sin(angles)]) @ garment[:, :2].T
    count = max(1, round(_SHARE * len(garment)))
    farthest = np.argpartition(-reaches, count - 1)[:, :count]
    return garment[farthest].mean(axis=1).ravel().astype(np.float32)
