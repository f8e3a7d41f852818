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

_PITCH = 0.005  # m between the points of an edge
_BLUR = 1.0  # points
_SHADOW_MARGIN = 0.02  # m around what an arm hides
_LEAST_SEEN = 12  # points
_ROUNDS = 12
_OUTLYING = 0.015  # m, beyond which a point pulls no harder
_DRIFT_SCALES = (0.04, 0.03, 0.02, 0.015, 0.015)  # m, beyond which it pulls less, in each round
_DRIFT_STIFFNESS = 16.0  # as many points as say that the garment has not moved
_TURNING_ARM = 0.25  # m, at which a turn counts as a shift
_EDGE_RADIUS = 0.05  # m, within which the edge moves a point
_STRAY = 0.035  # m from the outline, beyond which it does not
_STIFFNESS = 5.0  # as many points as say that the cloth there has not moved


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


def _misses(ring: Array, edge: Array) -> tuple[Array, Array, Array]:
    """For each point of the edge: its distance from the ring, that ring's normal, and the miss
    along the normal."""
    normals = turned(np.roll(ring, -1, 0) - np.roll(ring, 1, 0), np.pi / 2)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    gaps, nearest = KDTree(ring).query(edge)
    return gaps, normals[nearest], ((edge - ring[nearest]) * normals[nearest]).sum(axis=1)


def _drift(ring: Array, edge: Array) -> Callable[[Array], Array]:
    """The small turn and shift of a garment that should not have moved.

    Arms hide much of its edge, and their shadows may pass for cloth. So far points count for next
    to nothing, and it stays where it was in any direction that the rest leave open.
    """
    middle, motion = ring.mean(axis=0), np.zeros(3)
    arms = turned(edge - middle, np.pi / 2) / _TURNING_ARM

    def moved(points: Array) -> Array:
        return turned(points - middle, motion[2] / _TURNING_ARM) + middle + motion[:2]

    for scale in _DRIFT_SCALES:
        gaps, normals, misses = _misses(moved(ring), edge)
        slopes = np.column_stack([normals, (normals * arms).sum(axis=1)])
        weighted = slopes.T / (1 + (gaps / scale) ** 2) ** 2
        stiffness = weighted @ slopes + _DRIFT_STIFFNESS * np.eye(3)
        motion += np.linalg.solve(stiffness, weighted @ misses - _DRIFT_STIFFNESS * motion)
    return moved


def locator(expected: shapely.Polygon, view: Observation) -> Callable[[Array], Array]:
    """Where the cloth is that was expected at (..., 2) points: by the outline, then the edge."""
    edge, ring = seen_edge(Silhouette.of(view), view), ring_of(expected)
    moved = _drift(ring, edge)
    gaps, normals, misses = _misses(moved(ring), edge)

    def locate(points: Array) -> Array:
        squared = ((edge - (points := moved(points))[..., None, :]) ** 2).sum(axis=-1)
        weighted = normals.T * (np.exp(-squared / _EDGE_RADIUS**2) * (gaps < _STRAY))[..., None, :]
        stiffness = weighted @ normals + _STIFFNESS * np.eye(2)
        return points + np.linalg.solve(stiffness, (weighted @ misses)[..., None])[..., 0]

    return locate
