"""From the garment's cells to its points. At its edge, each point goes by its own colour."""

import numpy as np

from foldback_camera.segmentation.bare_table import HUE, Split
from foldback_camera.segmentation.masks import blurred, dilated, eroded, nearest
from foldback_camera.segmentation.shade import length, unlike_in_any_light
from foldback_camera.segmentation.top_view import TopView, colors_of
from foldback_core.types import Array, Cloud

_BAND = 2
"""Cells outside the garment's in which it may still have points, as a sharp corner does."""
_EDGE, _INSIDE = 1, 2
_WELL_INSIDE = 0.7


def _by_color(colors: Array, table: Array, cloth: Array, in_patch: Array, contrast: float) -> Array:
    """Whether each colour is more like the cloth's nearby than like the table's.

    Half way is the edge, also where the lens blurs it. Where the two are alike, the cell decides.
    """
    hue = HUE * contrast
    apart = unlike_in_any_light(cloth, table)
    other_hue = unlike_in_any_light(colors, table) > np.clip(apart / 2, 1.5 * hue, 2 * contrast)
    nearer = length(colors - cloth) < length(colors - table)
    alike = length(cloth - table) < contrast / 2
    return other_hue | np.where(alike, in_patch, nearer & (apart < 3 * hue))


def garment_points(
    cloud: Cloud, heights: Array, view: TopView, found: Split, patch: Array, contrast: float
) -> Array:
    """(N,) which points belong to the garment whose cells are `patch`."""
    inner = eroded(patch)
    places = (dilated(patch, _BAND).astype(np.uint8) + inner).take(view.grid.cells)
    members = places == _INSIDE
    edge = np.flatnonzero(places == _EDGE)
    cells = view.grid.cells.take(edge)
    cloth = view.colors.reshape(-1, 3).take(nearest(inner).take(cells), axis=0)
    table = found.table_colors.reshape(-1, 3).take(cells, axis=0)
    colors = colors_of(cloud).take(edge, axis=0) / np.float32(255)
    above = heights.take(edge) - found.surface.heights.take(cells)
    colored = _by_color(colors, table, cloth, patch.take(cells), contrast)
    # In a patch of the table's colour, the outline is smoothed between its neighbours'.
    colored |= ((blurred(patch.astype(np.float32)) > _WELL_INSIDE) & ~found.cloth).take(cells)
    members[edge] = (above > found.clear) | (colored & (above > -2 * found.clear))
    return members
