"""Taking the slow waves of stereo depth out of a cloud, by the table that should be flat."""

import numpy as np
from numba import njit

from foldback_camera.segmentation.top_view import TopView
from foldback_core.types import Array, Points

_NEAREST_BELOW = 0.1
"""A point must be this far below the camera for its ray to meet the table nearby, m."""


@njit(cache=True, error_model="numpy", fastmath=True)
def _slid(points: Points, eye: Array, table_z: np.float32, waves: Array, corner: Array) -> Points:
    """`corner` holds the x and y at which `waves` begins, and its cells to the metre."""
    moved, (x0, y0, z0), (left, near, scale) = points.copy(), eye, corner
    for i in range(len(points)):
        x, y, drop = points[i, 0] - x0, points[i, 1] - y0, z0 - points[i, 2]
        if drop > _NEAREST_BELOW:
            per_drop = np.float32(1) / drop
            reach = (z0 - table_z) * per_drop
            row = min(max(int((x0 + x * reach - left) * scale), 0), waves.shape[0] - 1)
            column = min(max(int((y0 + y * reach - near) * scale), 0), waves.shape[1] - 1)
            wave = waves[row, column]
            moved[i, 0] += x * wave * per_drop
            moved[i, 1] += y * wave * per_drop
            moved[i, 2] -= wave
    return moved


def levelled(
    points: Points, view: TopView, waves: Array, table: Array, eye: Array | None
) -> Points:
    """The points of `view`, less the (H, W) `waves` that the table shows over its plane.

    Each slides along its ray from the camera at `eye`, or straight down if that is not known.
    """
    if eye is None:
        moved = points.copy()
        moved[:, 2] -= waves.take(view.grid.cells)
        return moved
    middle = view.position(np.divide(waves.shape, 2))
    corner = np.array([*view.origin, 1 / view.pitch], np.float32)
    table_z = np.float32(table @ (*middle, 1))
    return _slid(points, eye.astype(np.float32), table_z, waves.astype(np.float32), corner)
