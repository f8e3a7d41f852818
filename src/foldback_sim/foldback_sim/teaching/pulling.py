"""What moving one point to its place mends: the cloth between it and what is in place."""

import numpy as np

from foldback_core.types import Array
from foldback_garments.places.flat_shape import FlatShape
from foldback_garments.places.flatness import IN_PLACE, ON_THE_WAY, Flatness

DIRTY_LOSS = 0.3
"""The share of a gain that is lost instead if the pinch takes a second layer."""
_OPEN = (0.2, 0.4)  # between these shares in place, the garment's pose comes to mean something
_LEAST_OFFSET = 0.012  # m; a point that is nearer its place is not worth moving
_MOST_GAIN = 1.5  # times the point's own offset, for any node
_TWIST_REACH = 0.4  # m
_COVERED_LOSS = 0.7  # of the gain, if other cloth covers all of the way
_SLIGHT = 0.005  # m of mean error that is not worth mending


def mended_shares(shape: FlatShape, flatness: Flatness, places: Array) -> Array:
    """(N,) the share of the garment's error that moving each of (N, 2) places would mend."""
    errors, worth = flatness.errors, np.interp(flatness.open_share, _OPEN, (0, 1))
    if not worth:
        return np.zeros(len(places))
    distances = shape.distances_from(shape.nodes)
    through = distances + distances[shape.middle_of(errors <= IN_PLACE)]
    detours = through - through.min(axis=1, keepdims=True)
    gains = np.clip(errors - detours, 0, _MOST_GAIN * errors[:, None]).mean(axis=1)
    # Of a twisted limb's two edges, the one that shows must go back over the other.
    along = (detours < ON_THE_WAY) & (distances < _TWIST_REACH)
    gains *= 1 - _COVERED_LOSS * (along & flatness.hidden).sum(axis=1) / along.sum(axis=1)
    shares = worth * gains * (errors > _LEAST_OFFSET) / (flatness.mean + _SLIGHT)
    return np.asarray(shares[shape.nearest_nodes(places)])
