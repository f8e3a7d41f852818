"""The garment from above, from the points that a log keeps, and what of it is out of place."""

from dataclasses import dataclass

import numpy as np
import shapely

from foldback_core.types import Array

_PERIMETER = 0.2
"""A triangle between neighbouring points is cloth if its perimeter is below this, m."""
_ALLOWANCE = 0.01
"""Cloth this near the expected outline is in its place, m."""
_RAISED = 0.025
"""Cloth this far over the garment's median height stands up, m."""
_SPOT = 0.012
"""The radius of the cloth that one raised point stands for, m."""


def mask_of(points: Array) -> shapely.Geometry:
    """What the (N, 3) points cover. They count to the millimetre, as a log has them."""
    corners = shapely.multipoints(points.reshape(-1, 3)[:, :2].astype(float).round(3))
    triangles = shapely.get_parts(shapely.delaunay_triangles(corners))
    return shapely.coverage_union_all(triangles[shapely.length(triangles) < _PERIMETER])


@dataclass(frozen=True)
class Misplaced:
    """Regions from above, in `base`."""

    outside: shapely.Geometry
    """Cloth beyond the expected outline."""
    missing: shapely.Geometry
    """Bare table within it."""
    raised: shapely.Geometry


def misplaced(points: Array, expected: Array) -> Misplaced:
    """Compare a garment's (N, 3) points with the (M, 2) outline that it should have."""
    cloth, meant = mask_of(points).buffer(0), shapely.Polygon(expected).buffer(0)
    outside = cloth.difference(meant.buffer(_ALLOWANCE))
    missing = meant.difference(cloth.buffer(_ALLOWANCE))
    raised = points[points[:, 2] > np.median(points[:, 2]) + _RAISED, :2]
    return Misplaced(outside, missing, shapely.multipoints(raised).buffer(_SPOT, quad_segs=3))
