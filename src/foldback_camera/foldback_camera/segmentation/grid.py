"""The table's plane in square cells, onto which the camera's rays are projected."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from foldback_core.settings import Box
from foldback_core.types import Array, Points

STRIDE = 32
"""The network halves its image five times, so the grid's sides are multiples of this."""
_PITCH = 0.006
_MOST_CELLS = 480
"""Along a side. A crop that is larger gets larger cells."""
_MARGIN = 0.12
"""Added beyond the crop, where the rays through lifted cloth meet the table, m."""
_LEAST_DROP = 0.01


@njit(cache=True, error_model="numpy", fastmath={"contract", "arcp"})
def _project(
    xyz: Array, eye: Array, table: Array, origin: Array, scale: np.float32
) -> tuple[Array, Array]:
    count = len(xyz) // 3
    places, heights = np.empty(2 * count, np.float32), np.empty(count, np.float32)
    (a, b, c), (x0, y0, z0), (row0, column0) = table, eye, origin
    eye_height = z0 - (a * x0 + b * y0 + c)
    for i in range(count):
        x, y = xyz[3 * i], xyz[3 * i + 1]
        heights[i] = height = xyz[3 * i + 2] - (a * x + b * y + c)
        reach = eye_height / max(eye_height - height, np.float32(_LEAST_DROP))
        places[2 * i] = (x0 + (x - x0) * reach - row0) * scale
        places[2 * i + 1] = (y0 + (y - y0) * reach - column0) * scale
    return places.reshape(count, 2), heights


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows run along x, and columns along y."""

    origin: Array
    """(2,) the x and y of the first cell's corner."""
    pitch: float
    shape: tuple[int, int]
    table: Array
    """(3,) the plane: z = table @ (x, y, 1)."""
    eye: Array
    """(3,) where the rays start."""

    @classmethod
    def over(cls, crop: Box, table: Array, eye: Array) -> "Grid":
        low, high = np.array(crop.low[:2]), np.array(crop.high[:2])
        pitch = max(_PITCH, float((high - low).max()) / _MOST_CELLS)
        cells = STRIDE * np.ceil((high - low + _MARGIN) / pitch / STRIDE).astype(int)
        # The spare cells go to the side that is away from the camera.
        before = np.clip((eye[:2] - low) / (high - low), 0, 1)
        origin = low - before * (cells * pitch - (high - low))
        return cls(origin, pitch, (int(cells[0]), int(cells[1])), table, eye)

    def project(self, points: Points) -> tuple[Array, Array]:
        """(N, 2) the row and column where each point's ray meets the plane; (N,) its height."""
        eye, table, origin = (
            each.astype(np.float32) for each in (self.eye, self.table, self.origin)
        )
        return _project(points.ravel(), eye, table, origin, np.float32(1 / self.pitch))

    def points_in(self, cells: Array, heights: Array | float = 0.0) -> Points:
        """At those heights, on the rays through the middles of the cells with these indices."""
        xy = self.origin + (np.column_stack(np.divmod(cells, self.shape[1])) + 0.5) * self.pitch
        hits = np.column_stack([xy, xy @ self.table[:2] + self.table[2]])
        shares = np.asarray(heights) / (self.eye[2] - self.table @ (*self.eye[:2], 1))
        return (hits + shares[..., None] * (self.eye - hits)).astype(np.float32)

    def cells_across(self, length: float) -> int:
        """At least one."""
        return max(1, round(length / self.pitch))

    def cells_covering(self, area: float) -> float:
        return area / self.pitch**2
