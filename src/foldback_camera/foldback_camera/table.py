"""The table in a cloud that also shows a garment: its plane, and its colour in uneven light."""

import numpy as np
from numba import njit
from scipy import ndimage

from foldback_camera.grid import Grid
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Array, Points

_FIT_POINTS = 4000
_MAX_SLOPE = 0.2
_SHARES = np.arange(256, dtype=np.float32) / 255
"""Each byte of a colour, from 0 to 1."""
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


def _median(values: Array) -> Array:
    """Along the last axis. For a few thousand values, sorting is quicker than `np.median`."""
    ordered, count = np.sort(values), values.shape[-1]
    return (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2


def _spread(residuals: Array) -> float:
    """The standard deviation that the median size of the residuals implies."""
    return 1.4826 * float(_median(np.abs(residuals)))


def _robust_fit(points: Points, values: Array, least_spread: float) -> Array:
    """(3, C) affine map from x and y to the (N, C) values of the majority of the points."""
    design, values = np.ascontiguousarray(_xy1(points).T), np.ascontiguousarray(values.T)
    residuals, before = values - _median(values)[:, None], np.zeros(0)
    for _ in range(6):
        sizes = np.linalg.norm(residuals, axis=0)
        inliers = sizes <= 2 * max(_spread(sizes), least_spread)
        if np.array_equal(inliers, before):
            break
        weighted, before = design * inliers, inliers
        fit = np.linalg.lstsq(weighted @ design.T, weighted @ values.T, rcond=None)[0]
        residuals = values - fit.T @ design
    return fit


def tilt_degrees(table: Array) -> float:
    return float(np.degrees(np.arctan(np.hypot(*table[:2]))))


def fit_table(points: Points, among: Array | None = None) -> Array:
    """(3,) the plane z = table @ (x, y, 1) in which most of the points, or of `among`, lie."""
    sample = _thinned(points) if among is None else points.take(_thinned(among), axis=0)
    table = _robust_fit(sample, sample[:, 2:], 0.001)[:, 0]
    if np.hypot(*table[:2]) > _MAX_SLOPE:
        raise FoldBackError(
            ErrorCode.EMPTY_CLOUD,
            f"found no level table in {len(points)} points: their main plane is tilted by "
            f"{tilt_degrees(table):.0f} degrees; check the cloud's frame and calibration",
        )
    return table


@njit(cache=True)
def heights_above(table: Array, points: Points) -> Array:
    heights, xyz, (a, b, c) = np.empty(len(points)), points.ravel(), table
    for i in range(len(points)):
        heights[i] = xyz[3 * i + 2] - (a * xyz[3 * i] + b * xyz[3 * i + 1] + c)
    return heights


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


@njit(cache=True, inline="always")
def _tint(points: Points, colors: Array, fit: Array, i: int, channel: int) -> float:
    """How far a point's colour is from the affine `fit` of the table's."""
    usual = points[i, 0] * fit[0, channel] + points[i, 1] * fit[1, channel] + fit[2, channel]
    return _SHARES[colors[i, channel]] - usual


@njit(cache=True)
def _sum_tints(
    points: Points, colors: Array, fit: Array, level: Array, cells: Array, sums: Array
) -> None:
    """Add each `level` point's tint, and a count of one, to its cell's row of (C, 4) `sums`."""
    for i in range(len(points)):
        if level[i]:
            red, green, blue = (
                _tint(points, colors, fit, i, 0),
                _tint(points, colors, fit, i, 1),
                _tint(points, colors, fit, i, 2),
            )
            for column, value in enumerate((red, green, blue, 1.0)):
                sums[cells[i], column] += value


@njit(cache=True)
def _exceeds(
    points: Points, colors: Array, fit: Array, cells: Array, light: Array, contrast: float
) -> Array:
    unlike = np.empty(len(points), np.bool_)
    for i in range(len(points)):
        squared = 0.0
        for channel in range(3):
            squared += (_tint(points, colors, fit, i, channel) - light[channel, cells[i]]) ** 2
        unlike[i] = squared > contrast**2
    return unlike


def unlike_in_color(points: Points, colors: Array, level: Array, least_contrast: float) -> Array:
    """Whether each of the (N, 3) RGB bytes is unlike the table's colour there.

    `level` marks the points in the table's plane.
    """
    flat = _thinned(np.flatnonzero(level))
    fit, spread = _rim_fit(points.take(flat, axis=0), _SHARES[colors.take(flat, axis=0)])
    contrast = max(least_contrast, 2.2 * spread)
    cells, shape, _ = Grid.over(points, _LIGHT_PITCH, 1.5)
    sums = np.zeros((*shape, 4))
    _sum_tints(points, colors, fit, level, cells, sums.reshape(-1, 4))
    *tints, counts = np.moveaxis(sums, 2, 0)
    light, contrast = _light(np.array(tints) / np.maximum(counts, 1), counts > 0, contrast)
    return _exceeds(
        points, colors, fit, cells, np.ascontiguousarray(light).reshape(3, -1), contrast
    )
