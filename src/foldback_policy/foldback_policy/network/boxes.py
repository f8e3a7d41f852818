"""Boxes around a garment's points, seen from above, and its silhouette within them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldback_core.types import Array

CELLS = 12
_TRIM = 0.002
"""The share of points ignored at each side of a box, so that a stray one cannot widen it."""
_LEAST_SIDE = 0.01
_FULL_CELL = 0.75
"""A cell with this share of the median cell's points is wholly cloth."""
_ASYMMETRY_WEIGHT = 1.2
_ROUGH_YAWS, _FINE_TURNS = np.arange(-45, 45, 4), np.arange(-4, 4, 0.25)
"""In degrees."""


def axes(yaw: float) -> Array:
    """(2, 2) with the turned x and y axes as rows."""
    return np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])


def mismatch(first: Array, second: Array) -> Array:
    """One less the IoU of (..., CELLS, CELLS) silhouettes."""
    both, either = (f(first, second).sum(axis=(-2, -1)) for f in (np.minimum, np.maximum))
    return 1 - both / either


@dataclass(frozen=True, eq=False)
class OrientedBox:
    """The box at `yaw` around (N, 2) evenly spread points."""

    points: Array
    yaw: float

    @cached_property
    def _turned(self) -> Array:
        return axes(self.yaw) @ self.points.T

    @cached_property
    def _bounds(self) -> Array:
        return np.quantile(self._turned, [_TRIM, 1 - _TRIM], axis=1)

    @property
    def centre(self) -> Array:
        return self._bounds.mean(axis=0) @ axes(self.yaw)

    @property
    def size(self) -> Array:
        return np.maximum(self._bounds[1] - self._bounds[0], _LEAST_SIDE)

    @cached_property
    def silhouette(self) -> Array:
        """(CELLS, CELLS): how much of each cell is cloth, from 0 to 1."""
        cells = ((self._turned.T - self._bounds[0]) / self.size * CELLS).astype(int)
        x, y = cells.clip(0, CELLS - 1).T
        counts = np.bincount(x * CELLS + y, minlength=CELLS**2).reshape(CELLS, CELLS)
        return np.minimum(counts / (_FULL_CELL * np.median(counts[counts > 0])), 1)

    @property
    def asymmetry(self) -> float:
        """About whichever of its axes the garment is more nearly symmetric."""
        return min(float(mismatch(self.silhouette, np.flip(self.silhouette, a))) for a in (0, 1))


def upright_box(points: Array) -> OrientedBox:
    """The least box that is nearly square to the garment's symmetry, within 45 degrees of `base`.

    By area alone, a shirt's box might as well lie along the line from its cuff to its hem.
    """
    boxes = (OrientedBox(points, yaw) for yaw in np.radians(_ROUGH_YAWS))
    rough = min(boxes, key=lambda box: box.size.prod() * (1 + _ASYMMETRY_WEIGHT * box.asymmetry))
    yaws = (rough.yaw + np.radians(_FINE_TURNS + 45)) % (np.pi / 2) - np.pi / 4
    return min((OrientedBox(points, float(yaw)) for yaw in yaws), key=lambda box: box.size.prod())
