"""What a recording of the empty table adds: its marks, such as a mat, tape or a bump.

Nothing else is taken from it, since light and depth drift. So on a plain table it changes nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from foldback_camera.segmentation.bare_table import HUE, split
from foldback_camera.segmentation.features import rim_of
from foldback_camera.segmentation.masks import dilated, eroded, solid, sums_by
from foldback_camera.segmentation.shade import length, unlike_in_any_light
from foldback_camera.segmentation.top_view import TopView, top_view
from foldback_camera.table import fit_table, heights_above
from foldback_core.settings import IngestSettings
from foldback_core.types import Array, Cloud

_NEIGHBOURS = np.argwhere(np.ones((3, 3))) - 1
"""Drift moves a mark by up to a cell."""
_KEENER = 0.3
"""A cell is a mark from this share of cloth on, since other light may make it plainer."""
_DARKEST = 0.002
_LARGE_MARK = 50
"""Cells."""
_STILL_OUTLINED = 0.8


class Marks(NamedTuple):
    view: TopView
    cells: Array
    """(H, W) what would be taken for cloth."""
    colored: bool


def marks_of(empty_table: Cloud, settings: IngestSettings) -> Marks:
    """Of a cropped cloud in `base`."""
    view = top_view(empty_table, heights_above(fit_table(empty_table.points), empty_table.points))
    found = split(view, settings, np.zeros_like(view.seen))
    cloth = found.cloth | (found.shares > _KEENER)
    return Marks(view, solid(cloth) & dilated(view.seen, 2), empty_table.colors is not None)


def _recorded_cells(view: TopView, cells: Array, recorded: TopView) -> Array:
    """The recording's flat indices for (..., 2) rows and columns of `view`."""
    rows, columns = np.moveaxis((view.position(cells) - recorded.origin) // recorded.pitch, -1, 0)
    indices = rows.astype(int), columns.astype(int)
    return np.ravel_multi_index(indices, recorded.seen.shape, mode="clip")


def _gains(view: TopView, recorded: TopView, cells: Array) -> Array:
    """(3,) by how much the colour of most of the masked cells has changed."""
    before = recorded.colors.reshape(-1, 3)[_recorded_cells(view, np.argwhere(cells), recorded)]
    return np.median((view.colors[cells] + _DARKEST) / (before + _DARKEST), axis=0)


def _gains_by_mark(view: TopView, recorded: TopView, labels: Array, contrast: float) -> Array:
    """(1 + K, 3) how exposure and white balance have changed each of the labelled marks.

    A camera's response is not linear, so a large mark whose outline still shows speaks for itself.
    """
    gains = np.tile(_gains(view, recorded, rim_of(view.seen)), (labels.max() + 1, 1))
    edges = length(dilated(view.colors, 2) - eroded(view.colors, 2)) > contrast
    areas = sums_by(labels, eroded(labels > 0, 3) & view.seen)
    for label in np.flatnonzero(areas > _LARGE_MARK):
        mark = labels == label
        outline, margin = mark & ~eroded(mark), eroded(mark, 3) & ~eroded(mark, 4)
        if (outline & view.seen).any() and edges[outline & view.seen].mean() > _STILL_OUTLINED:
            gains[label] = _gains(view, recorded, margin)
    return gains


def marks_in_view(view: TopView, marks: Marks | None, settings: IngestSettings) -> Array:
    """(H, W) the cells in which a mark still shows, rather than cloth that lies on it."""
    showing = np.zeros_like(view.seen)
    if marks is None or not marks.cells.any():
        return showing
    cells = np.moveaxis(np.indices(showing.shape), 0, -1)
    marked = dilated(marks.cells).take(_recorded_cells(view, cells, marks.view))
    around = _recorded_cells(view, cells[marked][:, None] + _NEIGHBOURS, marks.view)
    rise = view.heights[marked] - marks.view.heights.take(around).max(axis=1)
    same = rise < 2 * settings.height_contrast
    if view.colors.any():
        labels, _ = ndimage.label(marked)
        gains = _gains_by_mark(view, marks.view, labels, settings.color_contrast)[labels[marked]]
        before = marks.view.colors.reshape(-1, 3).take(around, axis=0) * gains[:, None]
        unlike = unlike_in_any_light(view.colors[marked][:, None], np.minimum(before, 1))
        same &= marks.colored & (unlike.min(axis=1) < HUE * settings.color_contrast)
    showing[marked] = same
    return showing
