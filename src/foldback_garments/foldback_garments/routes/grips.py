"""Where on a flap the hands pick. Points are in the ideal fold's flat coordinates."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.folds.creases import Crease

_PITCH = 0.003
_CORNER_SOFTNESS = 0.002
"""Points this much less far out than the farthest count e times less toward a corner."""


@dataclass(frozen=True, eq=False)
class Grip:
    """A point of a ring that runs just inside the flap's edge."""

    ring: shapely.LinearRing
    position: float
    """Along the ring."""
    inward: int
    """The way along the ring toward the flap's middle: 1 or -1."""

    def point(self, slide: float = 0.0) -> Array:
        """The pick, or the one `slide` metres toward the middle."""
        position = self.slid(slide).position % self.ring.length
        return shapely.get_coordinates(self.ring.interpolate(position))[0]

    def slid(self, slide: float) -> "Grip":
        return replace(self, position=self.position + self.inward * slide)


def inner_ring(shape: shapely.Geometry, inset: float) -> shapely.LinearRing:
    """Anticlockwise, and empty if the shape is nowhere wider than twice the inset."""
    inner = max(shapely.get_parts(shape.buffer(-inset, join_style="mitre")), key=shapely.area)
    return shapely.orient_polygons(inner).exterior


def grip_near(ring: shapely.LinearRing, point: Array, inward: int = 1) -> Grip:
    return Grip(ring, ring.project(shapely.Point(point)), inward)


def corner_grips(ring: shapely.LinearRing, flap: Crease, angle: float) -> tuple[Grip, Grip]:
    """Both free corners: the points that lie farthest out at `angle` to each side of the flap."""
    points = shapely.get_coordinates(ring.segmentize(_PITCH))
    grips = []
    for side in (-1, 1):
        reach = points @ (np.cos(angle) * flap.outward + side * np.sin(angle) * flap.along)
        weights = np.exp((reach - reach.max()) / _CORNER_SOFTNESS)
        grips.append(grip_near(ring, np.average(points, axis=0, weights=weights), -side))
    return grips[0], grips[1]


def middle_grip(ring: shapely.LinearRing, flap: Crease, angle: float) -> Grip:
    """For one hand: between the free corners."""
    first, second = corner_grips(ring, flap, angle)
    return Grip(ring, first.position + (second.position - first.position) % ring.length / 2, 1)
