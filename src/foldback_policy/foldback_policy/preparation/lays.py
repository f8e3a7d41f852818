"""Lifting cloth until it hangs, and laying it down with a drag, by one hand or two."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from foldback_core.types import Array
from foldback_policy.network.frame import TABLE_MIDDLE
from foldback_policy.preparation.grips import Side
from foldback_policy.preparation.motions import LIFT, LOW, PRESS, Carry, at_height

DRAWING, LAYING = "drawing it out by one end", "lifting it by two corners, and laying it out"
HIGHEST = 0.585
_STRETCH = 0.04
"""How much wider the hands part than they picked. The executor allows 5 cm."""
_CLEAR = 0.2
"""Cloth is lifted this much higher than it seems long, since some of it may be folded away."""
_FARTHEST, _NEAREST = (1.11, 1.02, 0.95), (0.27, 0.36, 0.5)
_RUN_OUT = 0.35
"""The stroke is as much longer than the cloth seems."""
_ACROSS, _OWN_SIDE = (0.45, 0.36, 0.25), 0.62
"""How far along the table one hand goes, on the other arm's side and on its own."""
_SIDEWAYS = (0.42, 0.32)

Path = list[tuple[float, float, float]]


def _descent(start: float, stop: float, hang: float) -> list[tuple[float, float]]:
    """Places and heights. It falls steeply at first, so that the tail stays where it touched."""
    way = stop - start
    profile = (0.15, 0.55 * hang), (0, hang), (0.13, 0.56 * hang), (0.3, 0.2 * hang), (0.55, 0.04)
    return [(start + share * way, height) for share, height in (*profile, (1, LOW))]


def _lay(side: Side, path: Path, across: Array) -> Carry:
    """The hands' middle follows the `path`, while they hold the side taut along `across`."""
    offsets = np.outer((-1, 1), across * np.sign(across @ side.along)) * (side.span + _STRETCH) / 2
    start = [at_height(side.picks, height) for height in (PRESS, LIFT, 2.5 * LIFT)]
    return Carry(np.concatenate([start, np.array(path)[:, None] + at_height(offsets, 0)]), LAYING)


def toward_the_robot(side: Side, length: float) -> Iterator[Carry]:
    """Of cloth that will hang about `length` below the hands."""
    hang, stroke = min(length + _CLEAR, HIGHEST), length + _RUN_OUT
    strokes = []
    for nearest, farthest in product(_NEAREST, _FARTHEST):
        near = max(min(TABLE_MIDDLE[0] - length / 2, farthest - stroke), nearest)
        strokes.append((min(near + stroke, farthest), near))
    for far, near in dict.fromkeys(strokes):
        yield _lay(side, [(x, 0, z) for x, z in _descent(far, near, hang)], np.array([0.0, 1.0]))


def along_the_table(side: Side) -> Iterator[Carry]:
    """For pants by their waist, whose legs are longer than the table is deep."""
    for reach, way in product(_SIDEWAYS, np.array([1, -1]) * (np.sign(side.outward[1]) or 1)):
        path = [(TABLE_MIDDLE[0], y, z) for y, z in _descent(-way * reach, way * reach, HIGHEST)]
        yield _lay(side, path, np.array([1.0, 0.0]))


def drawings(pick: Array, length: float) -> Iterator[Carry]:
    """One hand draws the cloth into a rope, whose tail is the corner farthest from the pick."""
    for way, across in product(np.array([1, -1]) * (np.sign(pick[1]) or 1), _ACROSS):
        stop = min(length / 2, _OWN_SIDE)
        start = max(stop - length - _RUN_OUT, -across)
        descent = _descent(way * start, way * stop, min(length + _CLEAR, HIGHEST))
        path = [(*pick, PRESS), (*pick, LIFT), *((TABLE_MIDDLE[0], y, z) for y, z in descent)]
        yield Carry(np.array(path)[:, None], DRAWING, crosses=True)
