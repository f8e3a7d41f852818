"""Which cells are bare table, and which are cloth.

Light changes gradually, so the image falls into zones of even colour. The table is the zone that
holds the rim. A zone of another hue is cloth. One that is only darker or brighter may be a shadow,
or grey cloth on a grey table: it is cloth if it stands on a step.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from foldback_camera.segmentation.masks import closed, dilated, eroded, nearest, opened, sums_by
from foldback_camera.segmentation.shade import length, unlike_in_any_light
from foldback_camera.segmentation.surface import Surface
from foldback_camera.segmentation.top_view import TopView
from foldback_camera.table import height_noise
from foldback_core.settings import IngestSettings
from foldback_core.types import Array

HUE = 0.4
"""The share of the colour contrast that counts, if no shadow could explain it."""
_GRADUAL = 0.5
"""A change across three cells of under this share of the contrast is light, not an edge."""
_GRAIN = 1.9
"""Nor is one of under this many times the median change."""
_FEWEST = 0.3
_RIM = 3
"""Cells."""
_MOST_ZONES = 16
_LEAST_ZONE = 0.001
"""m²"""
_HALF_THINNEST = 0.0005
_SURE, _LIKELY = 5.0, 1.5
"""Steps, in standard errors."""


class Split(NamedTuple):
    """Cells at an edge may be neither table nor cloth."""

    table: Array
    cloth: Array
    table_colors: Array
    """(H, W, 3) those of the nearest cell of bare table."""
    surface: Surface
    noise: float
    """See `Surface.noise`."""
    clear: float
    """The height over the surface from which a point is cloth, whatever its colour."""


def rim_of(seen: Array) -> Array:
    """The outermost seen cells of each row and column. A garment may cover all of the middle."""
    rim = np.zeros_like(seen)
    for axis in (0, 1):
        counts = seen.cumsum(axis, np.int16)
        rim |= (counts <= _RIM) | (counts > counts.take([-1], axis) - _RIM)
    return rim & seen


def _even(view: TopView, contrast: float) -> Array:
    changes = length(dilated(view.colors) - eroded(view.colors))
    usual = float(np.median(changes[view.seen][::7]))
    return ~closed(changes >= max(_GRADUAL * contrast, _GRAIN * usual))


def _rim_zone(view: TopView, zones: Array, rim: Array, hue: float) -> Array:
    """Of the colour that holds most of the rim, in light and shade, the zone that holds most."""
    labels, colors = zones[rim & (zones > 0)], view.colors[rim & (zones > 0)]
    if not len(labels):
        return rim
    counts = np.bincount(labels)
    best = np.argsort(-counts)[: min(_MOST_ZONES, np.count_nonzero(counts))]
    means = np.array([colors[labels == label].mean(axis=0) for label in best])
    votes = (unlike_in_any_light(means[:, None], means) < hue) @ counts[best] + counts[best]
    return zones == best[votes.argmax()]


def _colors_near(view: TopView, table: Array) -> Array:
    return view.colors.reshape(-1, 3).take(nearest(table), axis=0)


def _allowance(view: TopView) -> Array:
    """(H, W) how much more a cell of few points must differ, for their noise."""
    return np.maximum(1, 1 / np.sqrt(np.maximum(view.weights, _FEWEST)))


def _dyed_like(view: TopView, regions: Array, cloth: Array, colors: Array, hue: float) -> Array:
    """(K,) which regions are, on the whole, much more like the `cloth` than like the table."""
    known = view.colors[cloth & view.seen]
    if len(known) * view.pitch**2 < _LEAST_ZONE:
        return np.zeros(len(regions), bool)
    shares = regions.reshape(len(regions), -1).astype(np.float32)
    shares /= shares.sum(axis=1, keepdims=True)
    own, table = shares @ view.colors.reshape(-1, 3), shares @ colors.reshape(-1, 3)
    return unlike_in_any_light(own, table) > hue / 3 + unlike_in_any_light(own, known.mean(axis=0))


def _doubtful_regions(view: TopView, even: Array, doubtful: Array) -> Array:
    """(K, H, W) the largest zones among doubtful cells, and patches too varied to be zones."""
    zones, count = ndimage.label(doubtful & even)
    varied, _ = ndimage.label(opened(doubtful & ~dilated(even)))
    labels = np.where(varied > 0, varied + count, zones)
    areas = sums_by(labels, view.seen)[1:] * view.pitch**2
    largest = np.argsort(-areas)[:_MOST_ZONES]
    return labels == 1 + largest[areas[largest] >= _LEAST_ZONE, None, None]


def _on_a_step(
    view: TopView, regions: Array, table: Array, lighter: Array, others: int, noise: float
) -> Array:
    """(K,) which regions are cloth. `others` is how many cells are known to be."""
    heights, errors = Surface(view, table | regions.any(axis=0)).steps(regions)
    sizes, on_rim, light = (
        np.array([np.count_nonzero(region & cells) for region in regions])
        for cells in (view.seen, rim_of(view.seen), lighter & view.seen)
    )
    # A large island is likely the garment itself. If it is lighter, no shadow made it.
    island = (on_rim == 0) & (sizes > others)
    needed = np.maximum(_HALF_THINNEST, np.where(island, _LIKELY, _SURE) * noise * errors)
    if (heights > needed).any():
        needed = np.maximum(needed, heights[(sizes * (heights > needed)).argmax()] / 2)
    return (heights > needed) | (island & (light > sizes / 2))


def split(view: TopView, settings: IngestSettings, marks: Array) -> Split:
    """`marks` are cells that are known to be table, whatever they look like."""
    contrast, hue = settings.color_contrast, HUE * settings.color_contrast
    even = _even(view, contrast) & ~marks
    zones, _ = ndimage.label(even)
    plain = _rim_zone(view, zones, rim_of(view.seen), hue)
    clear = max(settings.height_contrast, 4 * height_noise(view.heights[plain & view.seen]))
    table = plain & ~dilated(view.heights > clear, 2)
    colors = _colors_near(view, plain)
    unlike = unlike_in_any_light(view.colors, colors) > hue * _allowance(view)
    surface = Surface(view, table)
    noise = surface.noise()
    # Far from the table that is known so far, the surface may miss a wave.
    raised = (view.heights - surface.heights > clear) & (plain | (view.heights > 2 * clear))
    cloth = ((unlike & ~plain) | raised) & ~marks
    regions = _doubtful_regions(view, even, ~(plain | cloth | marks))
    if len(regions):
        lighter = length(view.colors) - length(colors) > contrast
        others = int(np.count_nonzero(cloth & view.seen))
        thick = _on_a_step(view, regions, table, lighter, others, noise)
        thick |= _dyed_like(view, regions, cloth, colors, hue)
        cloth |= dilated(np.asarray(regions[thick].any(axis=0)))
        table |= regions[~thick].any(axis=0)
        surface = Surface(view, table)
    table = (table | marks) & ~cloth
    if len(regions) or marks.any():
        colors = _colors_near(view, table)
    cloth |= (view.heights - surface.heights > clear) & ~marks
    return Split(table & ~cloth, cloth, colors, surface, noise, clear)
