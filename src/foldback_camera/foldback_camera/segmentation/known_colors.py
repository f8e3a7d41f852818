"""The colours of the garment in hand, which tell its prints and hems from things that lie on it.

In one frame, a neat fold looks like a book, and half a print beside a crease like a key ring.
"""

from collections.abc import Sequence

import numpy as np

from foldback_camera.segmentation.masks import counts_by, dilated, eroded
from foldback_camera.segmentation.network import CLOTH, OTHER, TABLE
from foldback_camera.segmentation.shade import unlike_in_any_light
from foldback_camera.segmentation.table_view import TableView
from foldback_core.types import Array

_LEVELS = (16, 16, 16)
"""Of red, green and blue. A colour's code is 0xRGB."""
_LEAST_AREA = 0.0003
"""Of the garment, for a colour to be one of its own, m²."""
_ALIKE = 0.06
"""The distance between two colours, 0..1."""
_LEAST_SHARE = 0.7
"""Of a thing's cells, that must have the garment's colours."""
_HIGHEST = 0.06
"""A fold is lower, and a mug in its colour is not, m."""
_PLAIN = 8.0
"""A thing whose logit leads cloth's by so much, in the mean, is one whatever its colours."""


def _codes(colors: Array) -> Array:
    return np.ravel_multi_index(tuple(colors.astype(np.uint8).T // 16), _LEVELS)


def _colors(codes: Array) -> Array:
    return (np.column_stack(np.unravel_index(codes, _LEVELS)) + 0.5) / _LEVELS


def colors_of(view: TableView, garment: Array) -> tuple[int, ...]:
    """The codes of those in the (H, W) `garment`. A cloud without colour has none."""
    if not view.colors.any():
        return ()
    counts = np.bincount(_codes(view.colors[eroded(garment)]))
    return tuple(np.flatnonzero(counts > view.grid.cells_covering(_LEAST_AREA)).tolist())


def favouring_cloth(
    view: TableView, logits: Array, things: Array, cloth: Array, known: Sequence[int]
) -> Array:
    """The logits, with cloth for the numbered `things` that touch `cloth` and have its colours."""
    touching = (counts_by(dilated(things, 2), cloth) > 0)[things]
    codes, cells = np.unique(_codes(view.colors[touching]), return_inverse=True)
    unlike = unlike_in_any_light(_colors(codes)[:, None], _colors(np.array(known, int)))
    familiar = np.zeros_like(touching)
    familiar[touching] = unlike.min(axis=1)[cells] < _ALIKE
    familiar &= view.heights < _HIGHEST
    sizes, lead = counts_by(things, touching), logits[OTHER] - logits[CLOTH]
    doubtful = np.bincount(things.ravel(), lead.ravel()) < _PLAIN * sizes
    mistaken = doubtful & (counts_by(things, familiar) > _LEAST_SHARE * sizes)
    swapped = dilated(mistaken[things], 2) & (lead > 0)
    return np.where(swapped, logits[[TABLE, OTHER, CLOTH]], logits)
