"""Many points against a few convex solids: which are behind them, and how near the rest are.

Neighbours in a frame are near in space. So points are taken in blocks, and the box around a block
rules out most solids.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from foldback_core.types import Array, Points

_BLOCK = 64
_SHORTFALL = 0.85
"""A solid's planes give at least this share of the true distance."""
_ZERO: Any = np.float32(0)
_HALF: Any = np.float32(0.5)
_ONE: Any = np.float32(1)
_TINY: Any = np.float32(1e-9)
_FAR: Any = np.float32(1e9)
_Vector = tuple[Any, Any, Any]
_kernel = njit(cache=True, fastmath={"nnan", "nsz", "contract", "reassoc"}, error_model="numpy")
_inlined = njit(inline="always")


class Solids(NamedTuple):
    planes: Array
    """(K, P, 4) times (x, y, z, 1), a point's height over each. `counts` of them are used."""
    counts: Array
    centres: Array
    radii: Array
    """Of a ball that holds each solid."""

    def grown(self, by: Array) -> "Solids":
        planes = self.planes.copy()
        planes[..., 3] -= by[:, None]
        return self._replace(planes=planes, radii=self.radii + by / _SHORTFALL)


@_inlined
def _load(xyz: Array, first: int, block: Array) -> None:
    """Fill (3, _BLOCK) with points from `first` on. What is over keeps the points before."""
    part = xyz[3 * first :]
    for i in range(min(len(part) // 3, _BLOCK)):
        block[0, i], block[1, i], block[2, i] = part[3 * i], part[3 * i + 1], part[3 * i + 2]


@_kernel
def _box(block: Array, scores: Array) -> tuple[_Vector, _Vector]:
    """The centre and half sizes of the box around the points that score over 0."""
    x0 = y0 = z0 = _FAR
    x1 = y1 = z1 = -_FAR
    for i in range(len(scores)):
        skip = _ZERO if scores[i] > 0 else _FAR + _FAR
        x, y, z = block[0, i], block[1, i], block[2, i]
        x0, y0, z0 = min(x0, x + skip), min(y0, y + skip), min(z0, z + skip)
        x1, y1, z1 = max(x1, x - skip), max(y1, y - skip), max(z1, z - skip)
    half = _HALF * (x1 - x0), _HALF * (y1 - y0), _HALF * (z1 - z0)
    return (x0 + half[0], y0 + half[1], z0 + half[2]), half


@_inlined
def _length(vector: _Vector) -> Any:
    return np.sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2])


@_inlined
def _clears(
    planes: Array, k: int, start: int, stop: int, centre: _Vector, half: _Vector, enough: Any
) -> Any:
    """The most by which a whole box is over any of some planes, or the first that is `enough`."""
    most, p = -_FAR, start
    while p < stop and most < enough:
        a, b, c = planes[k, p, 0], planes[k, p, 1], planes[k, p, 2]
        height = a * centre[0] + b * centre[1] + c * centre[2] + planes[k, p, 3]
        most = max(most, height - abs(a) * half[0] - abs(b) * half[1] - abs(c) * half[2])
        p += 1
    return most


@_inlined
def _raise(highest: Array, block: Array, planes: Array, k: int, start: int, stop: int) -> None:
    """Raise `highest` to each point's height over some planes."""
    for p in range(start, stop):
        a, b, c, d = planes[k, p, 0], planes[k, p, 1], planes[k, p, 2], planes[k, p, 3]
        for i in range(len(highest)):
            highest[i] = max(highest[i], a * block[0, i] + b * block[1, i] + c * block[2, i] + d)


@_kernel
def _misses(points: Points, eye: Array, solids: Solids, fronts: Array) -> Array:
    """Over 0 where a line of sight meets no solid. The planes are as `shadowed` makes them."""
    planes, counts, centres, radii = solids
    toward = (centres - eye).T.copy()
    ranges, room = (toward * toward).sum(axis=0), np.empty(len(radii), np.float32)
    found, xyz = np.ones(len(points) + _BLOCK, np.float32), points.ravel()
    block = np.zeros((3, _BLOCK), np.float32)
    come_in, leave = block[0].copy(), block[0].copy()
    for first in range(0, len(points), _BLOCK):
        _load(xyz, first, block)
        miss = found[first : first + _BLOCK]
        centre, half = _box(block, miss)
        dx, dy, dz = centre[0] - eye[0], centre[1] - eye[1], centre[2] - eye[2]
        length, radius = dx * dx + dy * dy + dz * dz + _TINY, _length(half)
        for k in range(len(radii)):
            along = toward[0, k] * dx + toward[1, k] * dy + toward[2, k] * dz
            share, reach = min(max(along / length, _ZERO), _ONE), radii[k] + radius
            room[k] = ranges[k] - share * (along + along - share * length) - reach * reach
        for k in range(len(radii)):
            if room[k] > 0 or half[0] < 0 or fronts[k] == 0:
                continue
            before = _clears(planes, k, 0, fronts[k], centre, half, _TINY)
            if before > 0:
                continue
            if before + _clears(planes, k, fronts[k], counts[k], centre, half, _TINY - before) > 0:
                continue
            come_in[:], leave[:] = -_FAR, _ZERO
            _raise(come_in, block, planes, k, 0, fronts[k])
            _raise(leave, block, planes, k, fronts[k], counts[k])
            for i in range(len(miss)):
                miss[i] = min(miss[i], come_in[i] + leave[i])
            centre, half = _box(block, miss)
    return found[: len(points)]


@_kernel
def _lower(points: Points, solids: Solids, within: Any, found: Array) -> None:
    planes, counts, centres, radii = solids
    block, highest = np.zeros((3, _BLOCK), np.float32), np.empty(_BLOCK, np.float32)
    xyz = points.ravel()
    for first in range(0, len(points), _BLOCK):
        _load(xyz, first, block)
        least = found[first : first + _BLOCK]
        centre, half = _box(block, least)
        (x, y, z), reach = centre, _length(half) + within
        for k in range(len(radii) if half[0] >= 0 else 0):
            apart = (centres[k, 0] - x) ** 2 + (centres[k, 1] - y) ** 2 + (centres[k, 2] - z) ** 2
            if apart > (radii[k] + reach) ** 2:
                continue
            if _clears(planes, k, 0, counts[k], centre, half, within) < within:
                highest[:] = -_FAR
                _raise(highest, block, planes, k, 0, counts[k])
                for i in range(len(least)):
                    least[i] = min(least[i], highest[i])


def _single(values: Array) -> Array:
    return np.ascontiguousarray(values, np.float32)


def _in_single(solids: Solids) -> Solids:
    planes, counts, centres, radii = solids
    return Solids(_single(planes), counts, _single(centres), _single(radii))


def shadowed(points: Points, eye: Array, solids: Solids) -> Array:
    """(N,) whether the line from `eye` to each point meets a solid that does not hold the eye.

    It must come in by every plane that faces the eye before it leaves by another. With each plane
    scaled so that the eye's height is 1 or -1, both follow from the point's greatest heights.
    """
    heights = solids.planes @ np.append(eye, 1)
    faces_eye = (heights > 0) & (np.arange(heights.shape[1]) < solids.counts[:, None])
    order = np.argsort(~faces_eye, axis=1, kind="stable")
    scaled = solids.planes / (np.abs(heights[..., None]) + _TINY)
    solids = solids._replace(planes=scaled[np.arange(len(order))[:, None], order])
    return _misses(_single(points), _single(eye), _in_single(solids), faces_eye.sum(axis=1)) <= 0


def least_heights(
    points: Points, solids: Solids, within: float, inside: Array | None = None
) -> Array:
    """(N,) float32, how far each point is outside the solids' planes, if that is under `within`.

    It is 0 or less for a point in a solid, and for one that is already known to be `inside`.
    """
    found = np.full(len(points) + _BLOCK, _FAR)
    if inside is not None:
        found[: len(points)][inside] = 0
    _lower(_single(points), _in_single(solids), np.float32(within), found)
    return found[: len(points)]
