"""Points binned into square cells, as seen from above."""

from typing import NamedTuple

import numpy as np
from numba import njit

from foldback_core.types import Array, Points

_LANES = 96
"""So many coordinates, a whole number of points, are compared side by side."""


@njit(cache=True, fastmath={"nnan", "nsz"})
def bounds(points: Points) -> Array:
    """(2, 3) the least and greatest coordinates of finite points."""
    xyz = points.ravel()
    low, high = np.full(_LANES, np.inf, xyz.dtype), np.full(_LANES, -np.inf, xyz.dtype)
    for first in range(0, len(xyz), _LANES):
        part = xyz[first : first + _LANES]
        for lane in range(len(part)):
            low[lane], high[lane] = min(low[lane], part[lane]), max(high[lane], part[lane])
    box = np.empty((2, 3), xyz.dtype)
    for axis in range(3):
        box[0, axis], box[1, axis] = low[axis::3].min(), high[axis::3].max()
    return box


@njit(cache=True, error_model="numpy")
def _cells(points: Points, low: Array, pitch: float, columns: int, border: int) -> Array:
    cells, xyz, x0, y0 = np.empty(len(points), np.uint32), points.ravel(), low[0], low[1]
    for i in range(len(points)):
        row, column = np.int32((xyz[3 * i] - x0) / pitch), np.int32((xyz[3 * i + 1] - y0) / pitch)
        cells[i] = (row + border) * columns + column + border
    return cells


class Grid(NamedTuple):
    cells: Array
    """(N,) the flat index of each point's cell."""
    shape: tuple[int, int]
    pitch: float
    low: Array
    """(2,) the points' least x and y."""

    @classmethod
    def over(cls, points: Points, least_pitch: float, spacings: float, border: int = 0) -> "Grid":
        """Cells are `spacings` times the finite points' mean spacing across, or `least_pitch`."""
        low, high = bounds(points)[:, :2]
        pitch = max(least_pitch, spacings * float(np.sqrt((high - low).prod() / len(points))))
        rows, columns = (((high - low) / pitch).astype(int) + 1 + 2 * border).tolist()
        cells = _cells(points, low, low.dtype.type(pitch), columns, border)
        return cls(cells, (rows, columns), pitch, low)
