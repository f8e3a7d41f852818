"""A border that is dyed very nearly in the table's colour.

No one cell shows it. But it is equally wide all round, so a whole ring of cells does.
"""

import numpy as np

from foldback_camera.segmentation.masks import filled, nearest, opened, window
from foldback_camera.segmentation.shade import length
from foldback_camera.segmentation.top_view import TopView
from foldback_camera.table import quantile
from foldback_core.types import Array

_BEYOND = 7
"""Cells from plain cloth at which the table is taken to be bare."""
_PLAIN, _FAINT = 0.11, 0.1
"""Plain cloth differs from the table by more than the first, and a border by less than the next."""
_LEAST_DYE, _SURE = 0.008, 6.0
"""The least difference of colour, and that in standard errors."""
_RINGS = np.array([0.5, 1.2, 1.7, 2.1, 2.6, 3.1, 3.8, 4.3, 5.2, 6.2])
"""Their bounds, in cells from plain cloth. They fall between the distances that a grid has."""
_BORDER_RINGS = slice(1, 3)
"""Those that tell the dye. The first may hold some of the plain cloth's colour."""
_EDGE_RINGS, _LEAST_DROP = 3, 0.65
"""A border ends: within so many rings this share of its dye is gone. Uneven light only fades."""
_SIDES, _LEAST_ON_A_SIDE = 5, 0.35
"""A border shows this share of its dye on every side. A shadow beside the garment does not."""
_LEAST_CELLS = 30
_MEDIAN_ERROR = 1.86
"""A median's standard error, over the median deviation and times the root of the count."""


def _offsets(mask: Array) -> tuple[Array, Array]:
    """(H, W) the rows and columns from the mask's nearest cell to each cell."""
    rows, columns = np.divmod(nearest(mask), mask.shape[1])
    return np.arange(len(mask))[:, None] - rows, np.arange(mask.shape[1]) - columns


def _dye(differences: Array, cloth: Array) -> Array | None:
    """(3,) what (N, 3) differences from the table agree on, unless blurred `cloth` explains it."""
    if len(differences) < _LEAST_CELLS:
        return None
    dye = np.array([quantile(channel) for channel in differences.T])
    error = _MEDIAN_ERROR * quantile(np.abs(differences - dye).ravel()) / len(differences) ** 0.5
    unexplained = np.linalg.norm(dye - cloth * max(dye @ cloth, 0) / (cloth @ cloth + 1e-9))
    return dye if max(_LEAST_DYE, _SURE * error) < unexplained < _FAINT else None


def plain_cloth(view: TopView, patch: Array, table: Array) -> Array:
    """(H, W) the part of the `patch` that is clearly unlike the `table` nearby, with its holes."""
    plain, box = np.zeros_like(patch), window(patch, _BEYOND)
    colors = view.colors[box]
    contrast = colors - colors.reshape(-1, 3).take(nearest(table[box]), axis=0)
    plain[box] = opened(filled(patch[box] & (length(contrast) > _PLAIN)))
    return plain


def border_shares(view: TopView, plain: Array) -> Array:
    """(H, W) how much of each cell lies within such a border of the `plain` cloth, if any."""
    shares, box = np.zeros_like(view.heights), window(plain, _BEYOND + 1)
    colors, plain = view.colors[box], plain[box]
    down, across = _offsets(plain)
    distances = np.sqrt(down**2 + across**2)
    rows, columns = np.nonzero((distances > 0) & (distances < _RINGS[-1]) & view.seen[box])
    reach = distances[rows, columns]
    outward = [
        np.rint(place + offset[rows, columns] * (_BEYOND / reach - 1)).astype(int)
        for place, offset in ((rows, down), (columns, across))
    ]
    beyond = np.ravel_multi_index(outward, plain.shape, mode="clip")
    differences = colors[rows, columns] - colors.reshape(-1, 3)[beyond]
    rings = np.where(distances.take(beyond) > _BEYOND - 1, np.searchsorted(_RINGS, reach) - 1, -1)
    telling = (rings >= _BORDER_RINGS.start) & (rings < _BORDER_RINGS.stop)
    cloth = colors[plain].mean(axis=0) - colors[rows, columns].mean(axis=0)
    if (dye := _dye(differences[telling], cloth)) is None:
        return shares
    dyed = differences @ dye / (dye @ dye)
    bearings = np.arctan2(down[rows, columns], across[rows, columns])[telling]
    sides = np.array_split(dyed[telling][np.argsort(bearings)], _SIDES)
    if min(quantile(side) for side in sides) < _LEAST_ON_A_SIDE:
        return shares
    profile = np.array(
        [quantile(dyed[rings == k]) if (rings == k).any() else 0 for k in range(len(_RINGS) - 1)]
    )
    profile /= profile[: _BORDER_RINGS.stop].max()
    if (profile[1:-_EDGE_RINGS] - profile[1 + _EDGE_RINGS :]).max() < _LEAST_DROP or (
        abs(profile[-1]) > 1 - _LEAST_DROP
    ):
        return shares
    profile = np.minimum.accumulate(profile[1:].clip(0, 1))
    shares[box] = np.concatenate([[1, 1], profile, [0]])[np.searchsorted(_RINGS, distances)]
    return shares
