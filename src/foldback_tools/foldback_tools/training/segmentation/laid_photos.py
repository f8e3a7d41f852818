"""Real photographs laid on the simulated table, with what they show raised from the rest."""

from dataclasses import dataclass, replace
from pathlib import Path

import contourpy
import numpy as np
import shapely
from scipy import ndimage

from foldback_core.cell import TABLE_Z
from foldback_core.types import Array
from foldback_garments.outline import turned
from foldback_sim.cell.scenery.parts import Kind, Part, Texture, sheet
from foldback_sim.cell.scenery.photos import read_photo, surface_in

_OUTLINE_TOLERANCE = 0.4
"""Pixels."""
_BORDER = (0.04, 0.5)
"""How far the surface is continued beyond the photograph, m."""
_SMOOTH_BORDER_SHARE = 0.4
_SMOOTHING = 25
"""Pixels."""


def _triangles(mask: Array) -> Array:
    """(F, 3, 2) rows and columns that cover the mask, where a pixel's corner is a whole number."""
    smooth = ndimage.gaussian_filter(np.pad(mask, 2).astype(np.float32), 0.7)
    shape: shapely.Geometry = shapely.Polygon()
    for ring in contourpy.contour_generator(z=smooth.T).lines(0.5):
        if len(ring) > 3:
            shape ^= shapely.Polygon(np.asarray(ring) - 1.5).simplify(_OUTLINE_TOLERANCE).buffer(0)
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(shape))
    return corners.reshape(-1, 4, 2)[:, :3]


@dataclass(frozen=True, eq=False)
class LaidPhoto:
    path: Path
    image: Array
    triangles: Array
    """(F, 3, 2) in pixels: what the mask covers."""
    scale: float
    """Metres to a pixel."""
    yaw: float
    centre: Array
    """Where the middle of what it shows lies."""

    @classmethod
    def of(cls, path: Path, size: float, yaw: float, centre: Array) -> "LaidPhoto":
        """`size` is the longer side of what it shows, in metres."""
        image, mask = read_photo(path)
        triangles = _triangles(mask)
        return cls(path, image, triangles, size / np.ptp(triangles, axis=(0, 1)).max(), yaw, centre)

    def _placed(self, part: Part) -> Part:
        middle = (self.triangles.min(axis=(0, 1)) + self.triangles.max(axis=(0, 1))) / 2
        xy = turned((part.vertices[:, :2] - middle) * self.scale, self.yaw) + self.centre
        return part._replace(vertices=np.column_stack([xy, part.vertices[:, 2]]))

    def subject(self, kind: Kind, height: float) -> Part:
        """The garment or the thing alone, this far over the table."""
        corners = self.triangles.reshape(-1, 2)
        vertices = np.column_stack([corners, np.full(len(corners), TABLE_Z + height)])
        faces, texture = np.arange(len(corners)).reshape(-1, 3), Texture(self.image, self.triangles)
        return self._placed(Part(kind, vertices, faces, np.ones(3), texture))

    def table(self, rng: np.random.Generator) -> Part:
        """The whole photograph with its real shadows, and a border that continues its surface."""
        borders = (rng.uniform(*_BORDER, (2, 2)) / self.scale).astype(int)
        image = np.pad(surface_in(self.path), np.vstack([borders, (0, 0)]), "symmetric")
        if rng.random() < _SMOOTH_BORDER_SHARE:
            image = ndimage.uniform_filter(image, (_SMOOTHING, _SMOOTHING, 0))
        (top, bottom), (left, right), low = *borders, -borders[:, 0]
        image[top:-bottom, left:-right] = self.image
        return self._placed(sheet(Kind.TABLE, low, low + image.shape[:2], TABLE_Z, image))

    def tinted(self, gains: Array) -> "LaidPhoto":
        return replace(self, image=(self.image * gains).clip(0, 1).astype(np.float32))
