"""The cloth's compiled time step: small-step XPBD with unit vertex masses.

Positions and velocities are (V, 4) arrays of `vectors`.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from foldback_core.types import Array
from foldback_sim.physics.clusters import Clusters, Sweep, Topology, fit, mark
from foldback_sim.physics.contacts import OPTIONS, Contacts, add_contacts, blend, f32, kernel
from foldback_sim.physics.engine import Pinches
from foldback_sim.physics.fabric import GRAVITY, Fabric
from foldback_sim.physics.near_pairs import find_pairs
from foldback_sim.physics.vectors import Vector, dot, load, store

SUBSTEP = 0.001
SUBSTEPS_PER_ROUND = 5
"""Contacts are found once a round, and held as planes through its substeps."""
_ROUND = SUBSTEP * SUBSTEPS_PER_ROUND
_CONTACT_MARGIN = 0.003
"""Beyond the thickness, and what the layers' present speeds would close in a round and a half."""
_SWEEP_SKINS, _ROUNDS_AHEAD = 1.3, 1.5
"""The margins of the searches for contacts: in distance, and in time."""
_SKIN, _SWEEP_ROUNDS = 0.003, 12
"""Near pairs are kept for so many rounds, or until a vertex is this far from its expected path."""
_SHARP_ANGLE, _CREASE_ANGLE = 0.06, 0.7
_MAX_SPEED = 0.8
_AIR_DRAG = 4.0
_STRETCH_COMPLIANCE = 1e-7
_SPRING = 0.15
"""The share of the bending stiffness that outlasts a crease. The rest is friction between yarns."""
_EASING = 5e-5
"""An old overlap shrinks by this in a substep: undoing it at once would throw the layers apart."""
_MOST_OVERLAP = 0.4
"""Of the thickness. More is undone at once, or the weight of a heap pushes layers through."""
_STICKING_SPEED = 0.03  # m/s
_STICKING_DAMPING = 0.95
"""One pass over a stack's contacts leaves some slip, and a fold would creep open at millimetres a
second. So a slower vertex that touches cloth stays put. It keeps this share of its velocity, and a
push of a sixth of its weight beyond friction sets it going."""
_REMEMBERED = 0.9
"""The share of its slip that a contact carries into the next substep, for friction to take back.
Without it, the table draws the bottom layer out of a fold that is dragged."""
_ZERO, _ONE, _TINY = f32(0), f32(1), f32(1e-20)


class State(NamedTuple):
    x: Array
    v: Array
    old: Array
    creases: Array
    """(H, 4) each hinge's rest shape."""
    touching: Array
    """(V,) whether other cloth has pressed on it in this round."""
    axes: Array
    """The identity, as vectors."""
    lag: Array
    """Each vertex's motion before this substep, of which the older counts less."""


class Neighbours(NamedTuple):
    """Near pairs, found when the cloth was at `anchor`, and room in which to find them."""

    anchor: Array
    travel: Array
    counts: Array
    """(3,) of `face_pairs`, of `edge_pairs`, and of the rounds since."""
    face_pairs: Array
    edge_pairs: Array
    sharp: Array
    creased: Array
    vertices: Clusters
    triangles: Clusters
    edges: Clusters
    face_topology: Topology
    edge_topology: Topology


@kernel
def _push(x: Array, vertices: Array, k: int, weights: Array, by: Vector) -> None:
    for i in range(4):
        store(x, vertices[k, i], load(x, vertices[k, i]) + weights[k, i] * by)


@kernel
def _weighted(x: Array, vertices: Array, k: int, weights: Array) -> Vector:
    return blend(x, vertices, k, (weights[k, 0], weights[k, 1], weights[k, 2], weights[k, 3]))


@kernel
def _bend(state: State, fabric: Fabric, seconds: float) -> None:
    """Bent beyond its limit, a hinge's rest shape follows it."""
    hinges, weights = fabric.hinges, fabric.hinge_weights
    for k in range(len(hinges)):
        curvature, crease = _weighted(state.x, hinges, k, weights), load(state.creases, k)
        strain, limit = curvature - crease, fabric.hinge_limits[k]
        size = dot(strain, strain)
        if size > limit * limit:
            crease = crease + strain * (_ONE - limit / np.sqrt(size))
            store(state.creases, k, crease)
        # The weighted sum grows as the angle's chord. This makes the moment follow the angle.
        arc = _ONE + dot(curvature, curvature) / (f32(6) * fabric.hinge_stiffness[k])
        _push(state.v, hinges, k, weights, (crease * (1 - _SPRING) - curvature * arc) * seconds)


@kernel
def _coast(state: State, weights: Array) -> None:
    fall = load(state.axes, 2) * (GRAVITY * SUBSTEP)
    for i in range(len(weights)):
        x, v = load(state.x, i), load(state.v, i) - fall * weights[i]
        damping = min(f32(1 - _AIR_DRAG * SUBSTEP), f32(_MAX_SPEED) / np.sqrt(dot(v, v) + _TINY))
        store(state.old, i, x)
        store(state.x, i, x + v * (damping * f32(SUBSTEP)))


@kernel
def _stretch(x: Array, fabric: Fabric) -> None:
    taut = f32(1 / (2 + _STRETCH_COMPLIANCE / SUBSTEP**2))
    slack = f32(1 / (2 + fabric.material.compression_compliance / SUBSTEP**2))
    for i in range(len(fabric.edges)):
        k = fabric.solving_order[i]
        a, b = fabric.edges[k, 0], fabric.edges[k, 1]
        tail, head = load(x, a), load(x, b)
        strain = _ONE - fabric.lengths[k] / np.sqrt(dot(head - tail, head - tail) + _TINY)
        pull = (head - tail) * (max(strain, _ZERO) * taut + min(strain, _ZERO) * slack)
        store(x, a, tail + pull)
        store(x, b, head - pull)


@kernel
def _surface(fabric: Fabric, surfaces: Array | None, vertex: int) -> tuple[float, float, float]:
    """The thickness, and the friction on the table and on cloth."""
    if surfaces is None:
        material = fabric.material
        return material.thickness, material.table_friction, material.cloth_friction
    return surfaces[vertex, 0], surfaces[vertex, 1], surfaces[vertex, 2]


@kernel
def _separate(state: State, contacts: Contacts, count: int, fabric: Fabric) -> None:
    for k in range(count):
        one = _surface(fabric, fabric.surfaces, contacts.vertices[k, 0])
        other = _surface(fabric, fabric.surfaces, contacts.vertices[k, 3])
        thickness, friction = f32((one[0] + other[0]) / 2), f32(min(one[2], other[2]))
        normal = load(contacts.normals, k)
        gap = _weighted(state.x, contacts.vertices, k, contacts.weights)
        depth = thickness - dot(gap, normal)
        if depth <= 0:
            continue
        for i in range(4):
            state.touching[contacts.vertices[k, i]] = True
        moved = gap - _weighted(state.old, contacts.vertices, k, contacts.weights)
        opening = dot(moved, normal)
        easing = max(f32(_EASING), depth - thickness * f32(_MOST_OVERLAP))
        depth = min(depth, max(-opening, _ZERO) + easing)
        moved = moved + _weighted(state.lag, contacts.vertices, k, contacts.weights)
        slide = moved - normal * dot(moved, normal)
        grip = min(_ONE, friction * depth / np.sqrt(dot(slide, slide) + _TINY))
        push = (normal * depth - slide * grip) * contacts.inverse_masses[k]
        _push(state.x, contacts.vertices, k, contacts.weights, push)


@kernel
def _land(state: State, fabric: Fabric) -> None:
    """Rest on the table or on other cloth, and take the velocities from the substep's motion."""
    up = load(state.axes, 2)
    for i in range(len(state.x)):
        surface = _surface(fabric, fabric.surfaces, i)
        height, friction = f32(fabric.table_z + surface[0] / 2), f32(surface[1])
        x, old, depth = load(state.x, i), load(state.old, i), height - state.x[i, 2]
        if depth > 0 and state.x[i, 0] < fabric.table_end:
            slide = (x - old) * (_ONE - up)
            grip = min(_ONE, friction * depth / np.sqrt(dot(slide, slide) + _TINY))
            x = x + up * depth - slide * grip
            store(state.x, i, x)
        v = (x - old) * (1 / SUBSTEP)
        if state.touching[i] and dot(v, v) < f32(_STICKING_SPEED**2):
            store(state.x, i, old)
            v = v * _STICKING_DAMPING
        store(state.v, i, v)
        store(state.lag, i, (load(state.lag, i) + load(state.x, i) - old) * _REMEMBERED)


@kernel
def _held(x: Array, pinches: Pinches, hand: int, layer: int) -> Vector:
    total = load(x, 0) * 0
    for i in range(3):
        total = total + load(x, pinches.corners[hand, layer, i]) * pinches.weights[hand, layer, i]
    return total


@kernel
def _shift(x: Array, pinches: Pinches, hand: int, layer: int, by: Vector) -> None:
    weights = pinches.weights[hand, layer]
    by = by * (1 / (weights[0] ** 2 + weights[1] ** 2 + weights[2] ** 2))
    for i in range(3):
        vertex = pinches.corners[hand, layer, i]
        store(x, vertex, load(x, vertex) + by * weights[i])


@kernel
def _pinch(x: Array, pinches: Pinches, hand: int, target: Vector) -> None:
    """Keep the layers together and their mean at `target`. The stack is free to turn over."""
    layers = pinches.layers[hand]
    for layer in range(1, layers):
        apart = _held(x, pinches, hand, layer) - _held(x, pinches, hand, layer - 1)
        excess = max(0.0, 1 - pinches.gaps[hand, layer] / np.sqrt(dot(apart, apart) + _TINY))
        _shift(x, pinches, hand, layer, apart * (-excess / 2))
        _shift(x, pinches, hand, layer - 1, apart * (excess / 2))
    error = target
    for layer in range(layers):
        error = error - _held(x, pinches, hand, layer) * (1 / layers)
    for layer in range(layers):
        _shift(x, pinches, hand, layer, error)


@kernel
def _is_stale(x: Array, near: Neighbours) -> bool:
    stale, progress = near.counts[2] >= _SWEEP_ROUNDS, near.counts[2] / _SWEEP_ROUNDS
    for i in range(len(x)):
        stray = load(x, i) - load(near.anchor, i) - load(near.travel, i) * progress
        stale |= dot(stray, stray) > _SKIN**2
    return stale


@kernel
def _find_neighbours(state: State, fabric: Fabric, near: Neighbours) -> None:
    x = state.x
    for i in range(len(x)):
        store(near.anchor, i, load(x, i))
        store(near.travel, i, load(state.v, i) * (_SWEEP_ROUNDS * _ROUND))
    near.creased[:] = False
    for k in range(len(fabric.hinges)):
        bent = _weighted(x, fabric.hinges, k, fabric.hinge_weights)
        near.sharp[k] = dot(bent, bent) > _SHARP_ANGLE**2 * fabric.hinge_stiffness[k]
        if dot(bent, bent) > _CREASE_ANGLE**2 * fabric.hinge_stiffness[k]:
            near.creased[fabric.hinges[k, 0]] = near.creased[fabric.hinges[k, 1]] = True
    sweep = Sweep(
        x, near.travel, f32(fabric.material.thickness + _SWEEP_SKINS * _SKIN), near.creased
    )
    vertices, faces, edges, counts = near.vertices, near.triangles, near.edges, near.counts
    fit(sweep, vertices, 1)
    fit(sweep, edges, 2)
    fit(sweep, faces, 3)
    mark(edges, near.sharp)
    counts[0] = find_pairs(sweep, vertices, faces, near.face_topology, False, near.face_pairs)
    counts[1] = find_pairs(sweep, edges, edges, near.edge_topology, True, near.edge_pairs)
    counts[2] = 0


@kernel
def _find_contacts(state: State, fabric: Fabric, near: Neighbours, contacts: Contacts) -> int:
    if _is_stale(state.x, near):
        _find_neighbours(state, fabric, near)
    near.counts[2] += 1
    x, travel, reach = state.x, state.old, f32(fabric.material.thickness + _CONTACT_MARGIN)
    for i in range(len(x)):
        store(travel, i, load(state.v, i) * (_ROUNDS_AHEAD * _ROUND))
    count = add_contacts(x, travel, near.face_pairs[: near.counts[0]], False, reach, contacts, 0)
    return add_contacts(x, travel, near.edge_pairs[: near.counts[1]], True, reach, contacts, count)


# All that this calls is inlined. Otherwise the process that compiles it links other copies of those
# functions than one that loads it from the cache, and under fastmath they round differently.
@njit(cache=True, **OPTIONS)
def step(
    state: State,
    fabric: Fabric,
    near: Neighbours,
    contacts: Contacts,
    pinches: Pinches,
    path: Array,
    rounds: int,
    bend_every: int,
) -> None:
    """Advance in place. `path` has both pinches' targets as they start, then as they end."""
    for round_ in range(rounds):
        count = _find_contacts(state, fabric, near, contacts)
        state.touching[:] = False
        for substep in range(SUBSTEPS_PER_ROUND):
            if (round_ * SUBSTEPS_PER_ROUND + substep) % bend_every == 0:
                _bend(state, fabric, bend_every * SUBSTEP)
            _coast(state, fabric.weights)
            _stretch(state.x, fabric)
            progress = (round_ + (substep + 1) / SUBSTEPS_PER_ROUND) / rounds
            for hand in range(2):
                if pinches.layers[hand]:
                    start, end = load(path, hand), load(path, 2 + hand)
                    _pinch(state.x, pinches, hand, start + (end - start) * progress)
            _separate(state, contacts, count, fabric)
            _land(state, fabric)
