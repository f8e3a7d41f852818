"""Finding the pairs that may touch before the next search. Each test is of one thing and eight."""

import numpy as np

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
from foldback_sim.physics.contacts import (
    Spans,
    Triple,
    dot3,
    edge_spans,
    face_spans,
    gap_at,
    kernel,
    less,
    lowest_bit,
    nearest_shares,
    scaled,
    u64,
)
from foldback_sim.physics.vectors import Lanes, below, filled, load_lanes, lower, upper

_TINY = np.float32(1e-14)


@kernel
def _eight(rows: Array, row: int) -> Triple:
    return load_lanes(rows, row), load_lanes(rows, row + 1), load_lanes(rows, row + 2)


@kernel
def _one(rows: Array, row: int, lane: int) -> Triple:
    row, lane = u64(row), u64(lane)
    x, y, z = rows[row, lane], rows[row + u64(1), lane], rows[row + u64(2), lane]
    return filled(x), filled(y), filled(z)


@kernel
def _within(gap: Triple, closing: Triple, reach: Lanes) -> int:
    """A bit for each gap that is under `reach` at some time while `closing` is added to it."""
    share = upper(lower(dot3(gap, closing) / (dot3(closing, closing) + _TINY), 0), -1)
    least = less(gap, scaled(closing, share))
    return below(dot3(least, least), reach * reach)


@kernel
def _spheres_meet(spheres: Array, i: int, others: Array, group: int, reach: float) -> int:
    own, at, lane = (i >> 3) * SPHERE_ROWS, group * SPHERE_ROWS, i & 7
    gap = less(_eight(others, at), _one(spheres, own, lane))
    closing = less(_eight(others, at + 3), _one(spheres, own + 3, lane))
    radii = load_lanes(others, at + POINT_ROWS) + spheres[own + POINT_ROWS, lane]
    return _within(gap, closing, radii + reach)


@kernel
def _spans(first: Array, i: int, second: Array, other: int, edges: bool, row: int) -> Spans:
    """Of corners' positions from `row` 0, or of their travels from `row` 3."""
    if edges:
        own, at = (i >> 3) * 2 * POINT_ROWS + row, other * 2 * POINT_ROWS + row
        a, b = _one(first, own, i & 7), _one(first, own + POINT_ROWS, i & 7)
        return edge_spans(a, b, _eight(second, at), _eight(second, at + POINT_ROWS))
    tip, at = _one(first, (i >> 3) * POINT_ROWS + row, i & 7), other * 3 * POINT_ROWS + row
    c, d = _eight(second, at + POINT_ROWS), _eight(second, at + 2 * POINT_ROWS)
    return face_spans(tip, _eight(second, at), c, d)


@kernel
def _parts_meet(
    first: Clusters, i: int, second: Clusters, other: int, edges: bool, reach: float
) -> int:
    spans = _spans(first.corners, i, second.corners, other, edges, 0)
    s, t = nearest_shares(spans, edges)
    moves = _spans(first.corners, i, second.corners, other, edges, 3)
    return _within(gap_at(spans, s, t), gap_at(moves, s, t), reach)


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
        j, bits = u64(other * MEMBERS + lowest_bit(bits)), bits & (bits - 1)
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
                other, others = group * MEMBERS + lowest_bit(others), others & (others - 1)
                if other < least or not (lanes := EVERY if second.marked[other] else marked):
                    continue
                lanes &= _spheres_meet(second.wholes, other, first.members, whole, reach)
                while lanes:
                    lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
                    i = u64(whole * MEMBERS + lane)
                    bits = mesh.apart[other, i] & (
                        EVERY * (marked >> lane & 1) | second.marked[other]
                    )
                    bits &= _parts_meet(first, i, second, other, edges, reach)
                    count = _add_pairs(first, i, second, other, bits, edges, pairs, count)
    return count
