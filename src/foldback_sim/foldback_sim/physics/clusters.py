"""A mesh's vertices, edges or triangles in clusters of eight, which are tested side by side.

Each part, and each cluster, is bounded by a sphere that moves with it. So cloth that is carried is
no harder to search than cloth at rest.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from foldback_core.types import Array
from foldback_sim.physics.contacts import f32, kernel, u64
from foldback_sim.physics.vectors import dot, load, store

MEMBERS, EVERY = 8, 255
POINT_ROWS, SPHERE_ROWS = 6, 7
"""Eight points take a row of `Lanes` for each of x, y and z, and of their travel. Eight spheres
take one more for their radii."""
_FAR = 1e3
_BLOCK = 256
"""A pile's pairs of edges would fill gigabytes, so this many rows are packed at a time."""


class Sweep(NamedTuple):
    """Where the vertices are, and how far each is expected to go before the next search."""

    x: Array
    travel: Array
    reach: float
    """Parts that come this near on the way are a pair."""
    creased: Array
    """(V,) whether the cloth bends sharply there."""


class Clusters(NamedTuple):
    parts: Array
    """(N, K) their vertices. The last is repeated to fill its cluster."""
    order: Array
    """(N,) their indices in the mesh."""
    corners: Array
    """K points for each cluster."""
    members: Array
    """The parts' spheres."""
    wholes: Array
    """The clusters' spheres."""
    marked: Array
    """A byte for each cluster, with a bit for each member. A pair needs one that is marked."""
    creased: Array
    """A bit for each cluster."""
    scratch: Array


class Topology(NamedTuple):
    """How one set of clusters is joined to a second by the mesh."""

    apart: Array
    """For each cluster of the second and part of the first, the members that share no vertex."""
    adjoining: Array
    """For each cluster of the first, a bit for each of the second that shares one."""


def _clustered(places: Array, indices: Array) -> Array:
    """By halving along the longer side."""
    if len(indices) <= MEMBERS:
        return indices
    indices = indices[np.argsort(places[indices, np.ptp(places[indices], axis=0).argmax()])]
    half = -(-len(indices) // (2 * MEMBERS)) * MEMBERS
    return np.concatenate([_clustered(places, each) for each in np.split(indices, [half])])


def make_clusters(flat: Array, parts: Array) -> Clusters:
    order = _clustered(flat[parts].mean(axis=1), np.arange(len(parts), dtype=np.uint32))
    order = np.pad(order, (0, -len(order) % MEMBERS), "edge")
    count = len(order) // MEMBERS
    wholes = np.zeros((-(-count // MEMBERS) * SPHERE_ROWS, MEMBERS), np.float32)
    wholes[::SPHERE_ROWS] = _FAR
    return Clusters(
        parts[order],
        order,
        corners=np.zeros((count * parts.shape[1] * POINT_ROWS, MEMBERS), np.float32),
        members=np.zeros((count * SPHERE_ROWS, MEMBERS), np.float32),
        wholes=wholes,
        marked=np.full(count, EVERY, np.uint8),
        creased=np.zeros(-(-count // MEMBERS), np.uint8),
        scratch=np.zeros((2, 4), np.float32),
    )


def topology(first: Clusters, second: Clusters) -> Topology:
    def incidence(parts: Array) -> sparse.csr_array:
        rows, shape = np.indices(parts.shape)[0], (len(parts), int(second.parts.max()) + 1)
        return sparse.csr_array((np.ones(parts.size, bool), (rows.ravel(), parts.ravel())), shape)

    def sharing(members: int) -> sparse.csr_array:
        a, b = (incidence(c.parts.reshape(len(c.parts) // members, -1)) for c in (first, second))
        return a @ b.T

    bits = partial(np.packbits, axis=1, bitorder="little")
    shared, apart = sharing(1), np.zeros((len(second.marked), len(first.parts)), np.uint8)
    rows, columns = (len(np.unique(each.order)) for each in (first, second))
    for start in range(0, rows, _BLOCK):
        block = ~shared[start : min(start + _BLOCK, rows)].toarray()
        block[:, columns:] = False
        block = np.triu(block, start) if first is second else block
        apart[:, start : start + len(block)] = bits(block).T
    return Topology(apart, bits(sharing(MEMBERS).toarray()))


@kernel
def _put(x: Array, travel: Array, index: int, lanes: Array, row: int, lane: int) -> None:
    row, lane = u64(row), u64(lane)
    for axis in range(3):
        lanes[row + u64(axis), lane] = x[index, axis]
        lanes[row + u64(3 + axis), lane] = travel[index, axis]


@kernel
def _enclose(
    sweep: Sweep, clusters: Clusters, start: int, count: int, corners: int, spheres: Array, at: int
) -> None:
    """A sphere that holds `count` parts at both ends of the sweep, and so all the way."""
    centre = travel = load(sweep.x, 0) * 0
    parts, most = clusters.parts[start : start + count], f32(0)
    for i in range(count):
        for k in range(corners):
            centre = centre + load(sweep.x, parts[i, k])
            travel = travel + load(sweep.travel, parts[i, k])
    centre, travel = centre * (1 / (count * corners)), travel * (1 / (count * corners))
    for i in range(count):
        for k in range(corners):
            now = load(sweep.x, parts[i, k]) - centre
            later = now + load(sweep.travel, parts[i, k]) - travel
            most = max(most, max(dot(now, now), dot(later, later)))
    store(clusters.scratch, 0, centre)
    store(clusters.scratch, 1, travel)
    row = (at >> 3) * SPHERE_ROWS
    _put(clusters.scratch, clusters.scratch[1:], 0, spheres, row, at & 7)
    spheres[row + POINT_ROWS, at & 7] = np.sqrt(most)


@kernel
def fit(sweep: Sweep, clusters: Clusters, corners: int) -> None:
    """Bring them up to date. Triangles need no spheres of their own."""
    clusters.creased[:] = 0
    for whole in range(len(clusters.marked)):
        _enclose(sweep, clusters, whole * MEMBERS, MEMBERS, corners, clusters.wholes, whole)
        creased = False
        for lane in range(MEMBERS):
            i = whole * MEMBERS + lane
            if corners < 3:
                _enclose(sweep, clusters, i, 1, corners, clusters.members, i)
            for k in range(corners):
                row = (whole * corners + k) * POINT_ROWS
                _put(sweep.x, sweep.travel, clusters.parts[i, k], clusters.corners, row, lane)
                creased |= sweep.creased[clusters.parts[i, k]]
        clusters.creased[whole >> 3] |= creased << (whole & 7)


@kernel
def mark(clusters: Clusters, flags: Array) -> None:
    """By a flag for each part, in the mesh's order."""
    clusters.marked[:] = 0
    for i in range(len(clusters.order)):
        clusters.marked[i >> 3] |= flags[clusters.order[i]] << (i & 7)
