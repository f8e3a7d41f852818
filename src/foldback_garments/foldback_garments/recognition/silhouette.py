"""A garment as it is seen from above, whatever its state."""

from dataclasses import dataclass

import numpy as np
import shapely

from foldback_core.types import Array, Observation, Points
from foldback_garments.outline import largest_part
from foldback_garments.recognition.recogniser import over_table, without_strays
from foldback_garments.recognition.top_view import HeightMap
from foldback_garments.recognition.tracing import point_spacing, trace

_SURFACE_BLUR, _LEAST_DROP = 0.012, 0.2


@dataclass(frozen=True, eq=False)
class Silhouette:
    points: Points
    """The garment's x and y in `base`, and their heights over the table."""
    shape: shapely.Polygon
    heights: HeightMap

    @classmethod
    def of(cls, observation: Observation) -> "Silhouette":
        """The observation must have a garment in it."""
        eye = over_table(observation.viewpoint, observation.table)
        points = over_table(observation.garment_points.astype(float), observation.table)
        points = without_strays(points)
        # A depth camera errs along its rays, and the blurred surface says by how much.
        errors = points[:, 2] - HeightMap(points, _SURFACE_BLUR).at(points[:, :2])
        rays = points - eye
        points[:, :2] -= (errors / np.minimum(rays[:, 2], -_LEAST_DROP))[:, None] * rays[:, :2]
        edge = trace(points[:, :2], point_spacing(points[:, :2]))
        return cls(points, largest_part(shapely.Polygon(edge).buffer(0)), HeightMap(points))

    @property
    def edge(self) -> Array:
        """(K, 2)"""
        return shapely.get_coordinates(self.shape.exterior)[:-1]

    @property
    def peak(self) -> float:
        return self.heights.peak(self.points)

    @property
    def relief(self) -> float:
        """How far the peak stands over most of the cloth."""
        return self.peak - float(np.median(self.points[:, 2]))


def hull_corners(shape: shapely.Geometry, tolerance: float) -> Array:
    """(C, 2) anticlockwise: the convex hull, less corners that stand out under `tolerance`."""
    hull = shapely.orient_polygons(shape.convex_hull)
    corners = shapely.get_coordinates(hull)[:-1]
    while len(corners) > 3:
        chords = np.roll(corners, -1, 0) - np.roll(corners, 1, 0)
        x, y = (corners - np.roll(corners, 1, 0)).T
        stands = (x * chords[:, 1] - y * chords[:, 0]) / np.linalg.norm(chords, axis=1)
        if stands.min() > tolerance:
            break
        corners = np.delete(corners, stands.argmin(), 0)
    return corners
