"""Fitting an expected outline to the edge that the camera sees."""

from collections.abc import Callable

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from foldback_core.types import Array, Observation
from foldback_garments.outline import rigid_fit, turned
from foldback_garments.recognition.silhouette import Silhouette
from foldback_garments.recognition.tracing import resampled

_PITCH, _BLUR = 0.005, 1.0
_SHADOW_MARGIN, _LEAST_SEEN = 0.02, 12
_ROUNDS, _OUTLYING = 12, 0.015
_EDGE_RADIUS, _STRAY, _STIFFNESS = 0.05, 0.035, 2.0
"""Edge points within the radius move a point, as far as they outweigh so many that say "stay"."""


def ring_of(shape: shapely.Polygon) -> Array:
    return resampled(shapely.get_coordinates(shape), max(int(shape.length / _PITCH), _LEAST_SEEN))


def in_view(places: Array, view: Observation) -> Array:
    """(N,) whether no arm hides each of (N, 2) places on the table."""
    if not len(view.robot):
        return np.ones(len(places), bool)
    rays, floor = view.robot - view.viewpoint, view.table_height(*places.mean(axis=0))
    lengths = (floor - view.viewpoint[2]) / np.minimum(rays[:, 2:], -_PITCH)
    shadows = view.viewpoint[:2] + rays[:, :2] * lengths
    for axis, along in enumerate(places.T):
        off = abs(shadows[:, axis] - (along.min() + along.max()) / 2)
        shadows = shadows.compress(off < np.ptp(along) / 2 + _SHADOW_MARGIN, axis=0)
    tree = KDTree(shadows, balanced_tree=False, compact_nodes=False)
    return np.isinf(tree.query(places, distance_upper_bound=_SHADOW_MARGIN)[0])


def seen_edge(seen: Silhouette, view: Observation) -> Array:
    """(K, 2) the garment's own edge, without that of an arm's shadow."""
    edge = ndimage.gaussian_filter1d(ring_of(seen.shape), _BLUR, axis=0, mode="wrap")
    visible = in_view(edge, view)
    return edge[visible] if visible.sum() >= _LEAST_SEEN else edge


def alignment(ring: Array, edge: Array) -> tuple[float, Array]:
    """The turn and shift that lay a `ring_of` on the seen edge, by iterative closest points."""
    tree, turn, shift = KDTree(ring), 0.0, np.zeros(2)
    for _ in range(_ROUNDS):
        gaps, nearest = tree.query(turned(edge - shift, -turn))
        turn, shift = rigid_fit(ring[nearest], edge, 1 / np.maximum(gaps, _OUTLYING))
    return turn, shift


def locator(expected: shapely.Polygon, view: Observation) -> Callable[[Array], Array]:
    """Where the cloth is that was expected at (..., 2) points: by the outline, then the edge."""
    edge, ring = seen_edge(Silhouette.of(view), view), ring_of(expected)
    turn, shift = alignment(ring, edge)
    ring = turned(ring, turn) + shift
    normals = turned(np.roll(ring, -1, 0) - np.roll(ring, 1, 0), np.pi / 2)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    gaps, nearest = KDTree(ring).query(edge)
    normals, misses = normals[nearest], ((edge - ring[nearest]) * normals[nearest]).sum(axis=1)

    def locate(points: Array) -> Array:
        points = turned(points, turn) + shift
        squared = ((edge - points[..., None, :]) ** 2).sum(axis=-1)
        weighted = normals.T * (np.exp(-squared / _EDGE_RADIUS**2) * (gaps < _STRAY))[..., None, :]
        stiffness = weighted @ normals + _STIFFNESS * np.eye(2)
        return points + np.linalg.solve(stiffness, (weighted @ misses)[..., None])[..., 0]

    return locate
