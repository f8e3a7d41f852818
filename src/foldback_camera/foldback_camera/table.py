"""The table's plane, in a cloud that also shows a garment."""

import math

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Array, Points

_FIT_POINTS = 4000
_MAX_SLOPE = 0.2
_MOST_REFITS = 6
_LEAST_SPREAD = 0.001  # m
_SIGMAS_PER_MEDIAN = 1.4826
_RIDGE = np.diag([1e-9, 1e-9, 1e-12])
"""So that points along one line still give a plane."""


def _thinned(values: Array) -> Array:
    return values[:: 1 + len(values) // _FIT_POINTS]


def quantile(values: Array, share: float = 0.5) -> float:
    """Of (N,) values. For a few thousand, sorting is several times as quick as `np.quantile`."""
    ordered, place = np.sort(values), share * (len(values) - 1)
    below, above = float(ordered[int(place)]), float(ordered[math.ceil(place)])
    return below + (above - below) * (place % 1)


def _spread(residuals: Array) -> float:
    return _SIGMAS_PER_MEDIAN * quantile(np.abs(residuals))


def plane_through(design: Array, values: Array, weights: Array) -> Array:
    """(3,) the weighted least-squares fit of (N,) values to (3, N) x, y and 1."""
    weighted = design * weights
    return np.linalg.solve(weighted @ design.T + _RIDGE, weighted @ values)


def _robust_fit(points: Points) -> Array:
    """(3,) the plane in which the majority of the points lie."""
    design, heights = np.ones((3, len(points))), points[:, 2].astype(float)
    design[:2] = points[:, :2].T
    residuals, before = heights - quantile(heights), np.zeros(0)
    for _ in range(_MOST_REFITS):
        inliers = np.abs(residuals) <= 2 * max(_spread(residuals), _LEAST_SPREAD)
        if np.array_equal(inliers, before):
            break
        fit, before = plane_through(design, heights, inliers), inliers
        residuals = heights - fit @ design
    return fit


def tilt_degrees(table: Array) -> float:
    return float(np.degrees(np.arctan(np.hypot(*table[:2]))))


def fit_table(points: Points, among: Array) -> Array:
    """(3,) the plane z = table @ (x, y, 1) in which most of the points with these indices lie."""
    sample = points.take(_thinned(among), axis=0)
    table = _robust_fit(sample)
    if np.hypot(*table[:2]) > _MAX_SLOPE:
        raise FoldBackError(
            ErrorCode.EMPTY_CLOUD,
            f"found no level table in {len(among)} points: their main plane is tilted by "
            f"{tilt_degrees(table):.0f} degrees; check the cloud's frame and calibration",
        )
    return table
