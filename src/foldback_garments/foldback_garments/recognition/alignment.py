"""Fitting an expected outline to the edge that the camera sees."""

from collections.abc import Callable

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from foldback_core.remedies.sight import off_cloth
from foldback_core.types import Array, Observation
from foldback_garments.outline import rigid_fit, turned
from foldback_garments.recognition.silhouette import Silhouette
from foldback_garments.recognition.tracing import resampled

_PITCH = 0.005  # m between the points of an edge
_BLUR = 1.0  # points
_SHADOW_MARGIN = 0.02  # m around what an arm hides
_LEAST_SEEN = 12  # points
_MOST_ROUNDS = 80  # a square that has turned by 35 degrees takes about 30
_SETTLED = 0.0002  # m, and rad: a round that moves the fit less is the last
_OUTLYING = 0.015  # m, beyond which a point pulls no harder
_THINNING = 3  # one point of the edge in this many is read
_SLIDE = 0.004  # m by which a whole garment usually slides; it and the next four are deviations
_BEND = 0.012  # m by which a part of it moves
_BEND_LENGTH = 0.14  # m, over which the cloth moves together
_SWELL = 0.005  # m by which the whole mask is too large or too small
_EDGE_NOISE = 0.018  # m; it is large, since neighbouring points err together
_STRAYS = (0.03, 0.025, 0.02)  # m, beyond which a point counts for less, in each round
_BARE_SLACK = 0.5  # of a pick's usual reach to the cloth
_FARTHEST_SLIP = 0.12  # m
_GRIP = 0.025  # m of the nearest cloth, in whose middle such a pick is put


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
    for _ in range(_MOST_ROUNDS):
        before, (gaps, nearest) = [turn, *shift], tree.query(turned(edge - shift, -turn))
        turn, shift = rigid_fit(ring[nearest], edge, 1 / np.maximum(gaps, _OUTLYING))
        if np.allclose(before, [turn, *shift], rtol=0, atol=_SETTLED):
            break
    return turn, shift


def _misses(ring: Array, edge: Array) -> tuple[Array, Array, Array]:
    """For each point of the edge: its distance from the ring, that ring's normal, and the miss
    along the normal."""
    normals = turned(np.roll(ring, -1, 0) - np.roll(ring, 1, 0), np.pi / 2)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    gaps, nearest = KDTree(ring).query(edge)
    return gaps, normals[nearest], ((edge - ring[nearest]) * normals[nearest]).sum(axis=1)


def _covariance(points: Array, others: Array) -> Array:
    squared = ((points[..., None, :] - others) ** 2).sum(axis=-1)
    return _SLIDE**2 + _BEND**2 * np.exp(-squared / (2 * _BEND_LENGTH**2))


def locator(expected: shapely.Polygon, view: Observation) -> Callable[[Array], Array]:
    """Where the cloth is that was expected at (..., 2) points.

    The cloth's motion is a Gaussian process, of which the edge shows only the part along its
    normal. So cloth stays where it was expected in any direction that the view leaves open.
    """
    edge, ring = seen_edge(Silhouette.of(view), view)[::_THINNING], ring_of(expected)
    prior, weights = _covariance(edge, edge), np.zeros_like(edge)
    for stray in _STRAYS:
        gaps, normals, misses = _misses(ring, edge - (moved := prior @ weights))
        noise = np.diag((_EDGE_NOISE * (1 + (gaps / stray) ** 2)) ** 2) + _SWELL**2
        seen = misses + (normals * moved).sum(axis=1)
        weights = np.linalg.solve(prior * (normals @ normals.T) + noise, seen)[:, None] * normals

    def locate(points: Array) -> Array:
        about = points + _covariance(points, edge) @ weights
        return points + _covariance(about, edge) @ weights

    return locate


def onto_cloth(picks: Array, view: Observation) -> Array:
    """(N, 2) picks, of which any that the camera sees bare is moved to the nearest cloth.

    A corner that has slipped from a hand lies farther in than the `locator` will follow it.
    """
    picks, cloth = picks.copy(), view.garment_points[:, :2]
    for pick in picks:
        if off_cloth(pick[None], view, _BARE_SLACK) and in_view(pick[None], view)[0]:
            gaps = np.linalg.norm(cloth - pick, axis=1)
            if gaps.min() < _FARTHEST_SLIP:
                pick[:] = cloth[gaps < gaps.min() + _GRIP].mean(axis=0)
    return picks
