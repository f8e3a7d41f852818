"""A way of folding a garment, as reflections of the table's plane."""

from dataclasses import dataclass

import numpy as np

from foldback_core.types import Array

GRIP_SPACING = 0.05
"""Between an arm's places to pick. It exceeds the exclusion radius, so that a retry exists."""


@dataclass(frozen=True, eq=False)
class Fold:
    """One stage. Points are x and y in `base`, as they would be after perfect earlier stages."""

    crease: Array
    """A point on the crease."""
    side: Array
    """The crease's unit normal, toward the cloth that is turned over."""
    grips: dict[int, Array]
    """Per arm, (3, 2) places along the edge where it may pick, the favourite first."""

    def reach(self, points: Array) -> Array:
        """How far points lie from the crease, on the side that is turned over."""
        return (points - self.crease) @ self.side

    def apply(self, points: Array) -> Array:
        return points - 2 * np.maximum(self.reach(points), 0)[..., None] * self.side


@dataclass(frozen=True, eq=False)
class Strategy:
    name: str
    folds: tuple[Fold, ...]
    preferred: bool
    """Whether the demonstrator uses it in this pose. The scorer accepts any valid strategy."""
