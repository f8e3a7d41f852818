"""A depth-buffer rasteriser, for the camera's view and for the lamp's.

A vertex is in homogeneous pixel coordinates (u * depth, v * depth, depth), with pixel centres at
whole numbers. So a triangle that reaches behind the camera needs no clipping.
"""

import numpy as np
from numba import njit

from foldback_core.space.vectors import cross
from foldback_core.types import Array

_OVERLAP = 1e-6
"""Pixels by which neighbouring triangles overlap, so that rounding leaves no crack."""


@njit(cache=True, error_model="numpy")
def corner_weights(vertices: Array, faces: Array) -> Array:
    """(F, 3, 3): times (u, v, 1), each corner's barycentric weight over the depth there."""
    weights = np.empty((len(faces), 3, 3))
    for f in range(len(faces)):
        for k in range(3):
            own = vertices[faces[f, k]]
            a, b, c = cross(vertices[faces[f, (k + 1) % 3]], vertices[faces[f, (k + 2) % 3]])
            scale = 1 / (a * own[0] + b * own[1] + c * own[2])
            weights[f, k, 0], weights[f, k, 1], weights[f, k, 2] = a * scale, b * scale, c * scale
    return weights


@njit(cache=True, error_model="numpy", inline="always")
def _rows(vertices: Array, face: Array, height: int) -> tuple[int, int]:
    low, high, behind = np.inf, -np.inf, 0
    for k in range(3):
        _, v, depth = vertices[face[k], 0], vertices[face[k], 1], vertices[face[k], 2]
        low, high, behind = min(low, v / depth), max(high, v / depth), behind + (depth <= 0)
    if behind:
        return 0, height if behind < 3 else 0
    return int(np.ceil(min(max(low, 0.0), height))), int(min(max(high + 1, 0.0), height))


@njit(cache=True, error_model="numpy", inline="always")
def _columns(weights: Array, row: int, width: int) -> tuple[int, int]:
    """The span of a row in which no corner's weight is negative."""
    low, high = 0.0, width - 1.0
    for k in range(3):
        slope, offset = weights[k, 0], weights[k, 1] * row + weights[k, 2]
        if slope > 0:
            low = max(low, -offset / slope - _OVERLAP)
        elif slope < 0:
            high = min(high, -offset / slope + _OVERLAP)
        elif offset < 0:
            return 0, 0
    return (int(np.ceil(low)), int(high) + 1) if low <= high else (0, 0)


@njit(cache=True, error_model="numpy")
def rasterise(
    vertices: Array, faces: Array, weights: Array, height: int, width: int
) -> tuple[Array, Array]:
    """(H, W) one over the depth of the nearest face, and its index; 0 and -1 where none is."""
    nearness, seen = np.zeros((height, width), np.float32), np.full((height, width), -1, np.int32)
    for f in range(len(faces)):
        w = weights[f]
        across, down = w[0, 0] + w[1, 0] + w[2, 0], w[0, 1] + w[1, 1] + w[2, 1]
        origin = w[0, 2] + w[1, 2] + w[2, 2]
        if not np.isfinite(across + down + origin):
            continue
        top, bottom = _rows(vertices, faces[f], height)
        for row in range(top, bottom):
            left, right = _columns(w, row, width)
            start = origin + down * row + across * left
            nearest, face = nearness[row, left:right], seen[row, left:right]
            for i in range(right - left):
                here = np.float32(start + across * i)
                face[i] = f if here > nearest[i] else face[i]
                nearest[i] = max(here, nearest[i])
    return nearness, seen
