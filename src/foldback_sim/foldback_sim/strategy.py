"""A way of folding a garment, as reflections of the table's plane."""

from dataclasses import dataclass

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_sim.cell.garment import Garment

GRIP_SPACING = 0.05
"""Between an arm's places to pick. It exceeds the exclusion radius, so that a retry exists."""
INSET = 0.015
"""How far inside the edge the fingers close."""
ASTRIDE = (0.5, -0.5)
"""One hand's places, in steps from the edge's middle. Any farther, and a corner hangs and tucks."""


@dataclass(frozen=True, eq=False)
class Fold:
    """One stage. Points are x and y in `base`, as they would be after perfect earlier stages."""

    crease: Array
    """A point on the crease."""
    side: Array
    """The crease's unit normal, toward the cloth that is turned over."""
    grips: dict[int, Array]
    """Per arm, (2 or 3, 2) places along the edge where it may pick, the favourite first."""
    flattens: bool = False
    """The cloth beyond the crease is out of place at the start, and this stage lays it flat."""

    def reach(self, points: Array) -> Array:
        """How far points lie from the crease, on the side that is turned over."""
        return (points - self.crease) @ self.side

    def apply(self, points: Array) -> Array:
        if self.flattens:
            return points
        return points - 2 * np.maximum(self.reach(points), 0)[..., None] * self.side

    def on_table(self, garment: Garment) -> "Fold":
        """This fold, given in the garment's flat coordinates, as the garment lies."""
        grips = {arm: garment.on_table(spots) for arm, spots in self.grips.items()}
        side = garment.on_table(self.side) - garment.centre
        return Fold(garment.on_table(self.crease), side, grips, self.flattens)


@dataclass(frozen=True, eq=False)
class Strategy:
    name: str
    folds: tuple[Fold, ...]
    preferred: bool
    """Whether the demonstrator uses it in this pose. The scorer accepts any valid strategy."""


def bringing(start: Array, goal: Array, grips: dict[int, Array]) -> Fold:
    """The fold that lays the point `start` on `goal`."""
    return Fold((start + goal) / 2, (start - goal) / np.linalg.norm(start - goal), grips)


def along_edge(outline: Array, first: Array, toward: Array, steps: tuple[float, ...]) -> Array:
    """Places just inside an outline, `steps` of `GRIP_SPACING` from the one nearest `first`.

    Positive steps set out along the edge in the direction `toward`.
    """
    inner = shapely.Polygon(outline).buffer(-INSET, join_style="mitre")
    rim = max(shapely.get_parts(inner), key=shapely.area).exterior
    walk = rim.project(shapely.Point(first)) + np.linspace(-0.2, 0.2, 401)
    points = shapely.get_coordinates(rim.interpolate(walk % rim.length))
    ahead, behind = points[200:], points[200::-1]
    if (ahead[30] - behind[30]) @ toward < 0:
        ahead, behind = behind, ahead
    spots = []
    for step in steps:
        path = ahead if step > 0 else behind
        distances = np.linalg.norm(path - path[0], axis=1)
        spots.append(path[np.argmax(distances >= abs(step) * GRIP_SPACING)])
    return np.array(spots)
