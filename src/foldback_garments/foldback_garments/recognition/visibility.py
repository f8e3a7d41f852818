"""Whether a garment's traced edge is its own, or only where the camera's view of it ends."""

from typing import Literal, TypeAlias

import numpy as np
import shapely
from scipy.spatial import ConvexHull, KDTree

from foldback_core.types import Array, Observation
from foldback_garments.recognition.alignment import in_view
from foldback_garments.recognition.tracing import resampled

Cause: TypeAlias = Literal["out of view", "behind an arm", "no depth"]

_BEYOND = 0.025
"""How far beyond the edge the table is looked for, in metres."""
_SEEN_WITHIN = 0.02
"""A place is seen if a point is this near, in metres."""
_STEP = 0.01
_LONGEST_UNSEEN = 0.10
"""In metres of the edge."""
_MOST_POINTS = 30_000
"""Of the cloud. So many lie well within `_SEEN_WITHIN` of each other."""


def unseen_edge(observation: Observation, edge: Array) -> Array | None:
    """Where the (K, 2) edge in `base` has no table in view beyond it; None if it all has.

    The garment may go on there: behind an arm, out of the image or out of the crop.
    """
    return next(iter(unseen_edges(observation, edge).values()), None)


def unseen_edges(observation: Observation, edge: Array) -> dict[Cause, Array]:
    """The x and y of such a place, for each cause that hides a long part of the edge."""
    around = shapely.Polygon(edge).buffer(_BEYOND).exterior
    places = resampled(shapely.get_coordinates(around), round(around.length / _STEP))
    seen = observation.dense[:: 1 + len(observation.dense) // _MOST_POINTS, :2]
    gaps, _ = KDTree(seen, balanced_tree=False).query(places, distance_upper_bound=_SEEN_WITHIN)
    unseen = places[np.isinf(gaps)]
    if len(unseen) * _STEP <= _LONGEST_UNSEEN:
        return {}
    # The image, the crop and the table are all convex, so a gap inside the cloud is none of them.
    sides = ConvexHull(seen, qhull_options="QJ").equations
    outside = (unseen @ sides[:, :2].T + sides[:, 2]).max(axis=1) > 0
    clear = in_view(unseen, observation)
    parts: dict[Cause, Array] = {
        "out of view": unseen[outside & clear],
        "behind an arm": unseen[~clear],
        "no depth": unseen[~outside & clear],
    }
    return {
        cause: part[len(part) // 2]
        for cause, part in parts.items()
        if len(part) * _STEP > _LONGEST_UNSEEN
    }
