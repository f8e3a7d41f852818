"""Points for cloth and table that gave no depth, as dark and shiny surfaces often do."""

import numpy as np
from scipy import ndimage

from foldback_camera.segmentation.labels import Labels
from foldback_camera.segmentation.masks import counts_by, dilated, nearest, parts_of
from foldback_camera.segmentation.network import OTHER, TABLE
from foldback_camera.segmentation.table_view import TableView
from foldback_core.types import Array, Points

_SMOOTHING = 7
"""Cells."""
_MOST_SMOOTHING = 0.01
"""Any more would join a lifted flap to the cloth behind it, m."""
_ON_THE_TABLE = 0.02
_LEAST_BLIND_AREA = 0.01
"""m²"""


def cloth_in_holes(view: TableView, cloth: Array) -> tuple[Array, Points]:
    """The flat indices of `cloth` cells with no depth, and points as high as the cloth around."""
    measured = view.depth_gaps == 0
    cells = np.flatnonzero(cloth & dilated(~view.has_depth) & ~measured)
    if not len(cells):
        return cells, np.zeros((0, 3), np.float32)
    heights = view.heights.take(nearest(cloth & measured)[0])
    smooth, heights = ndimage.uniform_filter(heights, _SMOOTHING).take(cells), heights.take(cells)
    smoothed = heights + (smooth - heights).clip(-_MOST_SMOOTHING, _MOST_SMOOTHING)
    return cells, view.grid.points_in(cells, smoothed)


def table_in_holes(view: TableView, labels: Labels) -> Array:
    """(H, W) the cells that only their colour shows to be table."""
    by_color = ~view.has_depth & (view.color_gaps == 0) & ~view.hidden
    return by_color & (labels.cells == TABLE) & (abs(view.heights) < _ON_THE_TABLE)


def blind_spots(view: TableView, labels: Labels, explained: Array, garment: Array) -> Points:
    """Places in large holes in the depth that may be the garment, or a part of it."""
    holes = ~(view.has_depth | view.hidden | explained) & (~garment.any() | (labels.cells != OTHER))
    parts, rim = parts_of(holes), np.ones_like(holes)
    rim[1:-1, 1:-1] = False
    blind = counts_by(parts, holes) > view.grid.cells_covering(_LEAST_BLIND_AREA)
    blind &= counts_by(parts, rim) == 0
    if blind.any() and garment.any():
        blind &= counts_by(parts, dilated(garment, 3)) > 0
    return view.grid.points_in(np.flatnonzero(blind[parts] if blind.any() else blind))
