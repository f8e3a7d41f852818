"""A depth camera's cloud of an outline that lies flat on the table, with no cloth simulated."""

import numpy as np
import shapely
from scipy import ndimage

from foldback_core.cell import TABLE_Z, CameraPose
from foldback_core.robot.camera_frames import camera_in_base
from foldback_core.types import Array, Cloud

_WIDTH, _HEIGHT, _FOCAL = 640, 360, 357.0
"""A ZED 2's image at a third of its size, in pixels."""
_THICKNESS = 0.003
_DEPTH_NOISE = (0.002, 0.005)
_BLOTCH = 8
"""Half of the noise's variance is in blotches of this many pixels."""
_RAGGEDNESS = 0.002
"""How far a pixel's colour strays from its place."""
_COLOR_NOISE = 0.012
_LEAST_CONTRAST = 0.3


def outline_cloud(outline: Array, pose: CameraPose, rng: np.random.Generator) -> Cloud:
    """An organised cloud in `base`, of a plain garment whose (K, 2) outline is in `base` too."""
    camera = camera_in_base(pose, "optical")
    u, v = np.meshgrid(np.arange(_WIDTH) - _WIDTH / 2, np.arange(_HEIGHT) - _HEIGHT / 2)
    rays = np.stack([u, v, np.full_like(u, _FOCAL)], axis=-1) @ camera[:3, :3].T
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    down = np.maximum(-rays[..., 2], 1e-3)
    ranges = (camera[2, 3] - TABLE_Z - _THICKNESS) / down
    places = camera[:2, 3] + ranges[..., None] * rays[..., :2]
    places += rng.normal(0, _RAGGEDNESS, places.shape)
    cloth = shapely.contains_xy(shapely.Polygon(outline), places[..., 0], places[..., 1])
    ranges += ~cloth * _THICKNESS / down + rng.uniform(*_DEPTH_NOISE) * _unit_noise(rng)
    colors = _two_colors(rng)[cloth.astype(int)] + rng.normal(0, _COLOR_NOISE, (*cloth.shape, 1))
    points = camera[:3, 3] + ranges[..., None] * rays
    return Cloud(points.astype(np.float32), (255 * colors.clip(0, 1)).astype(np.uint8), "base")


def _unit_noise(rng: np.random.Generator) -> Array:
    blotches = ndimage.zoom(
        rng.normal(size=(_HEIGHT // _BLOTCH, _WIDTH // _BLOTCH)), _BLOTCH, order=1
    )
    return (blotches / blotches.std() + rng.normal(size=blotches.shape)) / np.sqrt(2)


def _two_colors(rng: np.random.Generator) -> Array:
    """The table's and the garment's."""
    table, choices = rng.uniform(0.15, 0.85) + rng.uniform(-0.1, 0.1, 3), rng.random((64, 3))
    return np.array([table, choices[np.linalg.norm(choices - table, axis=1) > _LEAST_CONTRAST][0]])
