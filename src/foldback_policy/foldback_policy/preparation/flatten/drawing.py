"""Drawing out by one hand. The cloth trails by its farthest corner, which so comes into view."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.types import Array
from foldback_garments.places.place_map import PlaceMap
from foldback_policy.preparation.flatten.scored import ScoredMove
from foldback_policy.preparation.motions import HIGHEST, LIFT, LOW, Carry

_ERROR = 0.17
"""A lay that is expected to leave more disorder than this is no better than a draw, m."""
_OFFERED = 8
_HANGS = (HIGHEST, 0.585)  # m over the table; most arms reach the second
_CLEAR = 0.1  # m by which it is lifted higher than it seems long
_RUN_OUT = 0.35  # m by which the stroke is longer than the cloth, if there is room
_ACROSS = (0.45, 0.36, 0.25)  # m past the table's middle, on the other arm's side
_OWN_SIDE = 0.62  # m
_DESCENT = (0.15, 0.55), (0, 1), (0.13, 0.56), (0.3, 0.2), (0.55, 0.06)
"""Shares of the stroke and of the hang. It is steep, so that the tail stays where it touched."""


def drawings(pick: Array, length: float) -> Iterator[Carry]:
    """By a (3,) pick, of cloth that will hang about `length` below it."""
    ways, lifted = np.array([1, -1]) * (np.sign(pick[1]) or 1), max(pick[2], 0) + LIFT
    hangs = dict.fromkeys(min(length + _CLEAR, most) for most in _HANGS)
    for hang, way, across in product(hangs, ways, _ACROSS):
        stop = min(length / 2, _OWN_SIDE)
        start = max(stop - length - _RUN_OUT, -across)
        descent = [*((start + s * (stop - start), z * hang) for s, z in _DESCENT), (stop, LOW)]
        path = [pick, (*pick[:2], lifted), *((TABLE_MIDDLE[0], way * y, z) for y, z in descent)]
        yield Carry(np.array(path)[:, None], "drawing it out by one end", "draw", crosses=True)


def draws(seen: PlaceMap, tips: Array) -> Iterator[ScoredMove]:
    """By the points that are likeliest to be free corners."""
    length = float(np.linalg.norm(np.ptp(seen.shape.outline, axis=0)))
    for at in seen.lays.grasps[:_OFFERED]:
        yield ScoredMove(_ERROR, partial(drawings, tips[at], length))
