"""Things that lie on the garment, such as a phone, keys or a mug.

A print has its own colour but no height. A wrinkle or a flap has height, but the cloth's colours
and a slope on some side. A thing stands on flat cloth, with a colour of its own or sides all round.
"""

import numpy as np
from scipy import ndimage

from foldback_camera.segmentation.bare_table import Split
from foldback_camera.segmentation.masks import (
    blurred,
    dilated,
    eroded,
    filled,
    opened,
    sums_by,
    window,
)
from foldback_camera.segmentation.shade import unlike_in_any_light
from foldback_camera.segmentation.surface import Surface
from foldback_camera.segmentation.top_view import TopView
from foldback_camera.table import height_noise, plane_through, quantile
from foldback_core.types import Array

_BUMP = 0.0028
"""What stands this far above the cloth around it is looked at, m."""
_THINNEST, _THICKER_THAN_CLOTH, _TALL = 0.0035, 0.0062, 0.035
"""The least heights of a thing of its own colour, of one that could be a flap, and of a mug."""
_MOST_BUMPS, _LEAST_CELLS = 5, 5
_SURE, _SURE_OF_A_SPOT = 4.5, 2.8
"""In standard errors. Noise makes many bumps, but few spots have a colour of their own."""
_SHADES, _LARGEST_SPOT = 12, 0.006
"""A spot's colour, at so many levels a channel, is on no more of the garment than this, m²."""
_RING = 4
"""Cells around a bump that show the cloth on which it lies."""
_ROUGH, _ROUGH_SHARE = 2.0, 0.1
"""That cloth is flat within so many times the noise, or within this share of the bump's height."""
_SAME_COLOR, _MOSTLY, _ALL_ROUND = 0.06, 0.6, 0.9
_WIDER_THAN_A_WRINKLE = 3
"""Cells from the middle to the side."""
_FOOT, _SHOULDER = 0.15, 0.75
"""Shares of its height that a steep thing stays under a cell outside, and reaches a cell inside."""
_PROBES = 40
_LOW_CLOTH, _TOP, _PEAK = 0.3, 0.8, 0.9
"""Quantiles of height: one layer of the garment, a thing's top, and a bump's peak."""


def _some(values: Array) -> Array:
    return values[:: 1 + len(values) // _PROBES]


def _over_ring(heights: Array, ring: Array) -> Array:
    """Heights over the plane through the ring."""
    design = np.ones((3, ring.size))
    design[:2] = np.indices(ring.shape).reshape(2, -1)
    plane = plane_through(design, heights.ravel(), ring.ravel()) @ design
    return heights - plane.reshape(ring.shape)


def _has_own_color(inside: Array, around: Array) -> bool:
    unlike = unlike_in_any_light(_some(inside)[:, None], _some(around)).min(axis=1)
    return bool(np.mean(unlike > _SAME_COLOR) > _MOSTLY)


def _has_sides(heights: Array, bump: Array, seen: Array, noise: float) -> bool:
    top = quantile(heights[bump], _TOP)
    body = filled(bump & (heights > top / 2))
    foot = heights[dilated(body, 2) & ~dilated(body) & seen]
    if not len(foot) or quantile(foot, _TOP) > _FOOT * top + noise:
        return False
    if top > _TALL:
        return True
    shoulder = heights[eroded(body) & ~eroded(body, 2)]
    wide = eroded(body, _WIDER_THAN_A_WRINKLE).any() and len(shoulder)
    return bool(wide and quantile(shoulder) > _SHOULDER * top)


def _is_a_thing(
    view: TopView, bump: Array, patch: Array, noise: float, blotches: float, sure: float
) -> bool:
    """`noise` is one cell's, and `blotches` is `Surface.noise`."""
    box = window(bump, _RING)
    bump, seen, colors = bump[box], view.seen[box], view.colors[box]
    around = dilated(bump, _RING) & ~dilated(bump) & seen
    ring, body = around & patch[box], bump & seen
    if min(np.count_nonzero(ring) / 4, np.count_nonzero(body)) < _LEAST_CELLS:
        return False
    heights = _over_ring(view.heights[box], ring)
    body &= heights >= quantile(heights[body])
    height, roughness = quantile(heights[bump & seen]), height_noise(heights[ring])
    error = min(max(noise, roughness), blotches / np.sqrt(view.weights[box][bump].sum()))
    if height < sure * error or roughness > max(_ROUGH * noise, _ROUGH_SHARE * height):
        return False
    foot = heights[ring & dilated(bump, 2)]
    if not len(foot) or quantile(foot) > _FOOT * height + noise / 2:
        return False
    enclosed = np.count_nonzero(ring) > _ALL_ROUND * np.count_nonzero(around)
    if _has_own_color(colors[body], colors[ring]):
        return height > (_THINNEST if enclosed else _THICKER_THAN_CLOTH)
    return (
        bool(enclosed) and height > _THICKER_THAN_CLOTH and _has_sides(heights, bump, seen, noise)
    )


def _spots(view: TopView, inner: Array) -> Array:
    """(H, W) labels of the patches whose colour is rare on the garment."""
    levels = (view.colors[inner] * (_SHADES - 1) + 0.5).astype(np.intp)
    bins = levels @ (_SHADES**2, _SHADES, 1)
    counts = np.bincount(bins, minlength=_SHADES**3).reshape((_SHADES,) * 3).astype(np.float32)
    similar = 3**3 * ndimage.uniform_filter(counts, 3, mode="constant")
    rare = np.zeros_like(inner)
    rare[inner] = similar.take(bins) * view.pitch**2 < _LARGEST_SPOT
    return ndimage.label(opened(rare))[0]


def _largest(labels: Array, relief: Array) -> list[Array]:
    """The masks of the labels that hold the most volume, if that is enough for a thing."""
    volumes = sums_by(labels, relief)[1:]
    order = np.argsort(-volumes)[:_MOST_BUMPS]
    return [labels == index + 1 for index in order if volumes[index] > _LEAST_CELLS * _THINNEST]


def foreign_cells(view: TopView, found: Split, patch: Array) -> Array:
    """(H, W) the cells of the garment's `patch` that show something else lying on it."""
    things, inner = np.zeros_like(patch), eroded(patch) & view.seen
    if not (inner.any() and (found.table & view.seen).any()):
        return things
    over_table, box = view.heights - found.surface.heights, window(patch, _RING)
    noise = max(height_noise(over_table[found.table & view.seen]), _BUMP / 4)
    view, patch, inner, smooth = view.part(box), patch[box], inner[box], blurred(over_table[box])
    lowest = quantile(smooth[inner][::3], _LOW_CLOTH)
    cloth = Surface(view, inner & ~dilated(smooth > lowest + _THICKER_THAN_CLOTH))
    relief = blurred(view.heights - cloth.heights)
    bumps = _largest(ndimage.label(patch & (relief > _BUMP))[0], relief * view.seen)
    candidates = [(bump & (relief > quantile(relief[bump], _PEAK) / 2), _SURE) for bump in bumps]
    spots = _largest(_spots(view, inner), relief * view.seen)
    for cells, sure in candidates + [(spot, _SURE_OF_A_SPOT) for spot in spots]:
        if _is_a_thing(view, cells, patch, noise, found.noise, sure):
            things[box] |= cells
    return things
