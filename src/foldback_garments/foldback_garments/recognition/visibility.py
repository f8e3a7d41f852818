"""Whether a garment's traced edge is its own, or only where the camera's view of it ends."""

import shapely
from scipy.spatial import KDTree

from foldback_core.types import Array, Observation
from foldback_garments.recognition.tracing import resampled

_BEYOND, _SEEN_WITHIN = 0.025, 0.02
"""Table must be seen within the second distance of a place that is the first beyond the edge."""
_STEP = 0.01
_LONGEST_UNSEEN = 0.10


def unseen_edge(observation: Observation, edge: Array) -> Array | None:
    """Where the (K, 2) edge in `base` has no table in view beyond it; None if it all has.

    The garment may go on there: behind an arm, out of the image or out of the crop.
    """
    around = shapely.Polygon(edge).buffer(_BEYOND).exterior
    places = resampled(shapely.get_coordinates(around), round(around.length / _STEP))
    gaps, _ = KDTree(observation.dense[:, :2], balanced_tree=False).query(places)
    unseen = places[gaps > _SEEN_WITHIN]
    return unseen[len(unseen) // 2] if len(unseen) * _STEP > _LONGEST_UNSEEN else None
