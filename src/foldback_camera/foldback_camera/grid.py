"""Points binned into square cells, as seen from above."""

from typing import NamedTuple

import numpy as np
from numba import njit

from foldback_core.types import Array, Points


@njit(cache=True, fastmath=True)
def _bounds(points: Points) -> Array:
    xyz = points.ravel()
    x0, y0 = x1, y1 = xyz[0], xyz[1]
    for i in range(len(points)):
        x0, x1 = np.fmin(x0, xyz[3 * i]), np.fmax(x1, xyz[3 * i])
        y0, y1 = np.fmin(y0, xyz[3 * i + 1]), np.fmax(y1, xyz[3 * i + 1])
    return np.array([[x0, y0], [x1, y1]])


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

    @classmethod
    def over(cls, points: Points, least_pitch: float, spacings: float, border: int = 0) -> "Grid":
        """Cells are `spacings` times the finite points' mean spacing across, or `least_pitch`."""
        low, high = _bounds(points)
        pitch = max(least_pitch, spacings * float(np.sqrt((high - low).prod() / len(points))))
        rows, columns = (((high - low) / pitch).astype(int) + 1 + 2 * border).tolist()
        cells = _cells(points, low, low.dtype.type(pitch), columns, border)
        return cls(cells, (rows, columns), pitch)
