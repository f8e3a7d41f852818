"""Finding where the cloth is about to touch itself.

A pair is four vertices: a vertex and a triangle, or two edges. Edge pairs are needed as well,
or the layers of a coarse mesh pass through each other at a crease.
"""

from typing import Any

import numpy as np
from numba import njit

from foldback_core.types import Array

Vector = tuple[float, float, float]
Weights = tuple[float, float, float, float]
VERTEX_TRIANGLE, EDGE_EDGE = 0, 1


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _between(x: Array, tail: int, head: int) -> Vector:
    return x[head, 0] - x[tail, 0], x[head, 1] - x[tail, 1], x[head, 2] - x[tail, 2]


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _unit(value: float) -> float:
    return min(1.0, max(0.0, value))


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def blend(x: Array, pairs: Array, k: int, w: Weights) -> Vector:
    """The weighted sum of the four vertices of pair `k`."""
    a, b, c, d = pairs[k, 0], pairs[k, 1], pairs[k, 2], pairs[k, 3]
    return (
        w[0] * x[a, 0] + w[1] * x[b, 0] + w[2] * x[c, 0] + w[3] * x[d, 0],
        w[0] * x[a, 1] + w[1] * x[b, 1] + w[2] * x[c, 1] + w[3] * x[d, 1],
        w[0] * x[a, 2] + w[1] * x[b, 2] + w[2] * x[c, 2] + w[3] * x[d, 2],
    )


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _nearest(x: Array, pairs: Array, k: int) -> Weights:
    """Weights whose `blend` joins the pair's nearest points, or nearly so off a triangle's rim."""
    a, b, c, d = pairs[k, 0], pairs[k, 1], pairs[k, 2], pairs[k, 3]
    if pairs[k, 4] == VERTEX_TRIANGLE:
        u, v, r = _between(x, b, c), _between(x, b, d), _between(x, b, a)
    else:
        u, v, r = _between(x, b, a), _between(x, c, d), _between(x, c, a)
    uu, uv, vv = _dot(u, u) + 1e-14, _dot(u, v), _dot(v, v) + 1e-14
    ur, vr = _dot(u, r), _dot(v, r)
    det = uu * vv - uv * uv + 1e-18
    s = (vv * ur - uv * vr) / det
    if pairs[k, 4] == EDGE_EDGE:
        t = _unit((vr - _unit(s) * uv) / vv)
        s = _unit((ur - t * uv) / uu)
        return 1 - s, s, t - 1, -t
    t = (uu * vr - uv * ur) / det
    if t < 0:
        s, t = _unit(ur / uu), 0.0
    elif s < 0:
        s, t = 0.0, _unit(vr / vv)
    elif s + t > 1:
        t = _unit((vr - ur - uv + uu) / (uu - 2 * uv + vv))
        s = 1 - t
    return 1.0, s + t - 1, -s, -t


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _boxes(x: Array, parts: Array, pad: float) -> tuple[Array, Array]:
    """The parts' padded bounding boxes as (6, N), and the parts, both sorted by least x."""
    boxes = np.empty((6, len(parts)), np.float32)
    for i in range(len(parts)):
        for axis in range(3):
            low = high = x[parts[i, 0], axis]
            for corner in range(1, parts.shape[1]):
                low, high = (
                    min(low, x[parts[i, corner], axis]),
                    max(high, x[parts[i, corner], axis]),
                )
            boxes[axis, i], boxes[axis + 3, i] = low - pad, high + pad
    order = np.argsort(boxes[0])
    return np.ascontiguousarray(boxes[:, order]), parts[order]


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _overlap(a: Array, i: int, b: Array, j: int) -> bool:
    return (
        (a[0, i] <= b[3, j])
        & (a[1, i] <= b[4, j])
        & (b[1, j] <= a[4, i])
        & (a[2, i] <= b[5, j])
        & (b[2, j] <= a[5, i])
    )


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _offer(x: Array, pairs: Array, count: int, pair: tuple[Any, ...], reach: float) -> int:
    """Append a pair if it is within `reach` and there is room, and return the new count."""
    for column in range(5):
        pairs[count, column] = pair[column]
    gap = blend(x, pairs, count, _nearest(x, pairs, count))
    return count + 1 if _dot(gap, gap) < reach * reach and count + 1 < len(pairs) else count


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def find_pairs(x: Array, edges: Array, triangles: Array, reach: float, pairs: Array) -> int:
    """Fill `pairs` (K, 5) with those within `reach`, by sweeping along x. Returns how many."""
    count = 0
    dots, vertices = _boxes(x, np.arange(len(x)).reshape(-1, 1), 0.0)
    faces, triangles = _boxes(x, triangles, reach)
    first = 0
    for i in range(len(triangles)):
        b, c, d = triangles[i, 0], triangles[i, 1], triangles[i, 2]
        while first < len(x) and dots[0, first] < faces[0, i]:
            first += 1
        for j in range(first, len(x)):
            if dots[0, j] > faces[3, i]:
                break
            a = vertices[j, 0]
            if _overlap(faces, i, dots, j) and a != b and a != c and a != d:
                count = _offer(x, pairs, count, (a, b, c, d, np.int64(VERTEX_TRIANGLE)), reach)
    lines, edges = _boxes(x, edges, reach / 2)
    for i in range(len(edges)):
        a, b = edges[i, 0], edges[i, 1]
        for j in range(i + 1, len(edges)):
            if lines[0, j] > lines[3, i]:
                break
            c, d = edges[j, 0], edges[j, 1]
            if _overlap(lines, i, lines, j) and a != c and a != d and b != c and b != d:
                count = _offer(x, pairs, count, (a, b, c, d, np.int64(EDGE_EDGE)), reach)
    return count


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def find_contacts(x: Array, pairs: Array, reach: float, touching: Array, planes: Array) -> int:
    """Copy the pairs within `reach` to `touching`, and their weights and normals to `planes`.

    The normal comes from these positions, which have not crossed, and so remembers the side.
    """
    count = 0
    for k in range(len(pairs)):
        w = _nearest(x, pairs, k)
        gap = blend(x, pairs, k, w)
        squared = _dot(gap, gap)
        # A pair that meets at an end of an edge is a vertex and a triangle's contact already.
        redundant = pairs[k, 4] == EDGE_EDGE and w[0] * w[1] * w[2] * w[3] == 0.0
        if 1e-14 < squared < reach * reach and not redundant:
            scale = 1 / np.sqrt(squared)
            for i in range(4):
                touching[count, i], planes[count, i] = pairs[k, i], w[i]
            for axis in range(3):
                planes[count, 4 + axis] = gap[axis] * scale
            planes[count, 7] = 1 / (w[0] * w[0] + w[1] * w[1] + w[2] * w[2] + w[3] * w[3])
            count += 1
    return count
