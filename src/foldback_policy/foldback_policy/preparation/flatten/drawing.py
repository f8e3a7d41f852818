"""Drawing out by one hand, which brings the garment's ends into view."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from foldback_core.types import Array
from foldback_garments.places.place_map import PlaceMap
from foldback_policy.preparation.flatten.scored import ScoredMove
from foldback_policy.preparation.lays import drawings
from foldback_policy.preparation.motions import Carry

_ERROR = 0.17
"""A lay that is expected to leave more disorder than this is no better than a draw, m."""
_OFFERED = 8


def draws(seen: PlaceMap, tips: Array) -> Iterator[ScoredMove]:
    """By the points that are likeliest to be free corners."""
    length = float(np.linalg.norm(np.ptp(seen.shape.outline, axis=0)))
    for at in seen.lays.grasps[:_OFFERED]:
        yield ScoredMove(_ERROR, partial(_carries, tips[at], length))


def _carries(pick: Array, length: float) -> Iterator[Carry]:
    for carry in drawings(pick[:2], length):
        carry.waypoints[0, 0] = pick
        yield carry
