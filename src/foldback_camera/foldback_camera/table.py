"""The table in a cloud that also shows a garment: its plane, and its colour in uneven light."""

import numpy as np
from scipy import ndimage

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Array, Points

_FIT_POINTS = 4000
_MAX_SLOPE = 0.2
_LIGHT_PITCH = 0.012
_GRADUAL = 0.7
"""A change of colour under this share of the contrast is light or grain, not an edge."""
_GROWTH_ROUNDS, _GROWTH_CELLS = 20, 4
_GRAIN = 0.8
_PLAIN_CONTRAST = 0.3
"""A varied table raises the contrast to `_GRAIN` times its variation, but no further than this."""


def _xy1(points: Points) -> Array:
    return np.column_stack([points[:, :2], np.ones(len(points))])


def _thinned(values: Array) -> Array:
    return values[:: 1 + len(values) // _FIT_POINTS]


def _spread(residuals: Array) -> float:
    """The standard deviation that the median size of the residuals implies."""
    return 1.4826 * float(np.median(np.abs(residuals)))


def _robust_fit(points: Points, values: Array, least_spread: float) -> Array:
    """(3, C) affine map from x and y to the (N, C) values of the majority of the points."""
    design = _xy1(points)
    residuals = values - np.median(values, axis=0)
    for _ in range(6):
        sizes = np.linalg.norm(residuals, axis=1)
        inliers = sizes <= 2 * max(_spread(sizes), least_spread)
        fit = np.linalg.lstsq(design[inliers], values[inliers], rcond=None)[0]
        residuals = values - design @ fit
    return fit


def fit_table(points: Points) -> Array:
    """(3,) the plane z = table @ (x, y, 1) in which most of the points lie."""
    sample = _thinned(points)
    table = _robust_fit(sample, sample[:, 2:], 0.001)[:, 0]
    slope = float(np.hypot(*table[:2]))
    if slope > _MAX_SLOPE:
        raise FoldBackError(
            ErrorCode.EMPTY_CLOUD,
            f"found no level table in {len(points)} points: their main plane is tilted by "
            f"{np.degrees(np.arctan(slope)):.0f} degrees; check the cloud's frame and calibration",
        )
    return table


def heights_above(table: Array, points: Points) -> Array:
    return points[:, 2] - _xy1(points) @ table


def height_noise(heights: Array) -> float:
    return _spread(_thinned(heights))


def _rim_fit(points: Points, colors: Array) -> tuple[Array, float]:
    """The table's colour as an affine map of x and y, and its spread.

    It is read at the rim, since a garment may cover most of the middle.
    """
    low, high = np.quantile(points[:, :2], [0.06, 0.94], axis=0)
    rim = ((points[:, :2] <= low) | (points[:, :2] >= high)).any(axis=1)
    fit = _robust_fit(points[rim], colors[rim], 0.01)
    return fit, _spread(np.linalg.norm(colors[rim] - _xy1(points[rim]) @ fit, axis=1))


def _light(tints: Array, seen: Array, least_contrast: float) -> tuple[Array, float]:
    """(3, H, W) what glare and shade add to the table's colour, from the `tints` of `seen` cells.

    The known table grows into even cells that are like its nearest. So it climbs a slope of light,
    but stops at a garment's edge. Also returns the contrast that cloth needs on it, which is more
    where it varies more.
    """
    ranges = np.linalg.norm(ndimage.morphological_gradient(tints, (1, 3, 3)), axis=0)
    ranges[~ndimage.minimum_filter(seen, 3)] = np.inf
    light, table = np.zeros_like(tints), np.zeros_like(seen)
    near, contrast = seen, least_contrast
    for _ in range(_GROWTH_ROUNDS):
        changes = np.maximum(ranges, np.linalg.norm(tints - light, axis=0))
        found = near & ~table & (changes < _GRADUAL * contrast)
        if not found.any():
            break
        table |= found
        distances, nearest = ndimage.distance_transform_edt(~table, return_indices=True)
        light, near = tints[:, *nearest], distances <= _GROWTH_CELLS
        variation = float(np.quantile(np.linalg.norm(tints[:, table], axis=0), 0.9))
        contrast = max(contrast, min(_GRAIN * variation, _PLAIN_CONTRAST))
    return light, contrast


def unlike_in_color(points: Points, colors: Array, level: Array, least_contrast: float) -> Array:
    """Whether each of the (N, 3) colours, 0..1, is unlike the table's there.

    `level` marks the points in the table's plane.
    """
    flat = np.flatnonzero(level)
    fit, spread = _rim_fit(points[_thinned(flat)], colors[_thinned(flat)])
    contrast = max(least_contrast, 2.2 * spread)
    tints = (colors - _xy1(points) @ fit).T

    xy = np.ascontiguousarray(points[:, :2].T)
    extent = np.ptp(xy, axis=1)
    pitch = max(_LIGHT_PITCH, 1.5 * float(np.sqrt(extent.prod() / len(points))))
    rows, columns = ((xy - xy.min(axis=1, keepdims=True)) / pitch).astype(int)
    shape = rows.max() + 1, columns.max() + 1
    cells = rows * shape[1] + columns
    sums = np.array(
        [np.bincount(cells, weights, np.prod(shape)) for weights in (level, *(tints * level))]
    ).reshape(4, *shape)
    light, contrast = _light(sums[1:] / np.maximum(sums[0], 1), sums[0] > 0, contrast)
    return np.linalg.norm(tints - light.reshape(3, -1).take(cells, axis=1), axis=0) > contrast
