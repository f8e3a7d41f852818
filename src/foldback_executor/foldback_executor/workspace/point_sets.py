"""Cheap summaries of many points."""

from itertools import product

import numpy as np
from scipy.spatial import KDTree

from foldback_core.robot.shapes import spread_directions
from foldback_core.space.watched import in_box
from foldback_core.types import Array, Points

NO_POINTS = np.zeros((0, 3))
_DIRECTIONS = np.vstack([spread_directions(60), np.eye(3), -np.eye(3)]).astype(np.float32)
_NEIGHBOURHOOD = 0.06
"""m"""
_VOXEL = 0.025
"""m"""
_NEIGHBOURS = np.array(list(product(range(-2, 3), repeat=3)))


def thinned(points: Points, spacing: float) -> Points:
    """One of the points in each cube of that size."""
    cubes = np.floor(points / spacing).astype(np.int64) @ (1, 2**20, 2**40)
    return points[np.unique(cubes, return_index=True)[1]]


def near(points: Points, others: Points, distance: float) -> Array:
    """(N,) which of `points` have one of `others` within the distance."""
    return np.isfinite(KDTree(others).query(points, distance_upper_bound=distance)[0])


def neighbour_counts(points: Points) -> Array:
    """(N,) how many of the points are in a hand's breadth around each."""
    return np.asarray(KDTree(points).query_ball_point(points, _NEIGHBOURHOOD, return_length=True))


def heights_over(table: Array, points: Points) -> Array:
    """(N,) over the plane z = table @ (x, y, 1)."""
    return points[:, 2] - points[:, :2] @ table[:2] - table[2]


class Hull:
    """A convex solid that grows to hold points, and the space beneath them."""

    def __init__(self) -> None:
        self._extents = np.full(len(_DIRECTIONS), -np.inf, np.float32)

    def add(self, points: Points, floor_z: float, margin: float = 0.0) -> None:
        for part in (points, points * (1, 1, 0) + (0, 0, floor_z)):
            extents = (_DIRECTIONS @ part.T).max(axis=1, initial=-np.inf) + margin
            self._extents = np.maximum(self._extents, extents, dtype=np.float32)

    def holds(self, points: Points, margin: float) -> Array:
        """(N,) which are in it, or within about `margin`."""
        return (_DIRECTIONS @ points.T - self._extents[:, None]).max(axis=0) <= margin


class Occupancy:
    """The voxels of a box that are within two of any point that was added."""

    def __init__(self, box: Array) -> None:
        self._box = box
        self._filled = np.zeros(np.ceil((box[1] - box[0]) / _VOXEL).astype(int), bool)

    def add(self, points: Points) -> None:
        voxels = self._voxels(thinned(points[in_box(points, self._box)], _VOXEL / 2))
        self._filled[self._index((voxels[:, None] + _NEIGHBOURS).reshape(-1, 3))] = True

    def holds(self, points: Points) -> Array:
        return self._filled[self._index(self._voxels(points))]

    def _voxels(self, points: Points) -> Array:
        return ((points - self._box[0]) / _VOXEL).astype(int)

    def _index(self, voxels: Array) -> tuple[Array, ...]:
        return tuple(voxels.clip(0, np.subtract(self._filled.shape, 1)).T)
