"""Any shape as a few convex pieces that hold it, each with few corners and faces."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from foldback_core.robot.shapes import Shape, spread_directions
from foldback_core.types import Array

_MOST_CUTS = 3
"""One after another, so a mesh has at most 8 pieces."""
_CUT_PLACES = (0.2, 0.35, 0.5, 0.65, 0.8)
"""As shares of a piece's width."""
_LEAST_SAVING = 0.15
"""A cut must take this share off a piece's volume."""
_SAMPLES = 600
_MOST_FACES = 40
_SAME_FACE = np.cos(np.radians(12))
_WIDEST_BEVEL = np.cos(np.radians(28))
"""Planes are added at edges and corners, so that a distance there is at most an eighth short."""
_DIRECTIONS = spread_directions(200)
_MOST_CORNERS = 64


class Piece(NamedTuple):
    corners: Array
    """(V, 3)"""
    planes: Array
    """(P, 4) times (x, y, z, 1), how far a point is outside each."""


def _hull(points: Array) -> ConvexHull:
    """Joggled, since a mesh may be flat."""
    return ConvexHull(points, qhull_options="QJ")


def _normals(hull: ConvexHull) -> Array:
    """Of the largest faces, and then of the bevels."""
    first, second, third = hull.points[hull.simplices.T]
    areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
    faces = hull.equations[:, :3]
    normals: list[Array] = []
    while areas.any() and len(normals) < _MOST_FACES:
        normals.append(faces[areas.argmax()])
        areas[faces @ normals[-1] > _SAME_FACE] = 0
    while (nearest := (_DIRECTIONS @ np.transpose(normals)).max(axis=1)).min() < _WIDEST_BEVEL:
        normals.append(_DIRECTIONS[nearest.argmin()])
    return np.array(normals)


def _piece(points: Array) -> Piece:
    hull = _hull(points)
    corners, normals = points[hull.vertices], _normals(hull)
    planes = np.column_stack([normals, -(corners @ normals.T).max(axis=0)])
    if len(corners) > _MOST_CORNERS:
        corners = corners[np.unique((corners @ _DIRECTIONS.T).argmax(axis=0))]
    return Piece(corners, planes)


def _best_cut(vertices: Array, faces: Array) -> tuple[Array, Array] | None:
    """The normal and a point of the plane across an axis that saves the most volume."""
    from trimesh import Trimesh, sample

    points = sample.sample_surface(Trimesh(vertices, faces, process=False), _SAMPLES, seed=0)[0]
    least, best = (1 - _LEAST_SAVING) * _hull(points).volume, None
    for normal in np.eye(3):
        along = points @ normal
        for place in along.min() + np.ptp(along) * np.array(_CUT_PLACES):
            halves = points[along < place], points[along >= place]
            volume = sum(_hull(h).volume if len(h) > 4 else np.inf for h in halves)
            if volume < least:
                least, best = volume, (normal, place * normal)
    return best


def _split(vertices: Array, faces: Array, cuts: int) -> list[Piece]:
    from trimesh.intersections import slice_faces_plane

    if not cuts or (cut := _best_cut(vertices, faces)) is None:
        return [_piece(vertices)]
    halves = (slice_faces_plane(vertices, faces, side * cut[0], cut[1]) for side in (1, -1))
    return [piece for half in halves for piece in _split(half[0], half[1], cuts - 1)]


def convex_pieces(shape: Shape) -> list[Piece]:
    if shape.is_convex:
        return [_piece(shape.vertices)]
    return _split(shape.vertices, shape.faces, _MOST_CUTS)
