"""A garment's colours as an image in its flat coordinates, and the painting of pixels from it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit

from foldback_core.types import Array
from foldback_sim.cell.garment import Garment
from foldback_sim.cell.patterns import patterned_colors

_TEXEL = 0.002


class Texture(NamedTuple):
    image: Array
    """(X, Y, 3) RGB 0..1."""
    corners: Array
    """(F, 3, 2) where each triangle's corners are in the image."""


@lru_cache(maxsize=2)
def texture_of(garment: Garment, table_color: tuple[float, ...]) -> Texture:
    flat, triangles = garment.mesh
    low, high = flat.min(axis=0) - _TEXEL, flat.max(axis=0) + 2 * _TEXEL
    x, y = (np.arange(a + _TEXEL / 2, b, _TEXEL) for a, b in zip(low, high, strict=True))
    image = patterned_colors(
        garment, np.array(table_color), np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)
    )
    return Texture(image.astype(np.float32), (flat[triangles] - low) / _TEXEL)


NO_TEXTURE = Texture(np.zeros((1, 1, 3), np.float32), np.zeros((0, 3, 2)))


@njit(cache=True, error_model="numpy")
def paint(seen: Array, weights: Array, palette: Array, image: Array, corners: Array) -> Array:
    """(H, W, 3) each pixel's face's colour in `palette`; times the image, for the first faces."""
    colors = np.empty((*seen.shape, 3), np.float32)
    for v in range(seen.shape[0]):
        for u in range(seen.shape[1]):
            f = seen[v, u]
            red, green, blue = palette[f, 0], palette[f, 1], palette[f, 2]
            if 0 <= f < len(corners):
                x, y, total = 0.0, 0.0, 0.0
                for k in range(3):
                    weight = weights[f, k, 0] * u + weights[f, k, 1] * v + weights[f, k, 2]
                    x, y = x + weight * corners[f, k, 0], y + weight * corners[f, k, 1]
                    total += weight
                i = min(max(int(x / total), 0), image.shape[0] - 1)
                j = min(max(int(y / total), 0), image.shape[1] - 1)
                red, green = red * image[i, j, 0], green * image[i, j, 1]
                blue *= image[i, j, 2]
            colors[v, u, 0], colors[v, u, 1], colors[v, u, 2] = red, green, blue
    return colors
