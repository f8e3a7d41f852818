"""Finding where the cloth is about to touch itself.

A pair is four vertices: a vertex and a triangle, or two edges. Without edge pairs, the layers of
a coarse mesh pass through each other at a crease. Two sheets that are both nearly flat need none.
Positions are (V, 4) arrays of `vectors`.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from foldback_core.types import Array
from foldback_sim.physics.vectors import Vector, all_at_most, dot, load, lower, store, upper

OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "_nrt": False}
"""For the compiled step, which allocates nothing and so counts no references."""
kernel = njit(forceinline=True, **OPTIONS)
Weights = tuple[float, float, float, float]
f32: Any = np.float32
_ZERO, _ONE, _TINY = f32(0), f32(1), f32(1e-14)
_CELL = 0.02
GRID_CELLS = 128
"""Along each side of the search grid. Cloth beyond it shares the outermost cells."""


class SpatialHash(NamedTuple):
    """Vertices or edges, sorted by the cell of the table's plane that their least corner is in."""

    starts: Array
    scratch: Array
    members: Array
    lows: Array
    """(N, 4) each member's swept bounding box, in the order of `members`."""
    highs: Array


class Sweep(NamedTuple):
    """Where the vertices are, and how far each is expected to go before the next search."""

    x: Array
    travel: Array
    reach: float
    """Parts that come this near on the way are a pair."""
    axes: Array
    """The identity, as vectors."""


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
def _box(sweep: Sweep, parts: Array, i: int) -> tuple[Vector, Vector]:
    low = high = load(sweep.x, parts[i, 0])
    for corner in range(parts.shape[1]):
        start = load(sweep.x, parts[i, corner])
        end = start + load(sweep.travel, parts[i, corner])
        low, high = lower(low, lower(start, end)), upper(high, upper(start, end))
    return low - sweep.reach / 2, high + sweep.reach / 2


@kernel
def _cell(point: Vector, sweep: Sweep, axis: int) -> int:
    index = int(dot(point, load(sweep.axes, axis)) * f32(1 / _CELL) + f32(GRID_CELLS // 2))
    return min(GRID_CELLS - 1, max(0, index))


@kernel
def _fill_grid(sweep: Sweep, parts: Array, grid: SpatialHash) -> Vector:
    """Sort the parts into the grid, and return the size of the largest box."""
    starts, largest = grid.starts, load(sweep.axes, 0) * 0
    starts[:] = 0
    for i in range(len(parts)):
        low, high = _box(sweep, parts, i)
        largest = upper(largest, high - low)
        grid.scratch[i] = _cell(low, sweep, 0) * GRID_CELLS + _cell(low, sweep, 1)
        starts[grid.scratch[i]] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for i in range(len(parts)):
        starts[grid.scratch[i]] -= 1
        slot, (low, high) = starts[grid.scratch[i]], _box(sweep, parts, i)
        grid.members[slot] = i
        store(grid.lows, slot, low)
        store(grid.highs, slot, high)
    return largest


@kernel
def _overlapping(sweep: Sweep, parts: Array, i: int, largest: Vector, grid: SpatialHash) -> int:
    """Put the members whose boxes meet that of part `i` in the scratch. Returns how many."""
    low, high = _box(sweep, parts, i)
    first, last, count = _cell(low - largest, sweep, 1), _cell(high, sweep, 1), np.uint64(0)
    for row in range(_cell(low - largest, sweep, 0), _cell(high, sweep, 0) + 1):
        cells = row * GRID_CELLS
        for slot in range(grid.starts[cells + first], grid.starts[cells + last + 1]):
            grid.scratch[count] = grid.members[np.uint64(slot)]
            shared = upper(low, load(grid.lows, slot)), lower(high, load(grid.highs, slot))
            count += np.uint64(all_at_most(*shared))
    return int(count)


@kernel
def _is_near(sweep: Sweep, pairs: Array, k: int, edges: bool) -> bool:
    w = _nearest(sweep.x, pairs, k, edges)
    gap, closing = blend(sweep.x, pairs, k, w), blend(sweep.travel, pairs, k, w)
    gap = gap + closing * _unit(-dot(gap, closing) / (dot(closing, closing) + _TINY))
    return dot(gap, gap) < sweep.reach**2 and k + 1 < len(pairs)


@kernel
def find_face_pairs(
    sweep: Sweep, triangles: Array, vertices: Array, grid: SpatialHash, pairs: Array
) -> int:
    """Fill `pairs` with each vertex and triangle that the sweep brings near. Returns how many."""
    largest, count = _fill_grid(sweep, vertices, grid), 0
    for i in range(len(triangles)):
        b, c, d = triangles[i, 0], triangles[i, 1], triangles[i, 2]
        for a in grid.scratch[: _overlapping(sweep, triangles, i, largest, grid)]:
            if (a != b) & (a != c) & (a != d):
                pairs[count, 0], pairs[count, 1], pairs[count, 2], pairs[count, 3] = a, b, c, d
                count += _is_near(sweep, pairs, count, False)
    return count


@kernel
def find_edge_pairs(
    sweep: Sweep, edges: Array, sharp: Array, grid: SpatialHash, pairs: Array
) -> int:
    """Likewise for two edges, at least one of them `sharp`."""
    largest, count = _fill_grid(sweep, edges, grid), 0
    for i in range(len(edges)):
        if not sharp[i]:
            continue
        a, b = edges[i, 0], edges[i, 1]
        for j in grid.scratch[: _overlapping(sweep, edges, i, largest, grid)]:
            c, d = edges[j, 0], edges[j, 1]
            if ((j > i) | (not sharp[j])) & (a != c) & (a != d) & (b != c) & (b != d):
                pairs[count, 0], pairs[count, 1], pairs[count, 2], pairs[count, 3] = a, b, c, d
                count += _is_near(sweep, pairs, count, True)
    return count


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
