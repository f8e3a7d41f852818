"""Farthest-point sampling of points that lie mostly side by side, as on a table.

The points are sorted into tiles, and a new sample changes only the distances in tiles near it.
"""

import numpy as np
from numba import njit

from foldback_camera.grid import Grid
from foldback_core.types import Array, Points

_SPACINGS = 12.0
"""A tile is so many of the points' spacings across."""
_FAST = {"nnan", "ninf", "nsz", "contract"}


@njit(cache=True, fastmath=_FAST, inline="always")
def _shorten(
    xyz: Array, squares: Array, first: int, stop: int, x: float, y: float, z: float
) -> np.int32:
    """Lower a tile's squared distances to those from a new sample. Returns the largest's bits.

    Floats that are not negative compare as their bits do, and a maximum of integers vectorises.
    """
    most = np.int32(0)
    for i in range(np.uint64(first), np.uint64(stop)):
        a, b, c = xyz[0, i] - x, xyz[1, i] - y, xyz[2, i] - z
        bits = min(squares[i], np.float32(a * a + b * b + c * c).view(np.int32))
        squares[i], most = bits, np.int32(max(most, bits))
    return most


@njit(cache=True, fastmath=_FAST, inline="always")
def _largest(values: Array, first: int, stop: int) -> int:
    most = np.int32(0)
    for i in range(np.uint64(first), np.uint64(stop)):
        most = np.int32(max(most, values[i]))
    while values[first] != most:
        first += 1
    return first


@njit(cache=True, fastmath=_FAST)
def _farthest(xyz: Array, starts: Array, boxes: Array, latest: int, count: int) -> Array:
    """Of (3, N) points in tiles that begin at `starts`, and have (4, tiles) bounds in x and y."""
    tiles, never = len(starts) - 1, np.float32(1e30).view(np.int32)
    squares, mosts = np.full(xyz.shape[1], never, np.int32), np.full(tiles, never, np.int32)
    chosen, near, zero = np.empty(count, np.int64), np.zeros(tiles, np.bool_), np.float32(0)
    for k in range(count):
        chosen[k], x, y, z = latest, xyz[0, latest], xyz[1, latest], xyz[2, latest]
        for t in range(tiles):
            a = max(max(boxes[0, t] - x, x - boxes[2, t]), zero)
            b = max(max(boxes[1, t] - y, y - boxes[3, t]), zero)
            near[t] = np.float32(a * a + b * b).view(np.int32) < mosts[t]
        for t in range(tiles):
            if near[t]:
                mosts[t] = _shorten(xyz, squares, starts[t], starts[t + 1], x, y, z)
        tile = _largest(mosts, 0, tiles)
        latest = _largest(squares, starts[tile], starts[tile + 1])
    return chosen


def farthest_points(points: Points, count: int) -> Array:
    """(count,) indices: the first point, and then each time the one farthest from those so far."""
    tiles = Grid.over(points, 1e-3, _SPACINGS).cells.astype(np.uint16)
    order = np.argsort(tiles, kind="stable")
    starts = np.flatnonzero(np.diff(tiles[order], prepend=-1, append=-1))
    xyz = np.ascontiguousarray(points.take(order, axis=0).T, np.float32)
    boxes = np.vstack([each.reduceat(xyz[:2], starts[:-1], 1) for each in (np.minimum, np.maximum)])
    return order[_farthest(xyz, starts, boxes, int(order.argmin()), count)]
