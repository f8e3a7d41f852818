"""Parts of a garment that are dyed very nearly in the table's colour.

On an even table, a difference of hue far too small to find a garment by is enough to finish one.
"""

import numpy as np
from scipy import ndimage

from foldback_camera.segmentation.masks import blurred, closed, dilated, sums_by, window
from foldback_camera.segmentation.shade import length, unlike_in_any_light
from foldback_camera.segmentation.top_view import TopView
from foldback_core.types import Array

_REACH = 0.064
"""So far from plain cloth, the table is taken to be bare, m."""
_LEAST_DIFFERENCE = 0.008
_ABOVE_GRAIN = 2.7
"""Times the median difference on the bare table."""
_LEAST_CELLS, _LEAST_SHARE = 20, 0.06
_BLACK = 1e-3


def _tints(colors: Array, bare: Array) -> Array:
    """(H, W, 3) how each colour differs from the `bare` cells' at its brightness.

    Their hue is fitted to position and to brightness, since shade has a tint of its own.
    """
    brightness = length(colors) + _BLACK
    rows, columns = np.indices(bare.shape, np.float32) / np.float32(len(bare))
    design = np.dstack([np.ones_like(rows), rows, columns, np.log(brightness)]).reshape(-1, 4)
    hues, sample = (colors / brightness[..., None]).reshape(-1, 3), np.flatnonzero(bare)[::3]
    known = design[sample].astype(float)
    # A table of one brightness says nothing about shade, and is taken to have no tint there.
    prior = np.diag([0, 0.01, 0.01, 0.002 * len(sample)])
    fit = np.linalg.solve(known.T @ known + prior, known.T @ hues[sample]).astype(np.float32)
    return (hues - design @ fit).reshape(colors.shape) * brightness[..., None]


def with_faint_parts(view: TopView, cloth: Array, table: Array) -> Array:
    """(H, W) `cloth`, and the cells next to it that are a little unlike the `table` beyond."""
    reach = view.cells(_REACH)
    box = window(cloth, reach + reach // 2)
    known, colors, weights = cloth[box], view.colors[box], view.weights[box] * ~cloth[box]
    around = dilated(known, reach)
    bare = table[box] & ~around & (weights > 0)
    if np.count_nonzero(bare) < _LEAST_CELLS:
        return cloth
    tints = _tints(colors, bare)
    support = blurred(weights) + _BLACK
    smooth = blurred(tints * weights[..., None]) / support[..., None]
    scores = length(smooth) * np.sqrt(np.minimum(support, 1))
    least = max(_LEAST_DIFFERENCE, _ABOVE_GRAIN * float(np.median(scores[bare])))
    # The cells that touch plain cloth prove nothing, since a lens blurs its colour into them.
    beside = dilated(known, 3) & ~dilated(known) & (weights > 0)
    clear = beside & (scores > least)
    if np.count_nonzero(clear) < max(_LEAST_CELLS, _LEAST_SHARE * np.count_nonzero(beside)):
        return cloth
    dye, mean = tints[clear].mean(axis=0), colors[clear].mean(axis=0)
    if length(dye) < least or unlike_in_any_light(mean, colors[bare].mean(axis=0)) < least / 2:
        return cloth
    shares, smooth_shares = tints @ dye / (dye @ dye), smooth @ dye / (dye @ dye)
    dyed = around & (smooth_shares > 0.5) & (smooth_shares + shares > 1) & (scores > least / 2)
    labels, _ = ndimage.label(closed(known | dyed))
    whole = cloth.copy()
    whole[box] = (sums_by(labels, known) > 0)[labels]
    return whole
