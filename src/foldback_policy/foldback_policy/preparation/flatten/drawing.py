"""Drawing out by one hand, which brings the garment's ends into view."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from foldback_core.types import Array
from foldback_garments.places.place_map import PlaceMap
from foldback_policy.preparation.flatten.pinches import Pinches
from foldback_policy.preparation.flatten.scored import ScoredMove
from foldback_policy.preparation.lays import drawings
from foldback_policy.preparation.motions import Carry

_ERROR = 0.13
_OFFERED = 8


def draws(seen: PlaceMap, pinches: Pinches) -> Iterator[ScoredMove]:
    lengths = seen.shape.distances_from(pinches.places).max(axis=1)
    errors = _ERROR + 0.05 * (1 - pinches.single) + 0.05 * (1 - lengths / lengths.max())
    for at in np.argsort(errors)[:_OFFERED]:
        yield ScoredMove(float(errors[at]), partial(_carries, pinches.tips[at], lengths[at]))


def _carries(pick: Array, length: float) -> Iterator[Carry]:
    for carry in drawings(pick[:2], length):
        carry.waypoints[0, 0] = pick
        yield carry
