"""How near a folded mesh is to a strategy's ideal fold."""

from dataclasses import dataclass

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.folds.creases import Strategy
from foldback_garments.outline import rigid_fit, turned

MOST_FOLD_ERROR = 0.020  # m
MOST_PROTRUSION = 0.025  # m
_LEAST_LOFT = 0.030  # m that a neat fold may stand over its layers
_LOFT_PER_BENDING_LENGTH = 1.5  # for stiff cloth, if that is more
_STACK_PITCH = 0.004


@dataclass(frozen=True, eq=False)
class Neatness:
    """Lengths are in metres."""

    strategy: Strategy
    ideal: Array
    """(V, 2) the ideal fold, in flat coordinates."""
    fold_error: float
    protrusion: float
    height: float
    most_height: float

    @property
    def worst_share(self) -> float:
        """The largest of the three measures, each over its limit."""
        shares = self.fold_error / MOST_FOLD_ERROR, self.protrusion / MOST_PROTRUSION
        return max(*shares, self.height / self.most_height)

    @property
    def neat(self) -> bool:
        return self.worst_share <= 1


def fitted(points: Array, goal: Array) -> Array:
    """(V, 2) points, turned and shifted to lie nearest their `goal` by least squares."""
    turn, shift = rigid_fit(points, goal)
    return turned(points, turn) + shift


def fold_error(points: Array, ideal: Array) -> float:
    return float(np.linalg.norm(fitted(points, ideal) - ideal, axis=1).mean())


def protrusion(points: Array, ideal: Array, triangles: Array) -> float:
    """The farthest that a fitted point lies outside the union of the ideal fold's triangles."""
    tree = shapely.STRtree(shapely.polygons(ideal[triangles]))
    places = shapely.points(fitted(points, ideal))
    return float(tree.query_nearest(places, return_distance=True, all_matches=False)[1].max())


def thickest_stack(layers: list[shapely.Geometry]) -> int:
    low, high = shapely.total_bounds(layers).reshape(2, 2)
    x, y = np.meshgrid(*map(np.arange, low + _STACK_PITCH / 2, high, [_STACK_PITCH] * 2))
    return int(np.sum([shapely.contains_xy(layer, x, y) for layer in layers], axis=0).max())


def neatness(
    strategy: Strategy,
    mesh: tuple[Array, Array],
    final: Array,
    thickness: float,
    bending_length: float,
) -> Neatness:
    """Of a mesh's flat vertices and triangles, now at (V, 3) `final` with z over the table."""
    flat, triangles = mesh
    ideal, points = strategy.fold(flat), final[:, :2]
    loft = max(_LEAST_LOFT, _LOFT_PER_BENDING_LENGTH * bending_length)
    return Neatness(
        strategy,
        ideal,
        fold_error(points, ideal),
        protrusion(points, ideal, triangles),
        height=float(final[:, 2].max()),
        most_height=thickest_stack(strategy.layers[-1]) * thickness + loft,
    )
