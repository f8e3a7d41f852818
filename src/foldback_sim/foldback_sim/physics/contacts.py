"""Finding where the cloth is about to touch itself.

A pair is four vertices: a vertex and a triangle, or two edges. Without edge pairs, the layers of
a coarse mesh pass through each other at a crease. Two sheets that are both nearly flat need none.
Positions are (V, 4) arrays of `vectors`.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from foldback_core.types import Array
from foldback_sim.physics.vectors import (
    Lanes,
    Vector,
    below,
    gather,
    if_negative,
    lane,
    load,
    lower,
    root,
    store,
    upper,
)

OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "_nrt": False}
"""For the compiled step, which allocates nothing and so counts no references."""
kernel = njit(forceinline=True, **OPTIONS)
Weights = tuple[float, float, float, float]
f32: Any = np.float32
u64: Any = np.uint64
"""For an index, which numba then need not check for being negative."""
lowest_bit: Any = trailing_zeros
Triple = tuple[Lanes, Lanes, Lanes]
"""x, y and z, each of eight things."""
Spans = tuple[Triple, Triple, Triple]
"""A pair's two sides, and the way between its parts, from which shares of those are taken."""
_ONE, _TINY = f32(1), f32(1e-14)


class Contacts(NamedTuple):
    """Each is a plane that the weighted sum of a pair's vertices must stay clear of."""

    vertices: Array
    weights: Array
    normals: Array
    inverse_masses: Array


@kernel
def blend(x: Array, pairs: Array, k: int, w: Weights) -> Vector:
    """The weighted sum of the four vertices of pair `k`."""
    first = w[0] * load(x, pairs[k, 0]) + w[1] * load(x, pairs[k, 1])
    return first + (w[2] * load(x, pairs[k, 2]) + w[3] * load(x, pairs[k, 3]))


@kernel
def dot3(a: Triple, b: Triple) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def less(a: Triple, b: Triple) -> Triple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def scaled(a: Triple, by: Lanes) -> Triple:
    return a[0] * by, a[1] * by, a[2] * by


@kernel
def _unit(value: Lanes) -> Lanes:
    return lower(upper(value, 0), 1)


@kernel
def nearest_shares(spans: Spans, edges: bool) -> tuple[Lanes, Lanes]:
    """Those that make `gap_at` join the nearest points, or nearly so off a triangle's rim."""
    u, v, r = spans
    uu, uv, vv = dot3(u, u) + _TINY, dot3(u, v), dot3(v, v) + _TINY
    ur, vr = dot3(u, r), dot3(v, r)
    det = upper(uu * vv - uv * uv, _TINY)
    s = (vv * ur - uv * vr) / det
    if edges:
        t = _unit((vr - _unit(s) * uv) / vv)
        return _unit((ur - t * uv) / uu), t
    t, far = (uu * vr - uv * ur) / det, _unit((vr - ur - uv + uu) / (uu - uv - uv + vv))
    return (
        if_negative(t, _unit(ur / uu), if_negative(s, 0, if_negative(1 - s - t, 1 - far, s))),
        if_negative(t, 0, if_negative(s, _unit(vr / vv), if_negative(1 - s - t, far, t))),
    )


@kernel
def gap_at(spans: Spans, s: Lanes, t: Lanes) -> Triple:
    return less(less(spans[2], scaled(spans[0], s)), scaled(spans[1], t))


@kernel
def edge_spans(a: Triple, b: Triple, c: Triple, d: Triple) -> Spans:
    return less(a, b), less(d, c), less(a, c)


@kernel
def face_spans(a: Triple, b: Triple, c: Triple, d: Triple) -> Spans:
    return less(c, b), less(d, b), less(a, b)


@kernel
def _pair_spans(x: Array, pairs: Array, first: int, edges: bool) -> Spans:
    a, b = gather(x, pairs, first, 0), gather(x, pairs, first, 1)
    c, d = gather(x, pairs, first, 2), gather(x, pairs, first, 3)
    return edge_spans(a, b, c, d) if edges else face_spans(a, b, c, d)


@kernel
def add_contacts(
    x: Array, travel: Array, pairs: Array, edges: bool, reach: float, contacts: Contacts, count: int
) -> int:
    """Append the pairs that are within `reach`, or will be after the vertices' `travel`.

    The normal comes from these positions, which have not crossed, and so remembers the side.
    """
    for first in range(0, len(pairs), 8):
        spans = _pair_spans(x, pairs, first, edges)
        s, t = nearest_shares(spans, edges)
        gaps, closing = gap_at(spans, s, t), gap_at(_pair_spans(travel, pairs, first, edges), s, t)
        distances = root(dot3(gaps, gaps))
        near = below(distances, root(dot3(closing, closing)) + reach) & below(1e-6, distances)
        if edges:
            # A pair that meets at an end of an edge is a vertex and a triangle's contact already.
            near &= below(0, s * (1 - s) * t * (1 - t))
        near &= (1 << min(len(pairs) - first, 8)) - 1
        while near and count < len(contacts.vertices):
            i, near = lowest_bit(near), near & (near - 1)
            a, b, k, new = lane(s, i), lane(t, i), u64(first + i), u64(count)
            w = (_ONE - a, a, b - _ONE, -b) if edges else (_ONE, a + b - _ONE, -a, -b)
            for j in range(4):
                contacts.vertices[new, j], contacts.weights[new, j] = pairs[k, j], w[j]
            store(contacts.normals, new, blend(x, pairs, k, w) * (_ONE / lane(distances, i)))
            contacts.inverse_masses[new] = _ONE / (
                w[0] * w[0] + w[1] * w[1] + w[2] * w[2] + w[3] * w[3]
            )
            count += 1
    return count
