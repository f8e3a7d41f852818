"""The visible points of a garment, each with its place on the flat garment."""

from collections.abc import Callable
from dataclasses import dataclass

from foldback_core.types import Array, Observation, Points
from foldback_garments.places.flat_shape import FlatShape

PITCH = 0.01
"""The distance between neighbouring points, seen from above, m."""


@dataclass(frozen=True, eq=False)
class PlaceMap:
    """All that the flattening knows of a garment, from the simulator's truth or from a network."""

    points: Points
    """(N, 3) x and y in `base`, and the height of the cloth's top over the table."""
    places: Array
    """(N, 2) flat coordinates, up to the garment's symmetry."""
    confidence: Array
    """(N,) from 0 to 1, the chance that each place is right to within a few centimetres."""
    single: Array
    """(N, 2) the chance that a pinch at each of its `pinch_heights` takes no other layer."""
    shape: FlatShape
    """The flat garment that the places are on."""
    disorder: float | None = None
    """A network's own estimate of the `disorder`, m."""


ReadPlaces = Callable[[Observation], PlaceMap]
"""Of a view that has a garment in it."""
