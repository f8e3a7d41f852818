"""Things that lie on the garment, such as a phone, keys or a mug.

A print has its own colour but no height. A wrinkle or a flap has height, but the cloth's colours
and a slope on some side. A thing stands on flat cloth, with a colour of its own or sides all round.
"""

import numpy as np
from scipy import ndimage

from foldback_camera.segmentation.bare_table import Split
from foldback_camera.segmentation.masks import blurred, dilated, eroded, filled, sums_by, window
from foldback_camera.segmentation.shade import unlike_in_any_light
from foldback_camera.segmentation.surface import Surface
from foldback_camera.segmentation.top_view import TopView
from foldback_camera.table import height_noise
from foldback_core.types import Array

_BUMP = 0.0028
"""What stands this far above the cloth around it is looked at, m."""
_THINNEST, _THICKER_THAN_CLOTH, _TALL = 0.0035, 0.0062, 0.035
"""The least heights of a thing of its own colour, of one that could be a flap, and of a mug."""
_MOST_BUMPS, _LEAST_CELLS = 5, 5
_SURE = 4.5
"""In standard errors."""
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


def _some(values: Array) -> Array:
    return values[:: 1 + len(values) // _PROBES]


def _over_ring(heights: Array, ring: Array) -> Array:
    """Heights over the plane through the ring."""
    design = np.dstack([*np.indices(ring.shape), np.ones(ring.shape)])
    return heights - design @ np.linalg.lstsq(design[ring], heights[ring], rcond=None)[0]


def _has_own_color(inside: Array, around: Array) -> bool:
    unlike = unlike_in_any_light(_some(inside)[:, None], _some(around)).min(axis=1)
    return bool(np.mean(unlike > _SAME_COLOR) > _MOSTLY)


def _has_sides(heights: Array, bump: Array, seen: Array, noise: float) -> bool:
    top = np.quantile(heights[bump], 0.8)
    body = filled(bump & (heights > top / 2))
    foot = heights[dilated(body, 2) & ~dilated(body) & seen]
    if not len(foot) or np.quantile(foot, 0.8) > _FOOT * top + noise:
        return False
    if top > _TALL:
        return True
    wide = eroded(body, _WIDER_THAN_A_WRINKLE).any()
    return bool(wide and np.median(heights[eroded(body) & ~eroded(body, 2)]) > _SHOULDER * top)


def _is_a_thing(view: TopView, bump: Array, patch: Array, noise: float, blotches: float) -> bool:
    """`noise` is one cell's, and `blotches` is `Surface.noise`."""
    box = window(bump, _RING)
    bump, seen, colors = bump[box], view.seen[box], view.colors[box]
    around = dilated(bump, _RING) & ~dilated(bump) & seen
    ring, body = around & patch[box], bump & seen
    if min(np.count_nonzero(ring) / 4, np.count_nonzero(body)) < _LEAST_CELLS:
        return False
    heights = _over_ring(view.heights[box], ring)
    body &= heights >= np.median(heights[body])
    height, roughness = float(np.median(heights[bump & seen])), height_noise(heights[ring])
    error = min(max(noise, roughness), blotches / np.sqrt(view.weights[box][bump].sum()))
    if height < _SURE * error or roughness > max(_ROUGH * noise, _ROUGH_SHARE * height):
        return False
    foot = heights[ring & dilated(bump, 2)]
    if not len(foot) or np.median(foot) > _FOOT * height + noise / 2:
        return False
    enclosed = np.count_nonzero(ring) > _ALL_ROUND * np.count_nonzero(around)
    if _has_own_color(colors[body], colors[ring]):
        return height > (_THINNEST if enclosed else _THICKER_THAN_CLOTH)
    return (
        bool(enclosed) and height > _THICKER_THAN_CLOTH and _has_sides(heights, bump, seen, noise)
    )


def foreign_cells(view: TopView, found: Split, patch: Array) -> Array:
    """(H, W) the cells of the garment's `patch` that show something else lying on it."""
    things, inner = np.zeros_like(patch), eroded(patch) & view.seen
    if not (inner.any() and (found.table & view.seen).any()):
        return things
    over_table = blurred(view.heights - found.surface.heights)
    lowest = np.quantile(over_table[inner][::3], 0.3)
    cloth = Surface(view, inner & ~dilated(over_table > lowest + _THICKER_THAN_CLOTH))
    relief = blurred(view.heights - cloth.heights)
    labels, _ = ndimage.label(patch & (relief > _BUMP))
    volumes = sums_by(labels, relief * view.seen)[1:]
    noise = height_noise((view.heights - found.surface.heights)[found.table & view.seen])
    for index in np.argsort(-volumes)[:_MOST_BUMPS]:
        bump = labels == index + 1
        bump &= relief > np.quantile(relief[bump], 0.9) / 2
        if volumes[index] > _LEAST_CELLS * _THINNEST and _is_a_thing(
            view, bump, patch, max(noise, _BUMP / 4), found.noise
        ):
            things |= bump
    return things
