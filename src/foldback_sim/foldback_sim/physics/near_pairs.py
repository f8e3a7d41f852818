"""Finding the pairs that may touch before the next search. Each test is of one thing and eight."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from foldback_core.types import Array
from foldback_sim.physics.clusters import (
    EVERY,
    MEMBERS,
    POINT_ROWS,
    SPHERE_ROWS,
    Clusters,
    Sweep,
    Topology,
)
from foldback_sim.physics.contacts import kernel, u64
from foldback_sim.physics.vectors import Lanes, below, if_negative, load_lanes, lower, upper

Triple = tuple[Lanes, Lanes, Lanes]
"""x, y and z, each of eight things or of one."""
_lowest: Any = trailing_zeros
_TINY = np.float32(1e-14)


@kernel
def _eight(rows: Array, row: int) -> Triple:
    return load_lanes(rows, row), load_lanes(rows, row + 1), load_lanes(rows, row + 2)


@kernel
def _one(rows: Array, row: int, lane: int) -> Triple:
    row, lane = u64(row), u64(lane)
    return rows[row, lane], rows[row + u64(1), lane], rows[row + u64(2), lane]


@kernel
def _dot(a: Triple, b: Triple) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def _less(a: Triple, b: Triple) -> Triple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def _scaled(a: Triple, by: Lanes) -> Triple:
    return a[0] * by, a[1] * by, a[2] * by


@kernel
def _unit(value: Lanes) -> Lanes:
    return lower(upper(value, 0), 1)


@kernel
def _within(gap: Triple, closing: Triple, reach: Lanes) -> int:
    """A bit for each gap that is under `reach` at some time while `closing` is added to it."""
    share = upper(lower(_dot(gap, closing) / (_dot(closing, closing) + _TINY), 0), -1)
    least = _less(gap, _scaled(closing, share))
    return below(_dot(least, least), reach * reach)


@kernel
def _spheres_meet(spheres: Array, i: int, others: Array, group: int, reach: float) -> int:
    own, at, lane = (i >> 3) * SPHERE_ROWS, group * SPHERE_ROWS, i & 7
    gap = _less(_eight(others, at), _one(spheres, own, lane))
    closing = _less(_eight(others, at + 3), _one(spheres, own + 3, lane))
    radii = load_lanes(others, at + POINT_ROWS) + spheres[own + POINT_ROWS, lane]
    return _within(gap, closing, radii + reach)


@kernel
def _edge_spans(corners: Array, own: int, lane: int, at: int) -> tuple[Triple, Triple, Triple]:
    a, c = _one(corners, own, lane), _eight(corners, at)
    b, d = _one(corners, own + POINT_ROWS, lane), _eight(corners, at + POINT_ROWS)
    return _less(a, b), _less(d, c), _less(a, c)


@kernel
def _face_spans(a: Triple, corners: Array, at: int) -> tuple[Triple, Triple, Triple]:
    b = _eight(corners, at)
    c, d = _eight(corners, at + POINT_ROWS), _eight(corners, at + 2 * POINT_ROWS)
    return _less(c, b), _less(d, b), _less(a, b)


@kernel
def _shares(u: Triple, v: Triple, r: Triple, edges: bool) -> tuple[Lanes, Lanes]:
    """Of `u` and `v`, that leave the least of `r`. They are those of a contact's weights."""
    uu, uv, vv = _dot(u, u) + _TINY, _dot(u, v), _dot(v, v) + _TINY
    ur, vr = _dot(u, r), _dot(v, r)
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
def _left(spans: tuple[Triple, Triple, Triple], s: Lanes, t: Lanes) -> Triple:
    return _less(_less(spans[2], _scaled(spans[0], s)), _scaled(spans[1], t))


@kernel
def _parts_meet(
    first: Clusters, i: int, second: Clusters, other: int, edges: bool, reach: float
) -> int:
    if edges:
        own, at = (i >> 3) * 2 * POINT_ROWS, other * 2 * POINT_ROWS
        spans = _edge_spans(first.corners, own, i & 7, at)
        s, t = _shares(spans[0], spans[1], spans[2], True)
        moves = _edge_spans(first.corners, own + 3, i & 7, at + 3)
        return _within(_left(spans, s, t), _left(moves, s, t), reach)
    own, at = (i >> 3) * POINT_ROWS, other * 3 * POINT_ROWS
    sides = _face_spans(_one(first.corners, own, i & 7), second.corners, at)
    s, t = _shares(sides[0], sides[1], sides[2], False)
    drifts = _face_spans(_one(first.corners, own + 3, i & 7), second.corners, at + 3)
    return _within(_left(sides, s, t), _left(drifts, s, t), reach)


@kernel
def _add_pairs(
    first: Clusters,
    i: int,
    second: Clusters,
    other: int,
    bits: int,
    edges: bool,
    pairs: Array,
    count: int,
) -> int:
    split = 1 + edges
    while bits:
        j, bits = u64(other * MEMBERS + _lowest(bits)), bits & (bits - 1)
        for k in range(4):
            pairs[count, k] = first.parts[i, k] if k < split else second.parts[j, k - split]
        count += count + 1 < len(pairs)
    return count


@kernel
def find_pairs(
    sweep: Sweep, first: Clusters, second: Clusters, mesh: Topology, edges: bool, pairs: Array
) -> int:
    """Fill `pairs` with those that the sweep brings near, after a `fit`. Returns how many.

    Clusters that adjoin cannot touch unless one of them is creased, and most are not.
    """
    count, reach = 0, sweep.reach
    for whole in range(len(first.marked)):
        least, marked = edges * whole, first.marked[whole]
        for group in range(least >> 3, len(second.creased)):
            others = _spheres_meet(first.wholes, whole, second.wholes, group, reach)
            if not first.creased[whole >> 3] >> (whole & 7) & 1:
                others &= second.creased[group] | ~mesh.adjoining[whole, group]
            while others:
                other, others = group * MEMBERS + _lowest(others), others & (others - 1)
                if other < least or not (lanes := EVERY if second.marked[other] else marked):
                    continue
                lanes &= _spheres_meet(second.wholes, other, first.members, whole, reach)
                while lanes:
                    lane, lanes = _lowest(lanes), lanes & (lanes - 1)
                    i = u64(whole * MEMBERS + lane)
                    bits = mesh.apart[other, i] & (
                        EVERY * (marked >> lane & 1) | second.marked[other]
                    )
                    bits &= _parts_meet(first, i, second, other, edges, reach)
                    count = _add_pairs(first, i, second, other, bits, edges, pairs, count)
    return count
