"""What a recording of the empty table adds: its marks, such as a mat that looks like a towel.

Nothing else is taken from it, since light and depth drift. So on most tables it changes nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from foldback_camera.segmentation.masks import dilated, eroded
from foldback_camera.segmentation.network import TABLE, logits_of
from foldback_camera.segmentation.shade import unlike_in_any_light
from foldback_camera.segmentation.table_view import TableView
from foldback_core.settings import IngestSettings
from foldback_core.types import Array

_DOUBTFUL = 0.9
"""A cell is a mark if it is less likely than this to be table, since other light may tip it."""
_DARKEST = 0.002


class Recording(NamedTuple):
    view: TableView
    settings: IngestSettings
    marks: Array
    """(H, W) what might be taken for cloth or for a thing."""


def recording_of(empty_table: TableView, settings: IngestSettings) -> Recording:
    doubtful = special.softmax(logits_of(empty_table), axis=0)[TABLE] < _DOUBTFUL
    return Recording(empty_table, settings, dilated(doubtful & ~empty_table.hidden))


def still_showing(recording: Recording, view: TableView, bare: Array) -> Array:
    """(H, W) the cells in which a mark shows, and not something that lies on it.

    The `bare` cells say how the exposure and the white balance have changed.
    """
    before, settings, marks = recording
    showing = np.zeros_like(marks)
    if not marks.any():
        return showing
    rise = view.heights[marks] - dilated(before.heights)[marks]
    showing[marks] = rise < 2 * settings.height_contrast
    if view.colors.any() and (bare := bare & view.has_depth & before.has_depth).any():
        now, then = view.colors / 255 + _DARKEST, before.colors / 255 + _DARKEST
        expected = np.minimum(then * np.median(now[bare] / then[bare], axis=0), 1)
        unlike = unlike_in_any_light(now[marks], expected[marks])
        showing[marks] &= unlike < settings.color_contrast / 2
    return dilated(eroded(showing | bare)) & showing | eroded(dilated(showing)) & marks
