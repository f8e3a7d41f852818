"""Joining panels of cloth, which may overlap, into the one outline that shows from above."""

from typing import NamedTuple

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.outline import largest_part

_MIRROR = np.array([-1, 1])
_SEAM = 1e-4
"""Panels are grown by this share of the garment's size, so that those that touch are one."""
_PITCH = 0.03
"""Between an outline's points, as a share of the garment's size."""


class Half(NamedTuple):
    """One side of a garment, drawn toward +x."""

    panels: list[shapely.Geometry]
    landmarks: dict[str, Array]


class Panels(NamedTuple):
    """A whole garment, about 1 in size."""

    points: Array
    """(K, 2), anticlockwise."""
    landmarks: dict[str, Array]


def heading(degrees: float) -> Array:
    """Unit vectors along a limb that is turned from -y toward +x, and across it outward."""
    sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    return np.array([[sin, -cos], [cos, sin]])


def sewn(left: Half, right: Half) -> Panels:
    mirrored = shapely.transform(left.panels, lambda places: places * _MIRROR)
    panels = shapely.make_valid([*mirrored, *right.panels])
    shape = largest_part(shapely.union_all(shapely.buffer(panels, _SEAM, join_style="bevel")))
    ring = shapely.orient_polygons(shape.simplify(10 * _SEAM)).exterior.segmentize(_PITCH)
    landmarks = {f"{name}_left": point * _MIRROR for name, point in left.landmarks.items()}
    landmarks |= {f"{name}_right": point for name, point in right.landmarks.items()}
    return Panels(shapely.get_coordinates(ring)[:-1], landmarks)
