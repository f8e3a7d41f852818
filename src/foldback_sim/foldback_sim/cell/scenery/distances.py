"""How far balls are from a mesh of triangles."""

import numpy as np
from numba import njit

from foldback_core.space.vectors import cross, dot, minus
from foldback_core.types import Array, Points


@njit(cache=True)
def _to_triangle(point: Array, vertices: Points, face: Array) -> float:
    """To its plane if the point is over it, and otherwise to its nearest edge."""
    first = vertices[face[0]]
    normal = cross(minus(vertices[face[1]], first), minus(vertices[face[2]], first))
    least, over = np.inf, dot(normal, normal) > 0
    for k in range(3):
        start = vertices[face[k]]
        edge, offset = minus(vertices[face[(k + 1) % 3]], start), minus(point, start)
        over &= dot(cross(edge, offset), normal) >= 0
        along, length = dot(edge, offset), dot(edge, edge) + 1e-18
        share = min(max(along / length, 0.0), 1.0)
        least = min(least, dot(offset, offset) - share * (2 * along - share * length))
    if over:
        least = dot(minus(point, first), normal) ** 2 / dot(normal, normal)
    return np.sqrt(max(least, 0.0))


@njit(cache=True)
def _any_within(centres: Points, reaches: Array, vertices: Points, faces: Array) -> bool:
    low, high = np.empty(3), np.empty(3)
    for axis in range(3):
        low[axis] = (centres[:, axis] - reaches).min()
        high[axis] = (centres[:, axis] + reaches).max()
    for face in faces:
        apart = False
        for axis in range(3):
            a, b, c = vertices[face[0], axis], vertices[face[1], axis], vertices[face[2], axis]
            apart |= min(a, b, c) > high[axis] or max(a, b, c) < low[axis]
        if apart:
            continue
        first = vertices[face[0]]
        one, other = minus(vertices[face[1]], first), minus(vertices[face[2]], first)
        size = np.sqrt(max(dot(one, one), dot(other, other)))
        for i in range(len(centres)):
            offset = minus(centres[i], first)
            may_reach = dot(offset, offset) <= (size + reaches[i]) ** 2
            if may_reach and _to_triangle(centres[i], vertices, face) <= reaches[i]:
                return True
    return False


def any_within(centres: Points, reaches: Array, vertices: Points, faces: Array) -> bool:
    """Whether any of the centres is within its (N,) reach of any of the (F, 3) faces."""
    centres, vertices = (np.ascontiguousarray(each, float) for each in (centres, vertices))
    return _any_within(centres, reaches, vertices, np.ascontiguousarray(faces, np.int64))
