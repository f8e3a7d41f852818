"""Finding where the cloth is about to touch itself.

A pair is four vertices: a vertex and a triangle, or two edges. Without edge pairs, the layers of
a coarse mesh pass through each other at a crease. Two sheets that are both nearly flat need none.
Positions are (V, 4) arrays of `vectors`.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from foldback_core.types import Array
from foldback_sim.physics.vectors import Vector, dot, load, store

OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "_nrt": False}
"""For the compiled step, which allocates nothing and so counts no references."""
kernel = njit(forceinline=True, **OPTIONS)
Weights = tuple[float, float, float, float]
f32: Any = np.float32
u64: Any = np.uint64
"""For an index, which numba then need not check for being negative."""
_ZERO, _ONE, _TINY = f32(0), f32(1), f32(1e-14)


class Contacts(NamedTuple):
    """Each is a plane that the weighted sum of a pair's vertices must stay clear of."""

    vertices: Array
    weights: Array
    normals: Array
    inverse_masses: Array


@kernel
def _unit(value: float) -> float:
    return min(_ONE, max(_ZERO, value))


@kernel
def blend(x: Array, pairs: Array, k: int, w: Weights) -> Vector:
    """The weighted sum of the four vertices of pair `k`."""
    first = w[0] * load(x, pairs[k, 0]) + w[1] * load(x, pairs[k, 1])
    return first + (w[2] * load(x, pairs[k, 2]) + w[3] * load(x, pairs[k, 3]))


@kernel
def _nearest(x: Array, pairs: Array, k: int, edges: bool) -> Weights:
    """Weights whose `blend` joins the pair's nearest points, or nearly so off a triangle's rim."""
    a, b = load(x, pairs[k, 0]), load(x, pairs[k, 1])
    c, d = load(x, pairs[k, 2]), load(x, pairs[k, 3])
    u, v, r = (a - b, d - c, a - c) if edges else (c - b, d - b, a - b)
    uu, uv, vv = dot(u, u) + _TINY, dot(u, v), dot(v, v) + _TINY
    ur, vr = dot(u, r), dot(v, r)
    det = max(uu * vv - uv * uv, _TINY)
    s = (vv * ur - uv * vr) / det
    if edges:
        t = _unit((vr - _unit(s) * uv) / vv)
        s = _unit((ur - t * uv) / uu)
        return _ONE - s, s, t - _ONE, -t
    t = (uu * vr - uv * ur) / det
    if t < 0:
        s, t = _unit(ur / uu), _ZERO
    elif s < 0:
        s, t = _ZERO, _unit(vr / vv)
    elif s + t > 1:
        t = _unit((vr - ur - uv + uu) / (uu - uv - uv + vv))
        s = _ONE - t
    return _ONE, s + t - _ONE, -s, -t


@kernel
def add_contacts(
    x: Array, travel: Array, pairs: Array, edges: bool, reach: float, contacts: Contacts, count: int
) -> int:
    """Append the pairs that are within `reach`, or will be after the vertices' `travel`.

    The normal comes from these positions, which have not crossed, and so remembers the side.
    """
    for k in range(len(pairs)):
        w = _nearest(x, pairs, k, edges)
        # A pair that meets at an end of an edge is a vertex and a triangle's contact already.
        if edges and w[0] * w[1] * w[2] * w[3] == 0:
            continue
        gap, closing = blend(x, pairs, k, w), blend(travel, pairs, k, w)
        distance = np.sqrt(dot(gap, gap))
        near = distance < reach + np.sqrt(dot(closing, closing))
        if near and distance > 1e-6 and count < len(contacts.vertices):
            for i in range(4):
                contacts.vertices[count, i], contacts.weights[count, i] = pairs[k, i], w[i]
            store(contacts.normals, count, gap * (_ONE / distance))
            contacts.inverse_masses[count] = _ONE / (
                w[0] * w[0] + w[1] * w[1] + w[2] * w[2] + w[3] * w[3]
            )
            count += 1
    return count
