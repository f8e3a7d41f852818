"""Where two hands can take a garment so that all of it lies behind them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.outline import largest_part
from foldback_garments.recognition.silhouette import hull_corners

_CORNER_TOLERANCE = 0.06
"""How far a corner stands out, over the root of the garment's area."""


@dataclass(frozen=True, eq=False)
class Side:
    """Between two neighbouring corners of the garment's convex hull."""

    picks: Array
    """(2, 2) on the cloth, anticlockwise around it."""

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


def sides_of(
    shape: shapely.Polygon, inset: float, least_span: float, slide: float = 0.0
) -> Iterator[Side]:
    """With each pick moved by `slide` toward the other."""
    corners = hull_corners(shape, _CORNER_TOLERANCE * shape.area**0.5)
    headings = (np.roll(corners, -1, 0) - corners) @ [1, 1j]
    for index, heading in enumerate(headings / abs(headings)):
        pair = [index, (index + 1) % len(corners)]
        slid = corners[pair] + slide * np.outer((1, -1), (heading.real, heading.imag))
        side = Side(inside(shape, slid, inset))
        if side.span >= least_span:
            yield side
