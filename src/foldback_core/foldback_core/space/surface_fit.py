"""Fitting the robot's model to points of its surface, for calibration and for hand sighting.

No model has the true shape. So each link may be thicker all round, and each small patch of it may
stand in or out. These are fitted with the motion, and so cannot pass for one.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from foldback_core.robot.body import Body
from foldback_core.types import Array, Points

_PATCH = 0.015
"""The side of a patch, m."""
_PATCH_SPREAD = 0.002
"""How far a patch is expected to be from the model, m."""
_SWELLING_SPREAD = 0.001
"""And a whole link, m. Blurred depth looks like a thinner link, so more freedom shifts the fit."""
_FACING = 0.25, 0.55
"""Cosines to the line of sight between which a surface comes to count. Edges have flying pixels."""
_REWEIGHTINGS = 2
_KEYS = 256
"""Of patches along one axis of a link."""


class Nearest(NamedTuple):
    """For each of N points, the nearest place on the arms."""

    distance: Array
    """(N,) negative inside."""
    normal: Array
    """(N, 3) outward."""
    piece: Array
    local: Array
    """(N, 3) the place, in its piece's frame."""

    def where(self, mask: Array) -> "Nearest":
        return Nearest(*(each[mask] for each in self))


class Step(NamedTuple):
    change: Array
    """(M,) to add to the motion."""
    covariance: Array
    """(M, M) of the motion."""
    misses: Array
    """(N,) what remains of each distance."""


@njit(cache=True, fastmath={"contract", "reassoc"})
def _nearest(
    points: Points, views: Array, poses: Array, body: Body, pieces: Array
) -> tuple[Array, Array, Array, Array]:
    count, planes = len(points), body.planes
    distance, nearest = np.full(count, 1e9), np.zeros(count, np.int64)
    normal, local, here = np.zeros((count, 3)), np.zeros((count, 3)), np.empty(3)
    for i in range(count):
        view = views[i]
        for k in pieces:
            apart = 0.0
            for axis in range(3):
                here[axis] = 0.0
                for row in range(3):
                    offset = points[i, row] - poses[view, k, row, 3]
                    here[axis] += poses[view, k, row, axis] * offset
                apart += (here[axis] - body.centres[k, axis]) ** 2
            if np.sqrt(apart) - body.radii[k] > distance[i]:
                continue
            most, face = -1e9, 0
            for p in range(body.plane_counts[k]):
                height = planes[k, p, 3] + planes[k, p, 0] * here[0]
                height += planes[k, p, 1] * here[1] + planes[k, p, 2] * here[2]
                if height > most:
                    most, face = height, p
                    if most > distance[i]:
                        break
            if most < distance[i]:
                distance[i], nearest[i] = most, k
                for row in range(3):
                    local[i, row], normal[i, row] = here[row] - most * planes[k, face, row], 0.0
                    for axis in range(3):
                        normal[i, row] += poses[view, k, row, axis] * planes[k, face, axis]
    return distance, normal, nearest, local


def nearest_surface(
    points: Points, body: Body, poses: Array, views: Array | None = None, among: Array | None = None
) -> Nearest:
    """`poses` is (K, 4, 4), or (V, K, 4, 4) with (N,) each point's view. `among` masks pieces."""
    if views is None:
        poses, views = poses[None], np.zeros(len(points), int)
    pieces = np.arange(len(body.arm)) if among is None else np.flatnonzero(among)
    return Nearest(*_nearest(np.ascontiguousarray(points, float), views, poses, body, pieces))


def closeness(distance: Array, scale: float) -> Array:
    """The robust weight of a point so far from the surface, from 1 to 0."""
    return 1 / (1 + (distance / scale) ** 2) ** 2


def facing(near: Nearest, points: Points, eye: Array) -> Array:
    """(N,) from 0 for a surface that `eye` sees edge on or from behind, to 1."""
    sight = eye - points
    cosines = np.einsum("ij,ij->i", near.normal, sight) / np.linalg.norm(sight, axis=1)
    return np.interp(cosines, _FACING, (0, 1))


def fit_step(
    body: Body,
    near: Nearest,
    jacobian: Array,
    trust: Array,
    scale: float,
    spreads: Array,
    so_far: Array,
) -> Step:
    """One robust Gauss-Newton step of a motion of M numbers, expected within `spreads` of zero.

    `jacobian` is (N, M), of the distances, and `trust` (N,) weighs the points. Those beyond `scale`
    count for little. The patches are eliminated by their Schur complement.
    """
    links, size = body.frame[near.piece] + 1, len(spreads)
    cells = np.floor(near.local / _PATCH).astype(int) % _KEYS
    keys = np.column_stack([cells, links]) @ _KEYS ** np.arange(4)
    patches = np.unique(keys, return_inverse=True)[1]
    swellings = np.eye(body.frame.max() + 2)[links]
    columns = np.column_stack([jacobian, -swellings, near.distance])
    prior = np.append(spreads, np.full(swellings.shape[1], _SWELLING_SPREAD)) ** -2.0
    pull = prior * np.append(so_far, np.zeros(swellings.shape[1]))
    misses = near.distance
    for _ in range(_REWEIGHTINGS):
        weights = trust * closeness(misses, scale) / scale**2
        weighted = columns * weights[:, None]
        sums = np.column_stack([np.bincount(patches, column) for column in weighted.T])
        means = sums / (np.bincount(patches, weights) + _PATCH_SPREAD**-2)[:, None]
        system = weighted.T @ columns - sums.T @ means
        covariance = np.linalg.inv(system[:-1, :-1] + np.diag(prior))
        change = -covariance @ (system[:-1, -1] + pull)
        misses = (columns - means[patches]) @ np.append(change, 1)
    return Step(change[:size], covariance[:size, :size], misses)
