"""A garment's colours as an image in its flat coordinates."""

from functools import lru_cache

import numpy as np

from foldback_sim.cell.garment import Garment
from foldback_sim.cell.scenery.parts import Texture
from foldback_sim.cell.scenery.patterns import patterned_colors
from foldback_sim.cell.scenery.photos import print_in

_TEXEL = 0.002


@lru_cache(maxsize=12)
def texture_of(garment: Garment, table_color: tuple[float, ...]) -> Texture:
    flat, triangles = garment.mesh
    low, high = flat.min(axis=0) - _TEXEL, flat.max(axis=0) + 2 * _TEXEL
    if garment.photo:
        image = print_in(garment.photo)[::-1].swapaxes(0, 1)
    else:
        x, y = (np.arange(a + _TEXEL / 2, b, _TEXEL) for a, b in zip(low, high, strict=True))
        places = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)
        image = patterned_colors(garment, np.array(table_color), places)
    corners = (flat[triangles] - low) / (high - low) * image.shape[:2]
    return Texture(np.ascontiguousarray(image, np.float32), corners)
