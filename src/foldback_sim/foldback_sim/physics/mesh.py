"""From a garment's outline to a mesh of triangles."""

import numpy as np
import shapely
from scipy.spatial import Delaunay

from foldback_core.types import Array

SPACING = 0.017
"""A much coarser mesh locks into a tent where two creases cross."""
_CORNER_TURN = np.radians(35)
_LEAST_ALTITUDE = 0.2
"""Of a triangle, as a share of the spacing."""
_RIM_TOLERANCE, _LEAST_CORNER_GAP, _RIM_CLEARANCE = 0.1, 0.7, 0.55
"""Shares of the spacing too. The last keeps the inner vertices from the rim."""


def areas(flat: Array, triangles: Array) -> Array:
    """Positive for an anticlockwise triangle."""
    (ux, uy), (vx, vy) = ((flat[triangles[:, i]] - flat[triangles[:, 0]]).T for i in (1, 2))
    return (ux * vy - uy * vx) / 2


def _rim(outline: Array, spacing: float) -> Array:
    """Points about `spacing` apart along an outline, among them its corners."""
    ring = shapely.LinearRing(outline).simplify(_RIM_TOLERANCE * spacing)
    points = shapely.get_coordinates(ring)
    sides = np.diff(points, axis=0) @ [1, 1j]
    along = np.concatenate([[0], np.abs(sides).cumsum()])
    turns = np.abs(np.angle(sides / np.roll(sides, 1)))
    corners = [along[turns.argmax()]]
    for index in np.argsort(-turns)[: (turns > _CORNER_TURN).sum()]:
        apart = np.abs(along[index] - corners)
        if np.minimum(apart, along[-1] - apart).min() > _LEAST_CORNER_GAP * spacing:
            corners.append(along[index])
    corners.sort()
    places = [
        np.linspace(a, b, max(1, round((b - a) / spacing)), endpoint=False)
        for a, b in zip(corners, [*corners[1:], corners[0] + along[-1]], strict=True)
    ]
    return shapely.get_coordinates(ring.interpolate(np.concatenate(places) % along[-1]))


def _grid(outline: Array, spacing: float) -> Array:
    low, high = outline.min(axis=0), outline.max(axis=0)
    lines = [
        np.linspace(a, b, round((b - a) / spacing) + 1) for a, b in zip(low, high, strict=True)
    ]
    grid = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1)
    # A square's two diagonals tie. This nudge alternates them, so the cloth bends alike both ways.
    odd = np.indices(grid.shape[:2]).sum(axis=0) % 2
    grid[..., 0] += 1e-5 * odd * (-1.0) ** np.arange(len(grid))[:, None] * np.sign(grid[..., 1])
    return grid.reshape(-1, 2)


def triangulate(outline: Array, spacing: float = SPACING) -> tuple[Array, Array]:
    """(V, 2) vertices about `spacing` apart and (F, 3) triangles that fill a (K, 2) outline."""
    rim, grid = _rim(outline, spacing), _grid(outline, spacing)
    polygon = shapely.make_valid(shapely.Polygon(rim))
    inside = polygon.buffer(-_RIM_CLEARANCE * spacing)
    vertices = np.vstack([rim, grid[shapely.contains_xy(inside, *grid.T)]])
    triangles = Delaunay(vertices).simplices.astype(np.int64)
    corners = vertices[triangles]
    middles = (corners + np.roll(corners, 1, axis=1)) / 2
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    kept = (
        shapely.contains_xy(polygon, *corners.mean(axis=1).T)
        & shapely.contains_xy(polygon.buffer(_RIM_TOLERANCE * spacing), *middles.T).all(axis=0)
        & (2 * np.abs(areas(vertices, triangles)) / longest > _LEAST_ALTITUDE * spacing)
    )
    used, triangles = np.unique(triangles[kept], return_inverse=True)
    return vertices[used], triangles.reshape(-1, 3)
