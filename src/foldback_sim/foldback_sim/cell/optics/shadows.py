"""The shadows that one lamp casts: of the arms, of lifted cloth, and of things out of view."""

import numpy as np
from numba import njit
from scipy import ndimage

from foldback_core.cell import TABLE_Z
from foldback_core.types import Array
from foldback_sim.cell.optics.raster import corner_weights, rasterise
from foldback_sim.cell.scenery.parts import Part

DARKEST = 0.35
"""The greatest share of the light that a shadow takes."""
_FAINTEST = 0.05
_TEXEL = 0.005
_LOW = np.array([0.08, -0.96])
_SHAPE = 280, 384
"""The maps' corner, and their texels: they cover the largest table."""
_LAMP_TILT = np.radians(35)
_HARD_SHARE, _WIDEST_PENUMBRA = 0.4, 0.08
_MOST_OUTSIDERS = 3
_OUTSIDER_HALF_SIZES = (0.015, 0.08), (0.25, 1.0)
"""From a cable's shadow to a person's or a beam's: the least and greatest width and length."""
_CASTING_Z = TABLE_Z + 0.03
"""What is higher casts a shadow, and what is lower takes it."""


def _draw_penumbra(rng: np.random.Generator) -> int:
    """In texels."""
    width = rng.uniform(0, _WIDEST_PENUMBRA) * (rng.random() >= _HARD_SHARE)
    return 1 + 2 * round(width / _TEXEL / 2)


def _softened(covered: Array, penumbra: int) -> Array:
    return ndimage.uniform_filter(covered.astype(np.float32), penumbra)


def _outsider(rng: np.random.Generator) -> Array:
    """The shadow of a bar or of something round, anywhere on the table."""
    x, y = (np.arange(count) * _TEXEL - rng.uniform(0, count * _TEXEL) for count in _SHAPE)
    angle, (width, length) = rng.uniform(0, np.pi), rng.uniform(*_OUTSIDER_HALF_SIZES)
    across = (x[:, None] * np.cos(angle) + y * np.sin(angle)) / width
    along = (y * np.cos(angle) - x[:, None] * np.sin(angle)) / length
    bar, oval = np.maximum(np.abs(across), np.abs(along)) < 1, across**2 + along**2 < 1
    covered = bar if rng.random() < 0.5 else oval
    return rng.uniform(_FAINTEST, DARKEST) * _softened(covered, _draw_penumbra(rng))


@njit(cache=True, fastmath=True, error_model="numpy")
def _look_up(nearness: Array, rays: Array, to_map: Array, low: Array, high: Array) -> Array:
    """Each pixel's shade, interpolated in the map for `low` or for `high` surfaces."""
    shade, (rows, columns) = np.zeros_like(nearness), low.shape
    x0, y0, z0 = rays[0, 0, 0], rays[0, 0, 1], rays[0, 0, 2]
    for v in range(nearness.shape[0]):
        for u in range(nearness.shape[1]):
            depth = np.float32(1) / max(nearness[v, u], np.float32(0.01))
            x, y = x0 + depth * rays[v, u, 3], y0 + depth * rays[v, u, 4]
            z = z0 + depth * rays[v, u, 5]
            row = to_map[0, 0] * x + to_map[0, 2] * z + to_map[0, 3]
            column = to_map[1, 1] * y + to_map[1, 2] * z + to_map[1, 3]
            if z > TABLE_Z - 0.01 and 0 <= row < rows - 1 and 0 <= column < columns - 1:
                i, j = np.uint32(row), np.uint32(column)
                down, right = row - np.float32(i), column - np.float32(j)
                if z < _CASTING_Z:
                    top = low[i, j] + right * (low[i, j + 1] - low[i, j])
                    bottom = low[i + 1, j] + right * (low[i + 1, j + 1] - low[i + 1, j])
                    shade[v, u] = top + down * (bottom - top)
                else:
                    shade[v, u] = high[i, j]
    return shade


class Shadows:
    """They are kept as maps of the table's plane, onto which the lamp projects everything."""

    def __init__(self, rng: np.random.Generator) -> None:
        bearing, slope = rng.uniform(0, 2 * np.pi), np.tan(rng.uniform(0, _LAMP_TILT))
        lean = slope * np.array([np.cos(bearing), np.sin(bearing)])
        to_map = np.column_stack([np.eye(2), lean, -lean * TABLE_Z - _LOW]) / _TEXEL
        self._to_map = to_map.astype(np.float32)
        self._darkness, self._penumbra = rng.uniform(_FAINTEST, DARKEST), _draw_penumbra(rng)
        outsiders = [_outsider(rng) for _ in range(rng.integers(_MOST_OUTSIDERS + 1))]
        self._outside = np.max([np.zeros(_SHAPE, np.float32), *outsiders], axis=0)

    def shade(self, scene: Part, nearness: Array, rays: Array) -> Array:
        """(H, W) the share of the light that each pixel's surface lacks."""
        casters = scene.faces[scene.vertices[scene.faces, 2].min(axis=1) > _CASTING_Z]
        vertices = np.ones_like(scene.vertices)
        vertices[:, 1::-1] = scene.vertices @ self._to_map[:, :3].T + self._to_map[:, 3]
        _, faces = rasterise(vertices, casters, corner_weights(vertices, casters), *_SHAPE)
        cast = self._darkness * _softened(faces >= 0, self._penumbra)
        low = np.maximum(cast, self._outside, dtype=np.float32)
        return _look_up(nearness, rays, self._to_map, low, self._outside)
