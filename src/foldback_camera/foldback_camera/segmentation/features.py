"""What the network is shown of a top view: each cell's difference from the table."""

import numpy as np
from scipy import ndimage

from foldback_camera.segmentation.masks import blurred
from foldback_camera.segmentation.shade import length, unlike_in_any_light
from foldback_camera.segmentation.top_view import TopView
from foldback_core.types import Array

CHANNELS = 12
"""The first two are the tint, on axes that the network learns to take at any turn."""
_RIM = 3
"""Cells."""
_VOTERS, _SAME_HUE = 64, 0.04
_BLACK = 0.03
_FAINT_TINT, _FAINT_EDGE, _FAINT_SHADE = 0.015, 0.015, 0.08
_THIN, _TALL = 0.003, 0.01
"""Inputs grow in proportion up to these sizes, and as their logarithm beyond."""
_CLIPPING = 0.94
_STEP_WINDOW = 15
"""Cells: longer than the blotches in stereo depth, and shorter than its waves."""


def rim_of(seen: Array) -> Array:
    """The outermost seen cells of each row and column. A garment may cover all of the middle."""
    rim = np.zeros_like(seen)
    for axis in (0, 1):
        counts = seen.cumsum(axis, np.int16)
        rim |= (counts <= _RIM) | (counts > counts.take([-1], axis) - _RIM)
    return rim & seen


def table_color(view: TopView) -> Array:
    """(3,) the colour that holds most of the view's rim, in light and in shade."""
    colors = view.colors[rim_of(view.seen)]
    colors = colors[:: 1 + len(colors) // _VOTERS]
    alike = unlike_in_any_light(colors[:, None], colors) < _SAME_HUE
    voters = colors[alike[alike.sum(axis=1).argmax()]]
    middle = len(voters) // 4
    return voters[np.argsort(length(voters))[middle : len(voters) - middle]].mean(axis=0)


def _axes(table: Array) -> Array:
    """(3, 3) rows: along the table's colour, and two across it."""
    along = (table + 1e-3) / np.linalg.norm(table + 1e-3)
    across = np.cross(along, (1, -1, 0))
    across = across / np.linalg.norm(across)
    return np.array([along, across, np.cross(along, across)], np.float32)


def features(view: TopView) -> Array:
    """(CHANNELS, H, W) each within about 3 of zero."""
    table, shape = table_color(view), view.seen.shape
    planes = np.ascontiguousarray(view.colors.reshape(-1, 3).T)
    brightness, *tint = (_axes(table) @ planes).reshape(3, *shape)
    level, size = float(length(table)), np.sqrt(tint[0] ** 2 + tint[1] ** 2) + 1e-6
    strength = np.arcsinh(size / _FAINT_TINT) / 2
    low = np.minimum(view.heights, 2 * _TALL)
    channels = [
        tint[0] * strength / size,
        tint[1] * strength / size,
        strength,
        np.arcsinh(unlike_in_any_light(view.colors, table) / _FAINT_TINT) / 2,
        np.arcsinh(np.log((brightness + _BLACK) / (level + _BLACK)) / _FAINT_SHADE) / 1.5,
        np.arcsinh((brightness - blurred(brightness)) / _FAINT_EDGE) / 2,
        np.maximum(planes - _CLIPPING, 0).sum(axis=0).reshape(shape) / (2 - 2 * _CLIPPING),
        np.full(shape, np.maximum(table - _CLIPPING, 0).sum() / (2 - 2 * _CLIPPING)),
        np.full(shape, level - 0.8),
        np.arcsinh((low - ndimage.uniform_filter(low, _STEP_WINDOW)) / _THIN),
        np.arcsinh(view.heights / _TALL) / 1.5,
        np.sqrt(np.minimum(view.weights, 4)) - 1,
    ]
    return np.array(channels, np.float32)
