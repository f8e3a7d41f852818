"""Taking a cloud to `base`, and keeping part of it.

Kernels read points as one flat `xyz`, whose fixed stride lets the compiler vectorise them.
"""

from dataclasses import replace

import numpy as np
from numba import njit

from foldback_core.cell import Cell
from foldback_core.robot.camera_frames import camera_in_base
from foldback_core.types import Array, Cloud


@njit(cache=True, fastmath={"contract"}, inline="always")
def _moved(point: tuple[float, float, float], row: Array) -> float:
    return point[1] * row[1] + point[0] * row[0] + point[2] * row[2] + row[3]


@njit(cache=True, fastmath={"contract"})
def _move(xyz: Array, transform: Array) -> None:
    for i in range(len(xyz) // 3):
        point = xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]
        for axis in range(3):
            xyz[3 * i + axis] = _moved(point, transform[axis])


@njit(cache=True)
def rows_where(values: Array, keep: Array) -> Array:
    """`values[keep]` of an (N, 3) array, several times as fast."""
    kept, count = np.empty((np.count_nonzero(keep), 3), values.dtype), np.uint64(0)
    for i in range(len(keep)):
        if keep[i]:
            row = values[i, 0], values[i, 1], values[i, 2]
            kept[count, 0], kept[count, 1], kept[count, 2] = row
            count += np.uint64(1)
    return kept


def to_base(cloud: Cloud, cell: Cell) -> Cloud:
    """The same cloud in `base`, by the cell's calibration."""
    if cloud.frame == "base":
        return cloud
    with np.errstate(over="ignore"):
        points = cloud.points.astype(np.float32, order="C")
    _move(points.ravel(), camera_in_base(cell.camera, cloud.frame).astype(np.float32))
    return replace(cloud, points=points, frame="base")
