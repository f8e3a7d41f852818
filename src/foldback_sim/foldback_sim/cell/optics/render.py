"""What a pinhole sees of a cell's parts."""

from typing import NamedTuple

import numpy as np
from numba import njit

from foldback_core.types import Array
from foldback_sim.cell.optics.raster import corner_weights, rasterise
from foldback_sim.cell.scenery.parts import Kind, Part, joined

_LIGHT = np.array([0.3, -0.2, 0.93], np.float32)
_AMBIENT = 0.6
_WALL = (0.45, 0.45, 0.47)


class View(NamedTuple):
    """What each pixel sees."""

    nearness: Array
    """(H, W) one over the depth, or 0 where there is nothing."""
    colors: Array
    """(H, W, 3) RGB 0..1."""
    kinds: Array
    """(H, W) each a `Kind`."""
    shiny: Array
    """(H, W)"""


@njit(cache=True, error_model="numpy")
def _paint(
    colors: Array, seen: Array, weights: Array, first: int, image: Array, corners: Array
) -> None:
    """Multiply by a texture the pixels that show its faces, which are numbered from `first`."""
    for v in range(seen.shape[0]):
        for u in range(seen.shape[1]):
            f = seen[v, u]
            if first <= f < first + len(corners):
                x, y, total = 0.0, 0.0, 0.0
                for k in range(3):
                    weight = weights[f, k, 0] * u + weights[f, k, 1] * v + weights[f, k, 2]
                    x += weight * corners[f - first, k, 0]
                    y += weight * corners[f - first, k, 1]
                    total += weight
                i = min(max(int(x / total), 0), image.shape[0] - 1)
                j = min(max(int(y / total), 0), image.shape[1] - 1)
                for channel in range(3):
                    colors[v, u, channel] *= image[i, j, channel]


def _in_pixels(points: Array, rays: Array) -> Array:
    """Homogeneous pixel coordinates, for the pinhole whose rays these are."""
    height, width = rays.shape[:2]
    first, right, bottom = rays[[0, 0, -1], [0, -1, 0], 3:].astype(float)
    steps = np.array([(right - first) / (width - 1), (bottom - first) / (height - 1), first])
    return (points - rays[0, 0, :3]) @ np.linalg.inv(steps)


def _shaded(whole: Part) -> Array:
    """(F, 3) each face's colour, darker as it turns from the light."""
    first, second, third = whole.vertices.take(whole.faces.T, axis=0)
    normals = np.cross(second - first, third - first)
    lit = np.abs(normals @ _LIGHT) / (np.linalg.norm(normals, axis=1) + 1e-12)
    return whole.colors * (_AMBIENT + (1 - _AMBIENT) * lit[:, None])


def look(parts: list[Part], rays: Array) -> View:
    """What the (H, W, 6) `pinhole_rays` meet."""
    whole, counts = joined(parts), [len(part.faces) for part in parts]
    vertices = _in_pixels(whole.vertices, rays)
    weights = corner_weights(vertices, whole.faces)
    nearness, seen = rasterise(vertices, whole.faces, weights, *rays.shape[:2])
    # A pixel that meets nothing has the face -1, and so takes the last entry of each table.
    colors = np.vstack([_shaded(whole), _WALL], dtype=np.float32).take(seen, axis=0)
    for part, first in zip(parts, np.cumsum([0, *counts[:-1]]), strict=True):
        if part.texture:
            _paint(colors, seen, weights, first, *part.texture)
    kinds = np.repeat(np.array([*(part.kind for part in parts), Kind.ROOM], np.uint8), [*counts, 1])
    shiny = np.repeat([*(part.shiny for part in parts), False], [*counts, 1])
    return View(nearness, colors, kinds.take(seen), shiny.take(seen))


def pinhole_rays(pose: Array, width: int, height: int, intrinsics: Array) -> tuple[Array, Array]:
    """(H, W, 3) optical-frame directions of unit depth, and (H, W, 6) the same rays in `base`."""
    fx, fy, cx, cy = intrinsics
    u, v = np.meshgrid((np.arange(width) + 0.5 - cx) / fx, (np.arange(height) + 0.5 - cy) / fy)
    directions = np.stack([u, v, np.ones_like(u)], axis=-1)
    rays = [np.broadcast_to(pose[:3, 3], directions.shape), directions @ pose[:3, :3].T]
    return directions.astype(np.float32), np.concatenate(rays, axis=-1, dtype=np.float32)
