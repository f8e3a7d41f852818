"""The visible points of a garment, each with its place on the flat garment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from foldback_core.types import Array, Observation, Points
from foldback_garments.places.flat_shape import FlatShape

PITCH = 0.01
"""The distance between neighbouring points, seen from above, m."""
_GRASPS_APART = 0.024  # m


class Lays(NamedTuple):
    """What lifting the garment by two of its points, and laying it out, is expected to do."""

    grasps: Array
    """(K,) indices of the most promising points, the best first. The rest are (K, K), in metres."""
    errors: Array
    """The `disorder` that is left."""
    spans: Array
    """How far the hands may part: the flat distance, less a margin for its error."""
    lengths: Array
    """How far the cloth hangs below the hands."""
    depths: Array
    """How far it reaches behind them when it lies flat."""


def best_apart(points: Points, errors: Array, count: int) -> Array:
    """The indices of up to `count` points with the least errors, of which no two are neighbours."""
    left, chosen = errors.astype(float), list[int]()
    while len(chosen) < count and np.isfinite(left.min()):
        chosen.append(best := int(left.argmin()))
        left[np.linalg.norm(points[:, :2] - points[best, :2], axis=1) < _GRASPS_APART] = np.inf
    return np.array(chosen)


@dataclass(frozen=True, eq=False)
class Places:
    """Where each visible point of a garment belongs."""

    points: Points
    """(N, 3) x and y in `base`, and the height of the cloth's top over the table."""
    places: Array
    """(N, 2) flat coordinates, up to the garment's symmetry."""
    confidence: Array
    """(N,) from 0 to 1, the chance that each place is right to within a few centimetres."""
    shape: FlatShape
    """The flat garment that the places are on."""


@dataclass(frozen=True, eq=False)
class PlaceMap(Places):
    """All that the flattening knows of a garment, from the simulator's truth or from a network."""

    single: Array
    """(N, 2) the chance that a pinch at each of its `pinch_heights` takes no other layer."""
    mends: Array
    """(N,) the share of the disorder that moving each point to its place is expected to mend."""
    lays: Lays
    disorder: float
    """How far the garment is from flat, m."""


ReadPlaces = Callable[[Observation], PlaceMap]
"""Of a view that has a garment in it."""
