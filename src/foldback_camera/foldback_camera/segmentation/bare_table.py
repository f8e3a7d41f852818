"""Which cells are bare table, and which are cloth: by the network, or by standing clear."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from foldback_camera.segmentation.features import features, rim_of, table_color
from foldback_camera.segmentation.masks import dilated, nearest
from foldback_camera.segmentation.network import cloth_logits, shipped_weights
from foldback_camera.segmentation.shade import unlike_in_any_light
from foldback_camera.segmentation.surface import Surface
from foldback_camera.segmentation.top_view import TopView
from foldback_camera.segmentation.zones import with_raised_zones
from foldback_camera.table import height_noise
from foldback_core.settings import IngestSettings
from foldback_core.types import Array

HUE = 0.4
"""The share of the colour contrast that counts, if no shadow could explain it."""
_TRAINED_PITCH, _MOST_PARTS = 0.009, 6


class Split(NamedTuple):
    """Cells at an edge may be neither table nor cloth."""

    table: Array
    cloth: Array
    shares: Array
    """(H, W) how much of each cell the network takes for cloth."""
    surface: Surface
    noise: float
    """See `Surface.noise`."""
    clear: float
    """The height over the surface from which a point is cloth, whatever its colour."""


def _without_marks(view: TopView, marks: Array, hue: float) -> TopView:
    """The marks painted over with the plain table beside them."""
    plain = ~marks & (unlike_in_any_light(view.colors, table_color(view)) < hue)
    beside = nearest(plain)[marks]
    colors, heights = view.colors.copy(), view.heights.copy()
    colors[marks], heights[marks] = colors.reshape(-1, 3)[beside], heights.take(beside)
    return view._replace(colors=colors, heights=heights)


def _predicted(view: TopView) -> Array:
    """The large cells of a sparse cloud are divided, since the network knows how big cloth is."""
    (rows, columns), inputs = view.seen.shape, features(view)
    if (parts := min(round(view.pitch / _TRAINED_PITCH), _MOST_PARTS)) <= 1:
        return expit(cloth_logits(inputs, shipped_weights()))
    logits = cloth_logits(inputs.repeat(parts, axis=1).repeat(parts, axis=2), shipped_weights())
    return expit(logits).reshape(rows, parts, columns, parts).mean(axis=(1, 3))


def _cloth_shares(view: TopView, marks: Array, contrast: float) -> Array:
    if not view.colors.any():
        return np.zeros_like(view.heights)
    shown = _without_marks(view, marks, HUE * contrast) if marks.any() else view
    return with_raised_zones(view, _predicted(shown) * ~marks, contrast, marks)


def split(view: TopView, settings: IngestSettings, marks: Array) -> Split:
    """`marks` are cells that are known to be table, whatever they look like."""
    shares = _cloth_shares(view, marks, settings.color_contrast)
    plain = ~dilated(shares > 0.5) & ~marks
    if not (plain & view.seen).any():
        plain = rim_of(view.seen)
    clear = max(settings.height_contrast, 4 * height_noise(view.heights[plain & view.seen]))
    table = plain & ~dilated(view.heights > clear, 2)
    surface = Surface(view, table)
    cloth = ((shares > 0.5) | (view.heights - surface.heights > clear)) & ~marks
    return Split((table | marks) & ~cloth, cloth, shares, surface, surface.noise(), clear)
