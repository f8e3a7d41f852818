"""The cloth's compiled time step: small-step XPBD with unit vertex masses."""

from typing import NamedTuple

import numpy as np
from numba import njit

from foldback_core.types import Array
from foldback_sim.physics.contacts import blend, find_contacts, find_pairs

SUBSTEP = 0.001
SUBSTEPS_PER_ROUND = 4
"""Contacts are found once a round, and held as planes through its substeps."""
THICKNESS = 0.004
MAX_LAYERS = 12
_CONTACT_REACH = THICKNESS + 0.003
_SKIN = 0.008
_MAX_SPEED = 0.8
"""Keeps two layers from closing the gap of `_CONTACT_REACH` within one round."""
_GRAVITY = 9.81
_DRAG = 4.0
_STRETCH_COMPLIANCE = 1e-7
_SPRING = 0.15
"""The share of the bending stiffness that outlasts a crease. The rest is friction between yarns."""


class Fabric(NamedTuple):
    """What does not change during a fold."""

    triangles: Array
    edges: Array
    lengths: Array
    hinges: Array
    """(H, 4): an inner edge's two vertices, then the two opposite it."""
    hinge_weights: Array
    """(H, 4): their weighted sum is zero when flat; half its square is the bending energy."""
    hinge_limits: Array
    """(H,) how large that sum may grow before the hinge creases."""
    give: float
    friction: float
    table_z: float


class Pinches(NamedTuple):
    """Per hand, one material point in each layer that it holds."""

    layers: Array
    corners: Array
    """(2, MAX_LAYERS, 3) vertices of the triangles, lowest layer first."""
    weights: Array
    gaps: Array
    """(2, MAX_LAYERS) how far each point may be from the one before."""


class Scratch(NamedTuple):
    """Near pairs, kept until the cloth has moved too far from `anchor`, and its creases."""

    anchor: Array
    pair_count: Array
    pairs: Array
    touching: Array
    planes: Array
    creases: Array


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _bend(x: Array, v: Array, fabric: Fabric, creases: Array) -> None:
    """Bent beyond its limit, a hinge's rest shape in (H, 3) `creases` follows it."""
    hinges, weights = fabric.hinges, fabric.hinge_weights
    for k in range(len(hinges)):
        w = (weights[k, 0], weights[k, 1], weights[k, 2], weights[k, 3])
        curvature = blend(x, hinges, k, w)
        d = (
            curvature[0] - creases[k, 0],
            curvature[1] - creases[k, 1],
            curvature[2] - creases[k, 2],
        )
        size = d[0] * d[0] + d[1] * d[1] + d[2] * d[2]
        if size > fabric.hinge_limits[k] ** 2:
            for axis in range(3):
                creases[k, axis] += d[axis] * (1 - fabric.hinge_limits[k] / np.sqrt(size))
        for axis in range(3):
            moment = SUBSTEP * (curvature[axis] - (1 - _SPRING) * creases[k, axis])
            for i in range(4):
                v[hinges[k, i], axis] -= w[i] * moment


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _stretch(x: Array, edges: Array, lengths: Array, give: float) -> None:
    taut = 1 / (2 + _STRETCH_COMPLIANCE / SUBSTEP**2)
    slack = 1 / (2 + give / SUBSTEP**2)
    for k in range(len(edges)):
        a, b = edges[k, 0], edges[k, 1]
        d = (x[b, 0] - x[a, 0], x[b, 1] - x[a, 1], x[b, 2] - x[a, 2])
        strain = 1 - lengths[k] / np.sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 1e-18)
        share = max(strain, 0.0) * taut + min(strain, 0.0) * slack
        for axis in range(3):
            x[a, axis] += share * d[axis]
            x[b, axis] -= share * d[axis]


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _separate(x: Array, old: Array, touching: Array, planes: Array, friction: float) -> None:
    for k in range(len(touching)):
        w = (planes[k, 0], planes[k, 1], planes[k, 2], planes[k, 3])
        n = (planes[k, 4], planes[k, 5], planes[k, 6])
        gap = blend(x, touching, k, w)
        depth = THICKNESS - (gap[0] * n[0] + gap[1] * n[1] + gap[2] * n[2])
        if depth <= 0:
            continue
        was = blend(old, touching, k, w)
        d = (gap[0] - was[0], gap[1] - was[1], gap[2] - was[2])
        closing = d[0] * n[0] + d[1] * n[1] + d[2] * n[2]
        # An old overlap is eased out: undoing it in one substep would throw the layers apart.
        depth = min(depth, max(-closing, 0.0) + 5e-5)
        slide = (d[0] - closing * n[0], d[1] - closing * n[1], d[2] - closing * n[2])
        grip = min(
            1.0, friction * depth / np.sqrt(slide[0] ** 2 + slide[1] ** 2 + slide[2] ** 2 + 1e-24)
        )
        for axis in range(3):
            push = (depth * n[axis] - grip * slide[axis]) * planes[k, 7]
            for i in range(4):
                x[touching[k, i], axis] += w[i] * push


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _rest_on_table(x: Array, old: Array, height: float, friction: float) -> None:
    for i in range(len(x)):
        depth = height - x[i, 2]
        if depth > 0:
            dx, dy = x[i, 0] - old[i, 0], x[i, 1] - old[i, 1]
            grip = min(1.0, friction * depth / np.sqrt(dx * dx + dy * dy + 1e-24))
            x[i, 0] -= grip * dx
            x[i, 1] -= grip * dy
            x[i, 2] = height


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _held(x: Array, corners: Array, weights: Array, layer: int, axis: int) -> float:
    total = 0.0
    for i in range(3):
        total += weights[layer, i] * x[corners[layer, i], axis]
    return total


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _shift(x: Array, corners: Array, weights: Array, layer: int, axis: int, by: float) -> None:
    by /= weights[layer, 0] ** 2 + weights[layer, 1] ** 2 + weights[layer, 2] ** 2
    for i in range(3):
        x[corners[layer, i], axis] += weights[layer, i] * by


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _pinch(x: Array, corners: Array, weights: Array, gaps: Array, target: Array) -> None:
    """Keep the layers together and their mean at `target`. The stack is free to turn over."""
    layers = len(gaps)
    for layer in range(1, layers):
        d = (
            _held(x, corners, weights, layer, 0) - _held(x, corners, weights, layer - 1, 0),
            _held(x, corners, weights, layer, 1) - _held(x, corners, weights, layer - 1, 1),
            _held(x, corners, weights, layer, 2) - _held(x, corners, weights, layer - 1, 2),
        )
        excess = max(0.0, 1 - gaps[layer] / np.sqrt(d[0] ** 2 + d[1] ** 2 + d[2] ** 2 + 1e-18))
        for axis in range(3):
            _shift(x, corners, weights, layer, axis, -excess * d[axis] / 2)
            _shift(x, corners, weights, layer - 1, axis, excess * d[axis] / 2)
    for axis in range(3):
        error = target[axis]
        for layer in range(layers):
            error -= _held(x, corners, weights, layer, axis) / layers
        for layer in range(layers):
            _shift(x, corners, weights, layer, axis, error)


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _update_contacts(x: Array, fabric: Fabric, scratch: Scratch) -> int:
    anchor, moved = scratch.anchor, 0.0
    for i in range(len(x)):
        d = (x[i, 0] - anchor[i, 0], x[i, 1] - anchor[i, 1], x[i, 2] - anchor[i, 2])
        moved = max(moved, d[0] * d[0] + d[1] * d[1] + d[2] * d[2])
    if moved > _SKIN**2:
        reach = _CONTACT_REACH + _SKIN
        scratch.pair_count[0] = find_pairs(x, fabric.edges, fabric.triangles, reach, scratch.pairs)
        anchor[:] = x
    near = scratch.pairs[: scratch.pair_count[0]]
    return find_contacts(x, near, _CONTACT_REACH, scratch.touching, scratch.planes)


@njit(cache=True, fastmath=True, error_model="numpy", forceinline=True)
def _coast(x: Array, v: Array, old: Array) -> None:
    for i in range(len(x)):
        v[i, 2] -= _GRAVITY * SUBSTEP
        speed = np.sqrt(v[i, 0] ** 2 + v[i, 1] ** 2 + v[i, 2] ** 2 + 1e-18)
        scale = SUBSTEP * min(1 - _DRAG * SUBSTEP, _MAX_SPEED / speed)
        for axis in range(3):
            old[i, axis] = x[i, axis]
            x[i, axis] += scale * v[i, axis]


# All that this calls is inlined. Otherwise the process that compiles it links other copies of those
# functions than one that loads it from the cache, and under fastmath they round differently.
@njit(cache=True, fastmath=True, error_model="numpy")
def step(
    x: Array, v: Array, fabric: Fabric, pinches: Pinches, path: Array, rounds: int, scratch: Scratch
) -> None:
    """Advance positions and velocities in place, moving the pinches from path[0] to path[1]."""
    old, targets = np.empty_like(x), path[0].copy()
    stride = (path[1] - path[0]) / (rounds * SUBSTEPS_PER_ROUND)
    for _ in range(rounds):
        touching = scratch.touching[: _update_contacts(x, fabric, scratch)]
        for _ in range(SUBSTEPS_PER_ROUND):
            _bend(x, v, fabric, scratch.creases)
            _coast(x, v, old)
            _stretch(x, fabric.edges, fabric.lengths, fabric.give)
            targets += stride
            for hand in range(2):
                if pinches.layers[hand]:
                    gaps = pinches.gaps[hand, : pinches.layers[hand]]
                    _pinch(x, pinches.corners[hand], pinches.weights[hand], gaps, targets[hand])
            _separate(x, old, touching, scratch.planes, fabric.friction)
            _rest_on_table(x, old, fabric.table_z + THICKNESS / 2, fabric.friction)
            for i in range(len(x)):
                for axis in range(3):
                    v[i, axis] = (x[i, axis] - old[i, axis]) / SUBSTEP
