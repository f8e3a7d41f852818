"""Where two hands can take a garment so that all of it lies behind them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.outline import largest_part, turned
from foldback_garments.recognition.silhouette import hull_corners
from foldback_garments.recognition.tracing import resampled

INSET = 0.02
_TIP_RADIUS = 0.04
_TILTS, _EDGE_POINTS = np.radians(np.arange(-36, 37, 3)), 100
_CORNER_TOLERANCE = 0.06
"""How far a corner stands out, over the root of the garment's area."""


@dataclass(frozen=True, eq=False)
class Side:
    """Between two neighbouring corners of the garment's convex hull."""

    picks: Array
    """(2, 2) on the cloth, anticlockwise around it."""
    sharpness: Array = field(default_factory=lambda: np.full(2, np.pi / 2))
    """(2,) how far the hull turns at each, in radians."""
    lead: float = 0.0
    """How far the second hand goes ahead of the first, and so above it while the cloth hangs."""
    offset: float = 0.0
    """Of the cloth's middle from that of the hands, toward the second."""

    @property
    def span(self) -> float:
        return float(np.linalg.norm(self.picks[1] - self.picks[0]))

    @property
    def along(self) -> Array:
        return (self.picks[1] - self.picks[0]) / self.span

    @property
    def outward(self) -> Array:
        return self.along[::-1] * (1, -1)


def inside(shape: shapely.Polygon, places: Array, inset: float) -> Array:
    """The nearest points to (..., 2) places that are `inset` within the edge."""
    core = shape.buffer(-inset, join_style="mitre")
    ring = (shape if core.is_empty else largest_part(core)).exterior
    nearest = ring.interpolate(ring.project(shapely.points(places)))
    return shapely.get_coordinates(nearest).reshape(places.shape)


def corners_of(shape: shapely.Polygon) -> Array:
    """(C, 2) anticlockwise."""
    return hull_corners(shape, _CORNER_TOLERANCE * shape.area**0.5)


def tip_of(shape: shapely.Polygon, corner: Array, slide: float) -> Array:
    """Just inside a corner, however narrow it is, or `slide` farther in."""
    near = shape & shapely.Point(corner).buffer(_TIP_RADIUS + slide)
    inward = shapely.get_coordinates(near.centroid)[0] - corner
    return corner + inward / (np.linalg.norm(inward) + 1e-9) * (INSET + slide)


def sides_of(
    shape: shapely.Polygon, inset: float, least_span: float, slide: float = 0.0
) -> Iterator[Side]:
    """With each pick moved by `slide` toward the other."""
    corners = corners_of(shape)
    headings = (np.roll(corners, -1, 0) - corners) @ [1, 1j]
    turns = np.angle(headings / np.roll(headings, 1))
    for index, heading in enumerate(headings / abs(headings)):
        pair = [index, (index + 1) % len(corners)]
        slid = corners[pair] + slide * np.outer((1, -1), (heading.real, heading.imag))
        side = Side(inside(shape, slid, inset), turns[pair])
        if side.span >= least_span:
            yield side


def staggered(side: Side, shape: shapely.Polygon) -> Side:
    """Tilted so that the least cloth hangs outside the hands, where it would fold over."""
    edge = resampled(shapely.get_coordinates(shape), _EDGE_POINTS) - side.picks.mean(axis=0)
    acrosses = np.array([turned(side.along, tilt) for tilt in _TILTS])
    places, halves = acrosses @ edge.T, side.span / 2 * np.cos(_TILTS)[:, None]
    best = (np.maximum(abs(places) - halves, 0) ** 2).sum(axis=1).argmin()
    ahead = turned(acrosses[best], np.pi / 2)
    lead = -np.sign(edge.mean(axis=0) @ ahead) * (side.picks[1] - side.picks[0]) @ ahead
    return replace(side, lead=lead, offset=(places[best].min() + places[best].max()) / 2)
