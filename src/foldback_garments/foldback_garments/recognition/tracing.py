"""The edge of a garment's points seen from above: their alpha shape, found on a grid."""

import fpsample
import numpy as np
import shapely
from contourpy import contour_generator
from scipy import ndimage
from scipy.spatial import KDTree

from foldback_core.types import Array

_AREA_CELL = 0.02
_RADIUS, _LEAST_RADIUS = 0.85, 0.008
"""Of the disc that is rolled around the points: over their spacing, and in metres."""
_CELLS_PER_RADIUS = 2
_LEAST_PIECE = 0.02
"""A piece with a smaller share of the points is a speck, and no part of the garment."""
_WIDEST_SHADOW = 0.15
_SMOOTHING, _OUTLINE_SPACING = 0.006, 0.012
_ON_EDGE = 0.015
"""A landmark this near the traced edge is a point of the outline."""


def spread_out(points: Array, count: int) -> Array:
    """The indices of at most `count` of the points, by farthest-point sampling as ingest does."""
    if len(points) <= count:
        return np.arange(len(points))
    return fpsample.bucket_fps_kdline_sampling(points, count, h=5, start_idx=0)


def point_spacing(points: Array) -> float:
    """The side of the square that each of (N, 2) points has to itself."""
    cells = np.floor(points / _AREA_CELL).astype(np.int64)
    return _AREA_CELL * float(np.sqrt(len(np.unique(cells @ [2**24, 1])) / len(points)))


def trace(points: Array, spacing: float) -> Array:
    """(K, 2) those of the (N, 2) points that are on the outer edge, anticlockwise.

    Holes are ignored, and pieces that an arm's shadow has parted are joined.
    """
    radius = max(_RADIUS * spacing, _LEAST_RADIUS)
    cells, nearest, covered = _cover(points, radius)
    pieces = ndimage.label(covered)[0][*cells.T]
    if len(bridges := _bridges(points, pieces, radius)):
        points = np.concatenate([points, bridges])
        _, nearest, covered = _cover(points, radius)
    lines = contour_generator(z=covered.T, line_type="Separate").lines(0.5)
    outer = max((shapely.Polygon(line) for line in lines), key=lambda polygon: polygon.area)
    around = shapely.get_coordinates(shapely.geometry.polygon.orient(outer))
    touched = nearest[*np.rint(around).astype(int).T]
    fresh = touched != np.roll(touched, 1)
    return points[touched[fresh] if fresh.any() else touched[:1]]


def resampled(ring: Array, count: int) -> Array:
    """`count` points, evenly spaced along a closed (K, 2) ring."""
    closed = np.vstack([ring, ring[:1]])
    lengths = np.concatenate([[0], np.hypot(*np.diff(closed, axis=0).T).cumsum()])
    places = np.linspace(0, lengths[-1], count, endpoint=False)
    return np.column_stack([np.interp(places, lengths, axis) for axis in closed.T])


def tidied(edge: Array, landmarks: Array) -> Array:
    """A simple polygon from an evenly spaced edge: smooth, but sharp at the (L, 2) landmarks."""
    length = shapely.LinearRing(edge).length
    smooth = ndimage.gaussian_filter1d(edge, _SMOOTHING * len(edge) / length, axis=0, mode="wrap")
    ring = resampled(smooth, round(length / _OUTLINE_SPACING))
    gaps, nearest = KDTree(ring).query(landmarks)
    ring[nearest[gaps < _ON_EDGE]] = landmarks[gaps < _ON_EDGE]
    # An opening removes the spurs that stray points make, and the places where the edge touches.
    whole = shapely.make_valid(shapely.Polygon(ring)).buffer(-0.001, join_style="mitre")
    parts = shapely.get_parts(whole.buffer(0.001, join_style="mitre"))
    largest = shapely.Polygon(max(parts, key=shapely.area).exterior)
    return shapely.get_coordinates(shapely.geometry.polygon.orient(largest))[:-1]


def _cover(points: Array, radius: float) -> tuple[Array, Array, Array]:
    """Each point's cell; and for each cell its nearest point, and whether that is in `radius`."""
    border = _CELLS_PER_RADIUS + 2
    cells = np.rint((points - points.min(axis=0)) * _CELLS_PER_RADIUS / radius).astype(int) + border
    owners = np.full(cells.max(axis=0) + border + 1, -1)
    owners[*cells.T] = np.arange(len(points))
    distances, indices = ndimage.distance_transform_edt(owners < 0, return_indices=True)
    return cells, owners[*indices], distances <= _CELLS_PER_RADIUS


def _bridges(points: Array, pieces: Array, radius: float) -> Array:
    """Points that fill the gap between the largest piece and each other one."""
    counts = np.bincount(pieces)
    _, *others = np.argsort(-counts)[: np.count_nonzero(counts > _LEAST_PIECE * len(points)) or 1]
    joined, bridges = points[pieces == counts.argmax()], [np.zeros((0, 2))]
    for other in others:
        piece = points[pieces == other]
        gaps, across = KDTree(joined).query(piece)
        if gaps.min() < _WIDEST_SHADOW:
            shore = gaps < gaps.min() + 2 * radius
            steps = int(gaps.min() / radius) + 4
            bridges.append(np.linspace(piece[shore], joined[across[shore]], steps).reshape(-1, 2))
            joined = np.concatenate([joined, piece])
    return np.concatenate(bridges)
