"""From the garment's cells to its points. At its edge, each point goes by its own colour."""

import numpy as np
from numba import njit

from foldback_camera.segmentation.bare_table import Split
from foldback_camera.segmentation.masks import dilated, eroded
from foldback_camera.segmentation.top_view import TopView, colors_of
from foldback_core.types import Array, Cloud

_BAND = 2
"""Cells outside the garment's in which it may still have points, as a sharp corner does."""
_EDGE, _INSIDE = 1, 2
_REACH = 3
"""Cells within which the colours of cloth and of table are looked up."""
_SURE = 0.9
_GRAIN, _SHADING = 0.02, 0.2
"""A point's colour is off by the camera's grain, and by this share of the contrast at the edge."""
_MOST_ODDS = 5.0
"""The log odds from a point's place alone. A clear colour outweighs them."""


@njit(cache=True, fastmath=True, error_model="numpy")
def _odds_by_place(shares: Array, row: float, column: float) -> float:
    """Interpolated between the centres of cells."""
    i, j = min(max(int(row), 0), len(shares) - 2), min(max(int(column), 0), shares.shape[1] - 2)
    down, right = min(max(row - i, 0.0), 1.0), min(max(column - j, 0.0), 1.0)
    top = shares[i, j] + right * (shares[i, j + 1] - shares[i, j])
    share = top + down * (
        shares[i + 1, j] + right * (shares[i + 1, j + 1] - shares[i + 1, j]) - top
    )
    return min(max(2 * np.log((share + 1e-4) / (1 + 1e-4 - share)), -_MOST_ODDS), _MOST_ODDS)


@njit(cache=True, fastmath=True, error_model="numpy")
def _odds_by_color(shares: Array, image: Array, row: int, column: int, color: Array) -> float:
    """From the closest colours of sure cloth and of sure table nearby. Half way is the edge."""
    cloth = table = 9.0
    for i in range(max(row - _REACH, 0), min(row + _REACH + 1, len(shares))):
        for j in range(max(column - _REACH, 0), min(column + _REACH + 1, shares.shape[1])):
            square = 0.0
            for channel in range(3):
                square += (color[channel] - image[i, j, channel]) ** 2
            if shares[i, j] > _SURE:
                cloth = min(cloth, square)
            elif shares[i, j] < 1 - _SURE:
                table = min(table, square)
    if cloth == 9 or table == 9:
        return 0.0
    return (table - cloth) / (2 * (_GRAIN**2 + _SHADING**2 * (table + cloth)))


@njit(cache=True)
def _is_cloth(shares: Array, image: Array, places: Array, colors: Array) -> Array:
    """`places` are (N, 2) rows and columns, with their fractions."""
    cloth = np.empty(len(places), np.bool_)
    for k in range(len(places)):
        row, column = places[k, 0], places[k, 1]
        odds = _odds_by_color(shares, image, int(row), int(column), colors[k])
        cloth[k] = odds + _odds_by_place(shares, row - 0.5, column - 0.5) > 0
    return cloth


def garment_points(
    cloud: Cloud, heights: Array, view: TopView, found: Split, patch: Array
) -> Array:
    """(N,) which points belong to the garment whose cells are `patch`."""
    band = dilated(patch, _BAND)
    inner = eroded(patch) & (found.shares > _SURE)
    zones = (band.astype(np.uint8) + inner).take(view.grid.cells)
    members = zones == _INSIDE
    edge = np.flatnonzero(zones == _EDGE)
    places = (cloud.points.take(edge, axis=0)[:, :2] - view.origin) / view.pitch
    colors = colors_of(cloud).take(edge, axis=0) / np.float32(255)
    colored = min(patch.shape) > 1 and _is_cloth(found.shares, view.colors, places, colors)
    above = heights.take(edge) - found.surface.heights.take(view.grid.cells.take(edge))
    members[edge] = (above > found.clear) | (colored & (above > -2 * found.clear))
    return members
