"""A way of folding a garment, as reflections of the plane. Points are in flat coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.outline import least_box

_FAR = 3.0  # m, beyond any garment


@dataclass(frozen=True, eq=False)
class Crease:
    """A line through `point`. The flap, on the side that `outward` points to, turns over it."""

    point: Array
    outward: Array

    @classmethod
    def bringing(cls, start: Array, goal: Array) -> "Crease":
        """The one that lays `start` on `goal`."""
        return cls((start + goal) / 2, (start - goal) / np.linalg.norm(start - goal))

    @property
    def along(self) -> Array:
        return np.array([-self.outward[1], self.outward[0]])

    def beyond(self, points: Array) -> Array:
        """How far (..., 2) points are into the flap; negative for those that stay."""
        return (points - self.point) @ self.outward

    def mirror(self, points: Array) -> Array:
        return points - 2 * self.beyond(points)[..., None] * self.outward

    def fold(self, points: Array) -> Array:
        return np.where(self.beyond(points)[..., None] > 0, self.mirror(points), points)

    def split(self, shape: shapely.Geometry) -> tuple[shapely.Geometry, shapely.Geometry]:
        """The part of a shape that stays, and its flap."""
        square = _FAR * np.array([[0, -1], [1, -1], [1, 1], [0, 1]])
        side = shapely.Polygon(self.point + square @ [self.outward, self.along])
        return shape - side, shape & side


@dataclass(frozen=True, eq=False)
class Stage:
    """One flap, or two that are apart and turn over together."""

    creases: tuple[Crease, ...]
    sleeves: bool = False

    def fold(self, points: Array) -> Array:
        for crease in self.creases:
            points = crease.fold(points)
        return points

    def fold_layers(self, layers: Sequence[shapely.Geometry]) -> list[shapely.Geometry]:
        """The layers that stay, lowest first, and on them the flaps in reverse order."""
        for crease in self.creases:
            staying, flaps = zip(*map(crease.split, layers), strict=True)
            turned = [shapely.transform(flap, crease.mirror).buffer(0) for flap in flaps[::-1]]
            layers = [layer for layer in (*staying, *turned) if layer.area > 1e-6]
        return list(layers)


@dataclass(frozen=True, eq=False)
class Strategy:
    """A recipe's way of folding, laid on one outline."""

    name: str
    outline: Array
    stages: tuple[Stage, ...]

    def fold(self, points: Array) -> Array:
        """The ideal fold: where flat points end, in cloth with no thickness."""
        for stage in self.stages:
            points = stage.fold(points)
        return points

    @cached_property
    def layers(self) -> list[list[shapely.Geometry]]:
        """The layers, lowest first, before each stage and after the last."""
        layers = [[shapely.Polygon(self.outline)]]
        for stage in self.stages:
            layers.append(stage.fold_layers(layers[-1]))
        return layers

    @cached_property
    def size(self) -> Array:
        """(2,) the sides of the ideal fold's box, the shorter first."""
        shape = shapely.Polygon(self.outline).buffer(0)
        for stage in self.stages:
            shape = shapely.union_all(stage.fold_layers([shape]), grid_size=1e-7)
        return least_box(shapely.get_coordinates(shape))

    @property
    def footprint_share(self) -> float:
        """The area that the ideal fold covers, over the flat garment's."""
        # Layers share their edges but for rounding, which GEOS survives only on a grid.
        whole = shapely.union_all(self.layers[-1], grid_size=1e-8)
        return float(whole.area / self.layers[0][0].area)
