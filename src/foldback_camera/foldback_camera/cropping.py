"""Taking a cloud to `base`, and keeping part of it.

Kernels read points as one flat `xyz`, whose fixed stride lets the compiler vectorise them.
"""

from dataclasses import replace

import numpy as np
from numba import njit

from foldback_core.cell import Cell
from foldback_core.robot.camera_frames import camera_in_base
from foldback_core.settings import Box
from foldback_core.types import Array, Cloud


@njit(cache=True, fastmath={"contract"}, inline="always")
def _moved(point: tuple[float, float, float], row: Array) -> float:
    return point[1] * row[1] + point[0] * row[0] + point[2] * row[2] + row[3]


@njit(cache=True, fastmath={"contract"})
def _inside(xyz: Array, transform: Array, box: Array) -> Array:
    inside = np.empty(len(xyz) // 3, np.bool_)
    for i in range(len(inside)):
        point, within = (xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]), True
        for axis in range(3):
            value = _moved(point, transform[axis])
            within &= (value >= box[0, axis]) & (value <= box[1, axis])
        inside[i] = within
    return inside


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


@njit(cache=True)
def _closed_up(values: Array, drop: Array) -> Array:
    """`values[~drop]` of an (N, 3) array, in its own memory."""
    flat, count = values.ravel(), np.uint64(0)
    for i in range(np.uint64(len(drop))):
        row = flat[3 * i], flat[3 * i + 1], flat[3 * i + 2]
        flat[count], flat[count + np.uint64(1)], flat[count + np.uint64(2)] = row
        count += np.uint64(0 if drop[i] else 3)
    return values[: count // np.uint64(3)]


def without(cropped: Cloud, drop: Array) -> Cloud:
    """A `crop` less the masked points. It overwrites `cropped`, since new memory is slow to get."""
    colors = None if cropped.colors is None else _closed_up(cropped.colors, drop)
    return replace(cropped, points=_closed_up(cropped.points, drop), colors=colors)


def _colors_where(cloud: Cloud, keep: Array) -> Array | None:
    if cloud.colors is None:
        return None
    return rows_where(np.ascontiguousarray(cloud.colors).reshape(len(keep), 3), keep)


def _transform(cloud: Cloud, cell: Cell) -> Array:
    return camera_in_base(cell.camera, cloud.frame).astype(np.float32)


def to_base(cloud: Cloud, cell: Cell) -> Cloud:
    """The same cloud in `base`, by the cell's calibration."""
    if cloud.frame == "base":
        return cloud
    points = cloud.points.astype(np.float32, order="C")
    _move(points.ravel(), _transform(cloud, cell))
    return replace(cloud, points=points, frame="base")


def crop(cloud: Cloud, cell: Cell, box: Box) -> Cloud:
    """The points in `box`, in `base`. Most of a frame is not, and is never copied."""
    with np.errstate(over="ignore"):
        points = np.ascontiguousarray(cloud.points, np.float32).reshape(-1, 3)
    transform = _transform(cloud, cell)
    inside = _inside(points.ravel(), transform, np.array([box.low, box.high], np.float32))
    kept = rows_where(points, inside)
    _move(kept.ravel(), transform)
    return Cloud(kept, _colors_where(cloud, inside), "base", cloud.stamp)
