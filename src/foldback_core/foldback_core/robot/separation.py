"""The distance between two convex solids, by Gilbert, Johnson and Keerthi's method."""

import numpy as np
from numba import njit

from foldback_core.space.vectors import Vector, dot
from foldback_core.types import Array

_ITERATIONS = 24
_TOLERANCE = 1e-4
"""m"""


@njit(cache=True)
def _plus(a: Vector, scale: float, b: Vector) -> Vector:
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]


@njit(cache=True)
def _lowest(corners: Array, direction: Vector, sign: float) -> Vector:
    least, best = np.inf, (0.0, 0.0, 0.0)
    for i in range(len(corners)):
        corner = corners[i, 0], corners[i, 1], corners[i, 2]
        height = sign * dot(corner, direction)
        if height < least:
            least, best = height, corner
    return best


@njit(cache=True)
def _support(first: Array, second: Array, direction: Vector) -> Vector:
    """Of all differences between a corner of each, the least along `direction`."""
    return _plus(_lowest(first, direction, 1.0), -1.0, _lowest(second, direction, -1.0))


@njit(cache=True)
def _nearest(apex: Vector, a: Vector, b: Vector) -> Vector:
    """The point nearest the origin, of a triangle's inside and the two edges at its apex."""
    u, v = _plus(a, -1.0, apex), _plus(b, -1.0, apex)
    uu, uv, vv, ou, ov = dot(u, u), dot(u, v), dot(v, v), -dot(apex, u), -dot(apex, v)
    s, t, area = ou * vv - ov * uv, ov * uu - ou * uv, uu * vv - uv * uv
    if area > 1e-18 and s >= 0 and t >= 0 and s + t <= area:
        return _plus(_plus(apex, s / area, u), t / area, v)
    on_u = _plus(apex, min(1.0, max(0.0, ou / (uu + 1e-18))), u)
    on_v = _plus(apex, min(1.0, max(0.0, ov / (vv + 1e-18))), v)
    return on_u if dot(on_u, on_u) < dot(on_v, on_v) else on_v


@njit(cache=True)
def separation(first: Array, second: Array, enough: float) -> float:
    """Between the hulls of (V, 3) corners: never too much, and exact between 0 and `enough`."""
    a = b = c = nearest = _support(first, second, (0.0, 1.0, 0.0))
    gap = nearest[1]
    for _ in range(_ITERATIONS):
        distance = np.sqrt(dot(nearest, nearest))
        if gap >= enough or distance - max(gap, 0.0) < _TOLERANCE:
            break
        apex = _support(first, second, nearest)
        gap = max(gap, dot(apex, nearest) / distance)
        least = np.inf
        for one, other in ((a, b), (b, c), (a, c)):
            point = _nearest(apex, one, other)
            if dot(point, point) < least:
                least, nearest, a, b, c = dot(point, point), point, apex, one, other
    return gap


@njit(cache=True)
def separation_along(first: Array, second: Array, normals: Array) -> float:
    """The most that `first` clears `second` along any of (P, 3) normals. Overlap is negative."""
    gap = -np.inf
    for i in range(len(normals)):
        normal = normals[i, 0], normals[i, 1], normals[i, 2]
        gap = max(gap, dot(_support(first, second, normal), normal))
    return gap
