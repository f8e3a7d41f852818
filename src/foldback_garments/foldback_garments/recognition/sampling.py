"""Making any cloud of a garment like those that the net learned from: even, and of one size."""

import numpy as np
from scipy.spatial import Delaunay, KDTree, QhullError

from foldback_core.types import Points
from foldback_garments.recognition.tracing import spread_out

_USUAL_POINTS = 3072
_NEIGHBOURS, _PROBES = 6, 400
_MOST_UNEVEN = 0.2
"""The quartiles' spread in the distance to those neighbours, over its median.

It is about 0.1 after farthest-point sampling, and 0.3 among points that are strewn at random.
"""
_SPARSEST = 0.025
_LONGEST_SIDE = 2.6
"""A triangle with a side of more median sides than this spans table, and not cloth."""


def evenly_sampled(points: Points) -> Points:
    """At most the usual number of points. A sparse or patchy cloud has its gaps filled first."""
    points = points[spread_out(points, _USUAL_POINTS)]
    if _is_even(points):
        return points
    filled = np.concatenate([points, _between(points)])
    return filled[spread_out(filled, _USUAL_POINTS)]


def _is_even(points: Points) -> bool:
    probes = points[:: max(1, len(points) // _PROBES)]
    distances, _ = KDTree(points).query(probes, [_NEIGHBOURS + 1])
    low, median, high = np.quantile(distances, [0.25, 0.5, 0.75])
    return bool(median < _SPARSEST and high - low <= _MOST_UNEVEN * median)


def _between(points: Points) -> Points:
    """Points on the sides of, and inside, each small triangle of neighbours."""
    try:
        corners = points[Delaunay(points[:, :2]).simplices]
    except QhullError:
        return points[:0]
    sides = np.linalg.norm((corners - np.roll(corners, 1, axis=1))[..., :2], axis=2)
    small = corners[sides.max(axis=1) < _LONGEST_SIDE * np.median(sides)]
    steps = 1 + int(np.ceil(np.sqrt(_USUAL_POINTS / len(points))))
    shares = [(a, b, steps - a - b) for a in range(steps) for b in range(steps - a + 1)]
    return (np.array(shares) / steps @ small).reshape(-1, 3)
