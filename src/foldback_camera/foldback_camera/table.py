"""The table's plane, in a cloud that also shows a garment."""

import numpy as np
from numba import njit

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Array, Points

_FIT_POINTS = 4000
_MAX_SLOPE = 0.2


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
