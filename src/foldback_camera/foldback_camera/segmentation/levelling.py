"""Taking the slow waves of stereo depth out of a cloud, by the table that should be flat.

The waves are taller than cloth is thick. Under the middle of a garment they stay.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import linalg

from foldback_camera.segmentation.masks import dilated
from foldback_camera.segmentation.table_view import SUNKEN, TableView
from foldback_camera.table import plane_through
from foldback_core.types import Array, Points

_BUMP_WIDTH = 0.10
"""The table's surface is a sum of Gaussian bumps, this wide and as far apart, m."""
_MOST_BUMPS = 16
_STIFFNESS = 0.22
"""The noise's variance in a block, over that of a bump's height."""
_BLOCK = 4
"""Cells across those that are averaged first."""
_HIGHEST_WAVE = 0.03
_RIM = 3
"""Cells along the table's edge, in which depth may be blended with that of the floor."""
_NEAREST_BELOW = 0.1
"""A point must be this far below the camera for its ray to meet the table nearby, m."""


class Level(NamedTuple):
    table: Array
    """(3,) the plane through the bare table: z = table @ (x, y, 1)."""
    waves: Array
    """(H, W) how far the bare table seems to lie above that plane."""


@lru_cache(maxsize=16)
def _bumps(cells: int, width: float) -> tuple[Array, Array, Array]:
    """Along one axis: the bumps in each cell, in each block, and the products of each two there."""
    width = max(width, cells / _MOST_BUMPS)
    count = int(np.ceil(cells / width)) + 2
    centres = (cells - 1) / 2 + width * (np.arange(count) - (count - 1) / 2)
    bumps = np.exp(-0.5 * np.minimum(((np.arange(cells)[:, None] - centres) / width) ** 2, 40))
    coarse = bumps.reshape(-1, _BLOCK, count).mean(axis=1)
    return bumps, coarse, (coarse[:, :, None] * coarse[:, None]).reshape(len(coarse), -1)


def _block_means(image: Array) -> Array:
    rows = image.reshape(-1, _BLOCK, image.shape[1]).sum(axis=1, dtype=np.float32)
    return rows.reshape(len(rows), -1, _BLOCK) @ np.full(_BLOCK, _BLOCK**-2.0)


def level_of(view: TableView, bare: Array) -> Level:
    """From the (H, W) cells that show bare table. Far from them the waves fade to nothing."""
    grid, bare = view.grid, bare & (view.depth_gaps == 0) & (abs(view.heights) < _HIGHEST_WAVE)
    bare &= ~dilated(view.heights < SUNKEN, _RIM)
    weights = _block_means(bare)
    heights = _block_means(view.heights * bare) / np.maximum(weights, 1e-6)
    blocks = np.indices(weights.shape).reshape(2, -1).T
    design = np.vstack(
        [(grid.origin + (blocks + 0.5) * _BLOCK * grid.pitch).T, np.ones(len(blocks))]
    )
    missed = plane_through(design, heights.ravel(), weights.ravel())
    heights -= (missed @ design).reshape(heights.shape)

    (fine_rows, rows, row_pairs), (fine_columns, columns, column_pairs) = (
        _bumps(cells, _BUMP_WIDTH / grid.pitch) for cells in grid.shape
    )
    down, across = rows.shape[1], columns.shape[1]
    normal = (row_pairs.T @ weights @ column_pairs).reshape(down, down, across, across)
    normal = normal.swapaxes(1, 2).reshape(down * across, -1) + _STIFFNESS * np.eye(down * across)
    projected = (rows.T @ (heights * weights) @ columns).ravel()
    fit = linalg.cho_solve(linalg.cho_factor(normal, check_finite=False), projected)
    waves = fine_rows @ fit.reshape(down, across) @ fine_columns.T
    return Level(grid.table + missed, waves.astype(np.float32))


@njit(cache=True, error_model="numpy", fastmath=True)
def _slid(points: Points, eye: Array, waves: Array, cells: Array) -> Points:
    moved, (x0, y0, z0) = points.copy(), eye
    for i in range(len(points)):
        drop = z0 - points[i, 2]
        if drop > _NEAREST_BELOW:
            wave = waves[cells[i]]
            moved[i, 0] += (points[i, 0] - x0) * wave / drop
            moved[i, 1] += (points[i, 1] - y0) * wave / drop
            moved[i, 2] -= wave
    return moved


def levelled(points: Points, cells: Array, level: Level, eye: Array) -> Points:
    """Each point slides along its ray, by the wave in the cell with its flat index."""
    return _slid(points, eye.astype(np.float32), level.waves.ravel(), cells)
