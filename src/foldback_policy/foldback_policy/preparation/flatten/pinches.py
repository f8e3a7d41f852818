"""Where a hand could pinch, how low, and how likely it is to take only the layer that shows."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from foldback_core.types import Array
from foldback_garments.places.flat_shape import GRASP_INSET
from foldback_garments.places.pinch_heights import GRIPS, pinch_heights
from foldback_garments.places.place_map import PITCH, PlaceMap
from foldback_policy.preparation.motions import PRESS

_FINGERS = 0.026
"""The fingers gather what is within this of the fingertip, m."""
_LEAST_SUPPORT = 7
"""A point with fewer neighbours is a sliver that the fingers may miss."""


@dataclass(frozen=True, eq=False)
class Pinches:
    """At most one for each node of the flat shape."""

    index: Array
    """(K,) of the map's points."""
    tips: Array
    """(K, 3) where the fingertip goes, with its height over the table."""
    places: Array
    """(K, 2) flat."""
    single: Array
    """(K,) the chance that it takes that place and no other."""
    confidence: Array
    on_edge: Array
    """(K,) whether the place is at the garment's edge."""


def fingertips(seen: PlaceMap) -> Array:
    """(N, 3) where the fingertip goes for the better pinch at each point."""
    better = (seen.single * GRIPS).argmax(axis=1)
    heights = pinch_heights(seen.points)[np.arange(len(better)), better]
    return np.column_stack([seen.points[:, :2], np.where(heights > 0, heights, PRESS)])


def find_pinches(seen: PlaceMap, tips: Array) -> Pinches:
    points, places = seen.points, seen.places
    support = KDTree(points[:, :2]).query_ball_point(points[:, :2], _FINGERS, return_length=True)
    single = (seen.single * GRIPS).max(axis=1) * seen.confidence
    single *= np.minimum(support / _LEAST_SUPPORT, 1)
    depths = seen.shape.depth(places)
    nodes = seen.shape.nearest_nodes(places)
    strays = np.linalg.norm(places - seen.shape.nodes[nodes], axis=1)
    order = np.argsort(strays / (4 * PITCH) - single + (depths < GRASP_INSET / 2))
    kept = order[np.unique(nodes[order], return_index=True)[1]]
    return Pinches(
        kept,
        tips[kept],
        places[kept],
        single[kept],
        seen.confidence[kept],
        nodes[kept] < seen.shape.rim_count,
    )
