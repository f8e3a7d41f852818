"""From a garment's outline to the mesh and constraints that the cloth engine steps."""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import Delaunay

from foldback_core.types import Array
from foldback_sim.physics.xpbd import Fabric

SPACING = 0.025
_OVERHANG = (0.75, 1.03, 2.0), (0.88, 0.93, 1.0)
"""By resilience, the share of an elastic strip's overhang that one which creases can hold."""


class Material(NamedTuple):
    bending_length: float
    """Peirce's, in metres."""
    resilience: float
    """The curvature at which the cloth starts to crease, times its bending length."""
    give: float
    """Its compliance in compression. Too little locks a crease; too much crumples a sleeve."""
    friction: float


def triangulate(outline: Array) -> tuple[Array, Array]:
    """(V, 2) vertices about `SPACING` apart and (F, 3) triangles that fill a (K, 2) outline."""
    polygon = shapely.Polygon(outline)
    rim = [
        np.linspace(a, b, max(1, round(np.linalg.norm(b - a) / SPACING)), endpoint=False)
        for a, b in zip(outline, np.roll(outline, -1, axis=0), strict=True)
    ]
    low, high = outline.min(axis=0), outline.max(axis=0)
    lines = [
        np.linspace(a, b, round((b - a) / SPACING) + 1) for a, b in zip(low, high, strict=True)
    ]
    grid = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1)
    # A square's two diagonals tie. This nudge alternates them, so the cloth bends alike both ways.
    odd = np.indices(grid.shape[:2]).sum(axis=0) % 2
    grid[..., 0] += 1e-5 * odd * (-1.0) ** np.arange(len(grid))[:, None] * np.sign(grid[..., 1])
    inner = grid[shapely.contains_xy(polygon.buffer(-0.6 * SPACING), grid[..., 0], grid[..., 1])]
    vertices = np.concatenate([*rim, inner])
    triangles = Delaunay(vertices).simplices.astype(np.int64)
    inside = shapely.contains_xy(polygon, *vertices[triangles].mean(axis=1).T)
    return vertices, triangles[inside & (_areas(vertices, triangles) > 0.05 * SPACING**2)]


def _areas(flat: Array, triangles: Array) -> Array:
    return np.abs(np.linalg.det(flat[triangles[:, 1:]] - flat[triangles[:, :1]])) / 2


def _hinge_weights(flat: Array, hinges: Array, rigidity: float) -> Array:
    """Weights that vanish on any flat placement, scaled so that they measure the hinge's angle."""
    affine = np.concatenate([flat[hinges], np.ones((len(hinges), 4, 1))], axis=2)
    weights = np.linalg.svd(affine.transpose(0, 2, 1))[2][:, -1]
    first, second = _areas(flat, hinges[:, :3]), _areas(flat, hinges[:, [0, 1, 3]])
    squared_length = ((flat[hinges[:, 0]] - flat[hinges[:, 1]]) ** 2).sum(axis=1)
    scale = squared_length / (2 * first * weights[:, 2]) * np.sqrt(rigidity / (first + second))
    return np.ascontiguousarray(weights * scale[:, None])


def make_fabric(flat: Array, triangles: Array, material: Material, table_z: float) -> Fabric:
    """The constraints of a flat mesh."""
    opposite: dict[tuple[int, int], list[int]] = {}
    for a, b, c in np.concatenate([np.roll(triangles, n, axis=1) for n in range(3)]).tolist():
        opposite.setdefault((min(a, b), max(a, b)), []).append(c)
    # Shuffled, so that solving the edges in turn pulls in no one direction.
    edges = np.random.default_rng(0).permutation(np.array(list(opposite)))
    hinges = np.array([(*edge, *rest) for edge, rest in opposite.items() if len(rest) == 2])
    elastic_length = material.bending_length / np.interp(material.resilience, *_OVERHANG)
    rigidity = 9.81 * elastic_length**3 * len(flat) / _areas(flat, triangles).sum()
    lengths = np.linalg.norm(flat[edges[:, 0]] - flat[edges[:, 1]], axis=1)
    weights = _hinge_weights(flat, hinges, rigidity)
    areas = _areas(flat, hinges[:, :3]) + _areas(flat, hinges[:, [0, 1, 3]])
    limits = material.resilience / material.bending_length * np.sqrt(rigidity * areas) / 2
    return Fabric(
        triangles,
        edges,
        lengths,
        hinges,
        weights,
        limits,
        material.give,
        material.friction,
        table_z,
    )
