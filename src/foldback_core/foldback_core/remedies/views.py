"""Choosing among frames of a still garment. In one of several, its mask takes in some table."""

from collections.abc import Iterable

import numpy as np
from scipy.spatial import KDTree

from foldback_core.types import Observation

_NEAR = 0.015  # m; points of two views that are this near agree
_MOST_STRAY = 0.003  # of the points, that may disagree in two steady views


def _stray_share(view: Observation, other: Observation) -> float:
    """Of the garment's points in either, those that are far from any in the other."""
    ours, theirs = view.garment_points[:, :2], other.garment_points[:, :2]
    if not (len(ours) and len(theirs)):
        return float(len(ours) != len(theirs))
    gaps = (
        KDTree(a).query(b, distance_upper_bound=_NEAR)[0]
        for a, b in ((ours, theirs), (theirs, ours))
    )
    return float(sum(np.isinf(each).mean() for each in gaps))


def steadiest(first: Observation, others: Iterable[Observation]) -> Observation:
    """The first that another agrees with, or else the one that differs least from the rest."""
    views, strays = [first], [0.0]
    for view in others:
        shares = [_stray_share(view, earlier) for earlier in views]
        if min(shares) < _MOST_STRAY:
            return views[int(np.argmin(shares))]
        views, strays = [*views, view], [*np.add(strays, shares), sum(shares)]
    return views[int(np.argmin(strays))]
