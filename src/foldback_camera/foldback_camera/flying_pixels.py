"""Dropping the pixels that a depth camera invents between a near surface and a far one."""

from dataclasses import replace

import numpy as np
from numba import njit

from foldback_core.types import Array, Cloud

_GAP = 0.02
"""A flying pixel is at least this far from the pixels on both sides of it, at a range of 1 m."""


@njit(cache=True, inline="always")
def _is_between(before: float, here: float, after: float, gap: np.floating) -> bool:
    return (min(before, after) < here - gap) & (here + gap < max(before, after))


@njit(cache=True)
def _drop(points: Array, eye: Array) -> None:
    height, width, _ = points.shape
    ranges, xyz = np.empty(height * width, np.float32), points.ravel()
    for i in range(len(ranges)):
        x, y, z = xyz[3 * i] - eye[0], xyz[3 * i + 1] - eye[1], xyz[3 * i + 2] - eye[2]
        ranges[i] = np.sqrt(x * x + y * y + z * z)
    for i in range(width, len(ranges) - width):
        here = ranges[i]
        gap = np.float32(_GAP) * max(here, np.float32(1))
        across = _is_between(ranges[i - 1], here, ranges[i + 1], gap)
        if across | _is_between(ranges[i - width], here, ranges[i + width], gap):
            xyz[3 * i : 3 * i + 3] = np.nan


def without_flying_pixels(cloud: Cloud, eye: Array | None = None) -> Cloud:
    """A copy in which they are invalid. A cloud that is not organised is returned as it is.

    `eye` is the camera's place in the cloud's frame, if that is not the origin.
    """
    if cloud.points.ndim != 3:
        return cloud
    with np.errstate(over="ignore"):
        points = cloud.points.astype(np.float32, order="C")
    _drop(points, np.zeros(3, np.float32) if eye is None else eye.astype(np.float32))
    return replace(cloud, points=points)
