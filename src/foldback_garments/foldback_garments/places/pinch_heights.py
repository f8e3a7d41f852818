"""How low the fingertips go to pinch the top layer at each visible point."""

import numpy as np
from scipy.spatial import KDTree

from foldback_core.types import Array, Points

GRIPS = np.array([1.0, 0.75])
"""What a deep pinch and a shallow one are worth, since a shallow one may miss."""
_NEIGHBOURS = 9
_AIM = 0.016
"""The fingertip may come down this far from its point, m."""
_SAME_SURFACE = 0.005
"""A neighbour that is lower by more than this may be another layer, m."""
_BITE = 0.003
"""How far under the cloth's top the fingertip goes, m."""
_SKIM = 0.0008
"""How far over it the fingertip of a shallow pinch stays, since the pads reach lower, m."""
_LOFTED = 0.008
"""Cloth that is lower than this is pinched against the table, m."""


def pinch_heights(points: Points) -> Array:
    """(N, 2) over the table, as the points' z is: of a deep pinch, and of a shallow one.

    A deep one always finds cloth, and is 0 where the fingers press on the table. A shallow one can
    take a flap from the layer beneath it, but may miss.
    """
    heights = points[:, 2]
    gaps, near = KDTree(points[:, :2]).query(
        points[:, :2], range(1, 1 + min(_NEIGHBOURS, len(points)))
    )
    same = (gaps < _AIM) & (heights[near] > heights[:, None] - _SAME_SURFACE)
    tops = np.where(same, heights[near], np.inf).min(axis=1)
    return np.column_stack([np.where(tops > _LOFTED, tops - _BITE, 0), heights + _SKIM])
