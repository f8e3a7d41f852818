"""Lifting cloth until it hangs, and laying it down with a drag, by one hand or two."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, product

import numpy as np

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.types import Array
from foldback_policy.preparation.grips import Side
from foldback_policy.preparation.motions import LIFT, LOW, PRESS, Carry, at_height

HIGHEST, _LOWER = 0.92, 0.585
"""Over the table: about the most that Baxter reaches, and what most arms do."""
DEEPEST = 0.76
"""The longest cloth that lies flat when it is laid toward the robot."""
_STRETCH = 0.04
"""How much wider the hands part than they picked. The executor allows 5 cm."""
_CLEAR = 0.2
"""Cloth is lifted this much higher than it seems long, since some of it may be folded away."""
_FARTHEST, _NEAREST = (1.11, 1.06, 1.01, 0.95), (0.29, 0.36, 0.5)
_RUN_OUT, _LEAST_RUN_OUT = 0.35, 0.22
"""The stroke is as much longer than the cloth seems, even if that leaves it off the middle."""
_ACROSS, _OWN_SIDE = (0.45, 0.36, 0.25), 0.62
"""How far along the table one hand goes, on the other arm's side and on its own."""
_LANDING, _STEEP, _OFFSETS = 0.04, 0.56, (-0.1, 0.1)
_SIDEWAYS = (0.45, 0.42, 0.38, 0.32)

Path = list[tuple[float, float, float]]
Fall = tuple[tuple[tuple[float, float], ...], float]
"""Shares of the way and of the hang, and then the share of the way at which the hands are down."""
_STEEPLY: Fall = ((0.13, 0.56), (0.3, 0.2)), 0.55
"""So that the tail stays where it touched."""
_EVENLY: Fall = ((0, 0.88), (0.45, 0.45)), 0.95
"""For cloth that leaves no room for a drag."""


def _descent(
    start: float, stop: float, hang: float, fall: Fall = _STEEPLY
) -> list[tuple[float, float]]:
    """Places and heights: up to `hang` at the start, and then down."""
    falling, lands = fall
    aloft = [(share, height * hang) for share, height in ((0.15, 0.55), (0, 1), *falling)]
    profile = *aloft, (lands, _LANDING), (1, LOW)
    return [(start + share * (stop - start), height) for share, height in profile]


def _hangs(length: float) -> list[float]:
    """The heights to try."""
    return [*dict.fromkeys(min(length + _CLEAR, most) for most in (HIGHEST, 0.8, _LOWER))]


def _lay(side: Side, path: Path, across: Array) -> Carry:
    """The leading hand keeps to the `path`'s heights, and the two hold the side taut `across`."""
    middles, across = np.array(path), across * np.sign(across @ side.along)
    forward = (way := middles[-1, :2] - middles[0, :2]) / np.linalg.norm(way)
    width = np.sqrt((side.span + _STRETCH) ** 2 - side.lead**2)
    offsets = np.outer(np.array([-0.5, 0.5]) * width - np.clip(side.offset, *_OFFSETS), across)
    hands = middles[:, None] + at_height(offsets, 0)
    slopes = np.interp(middles[:, 2], (_LANDING, _STEEP * middles[:, 2].max()), (0, np.pi / 2))
    behind = np.column_stack([np.outer(np.cos(slopes), forward), np.sin(slopes)])
    hands[:, int(side.lead < 0)] -= abs(side.lead) * behind
    hands[..., 2] = np.maximum(hands[..., 2], LOW)
    start = [at_height(side.picks, height) for height in (PRESS, LIFT, 2.5 * LIFT)]
    return Carry(
        np.concatenate([start, hands]), "lifting it by two corners, and laying it out", "lay"
    )


def toward_the_robot(side: Side, length: float) -> Iterator[Carry]:
    """Of cloth that will hang about `length` below the hands."""
    stroke, strokes = length + _RUN_OUT, []
    for nearest, farthest in product(_NEAREST, _FARTHEST):
        near = max(min(TABLE_MIDDLE[0] - length / 2, farthest - length - _LEAST_RUN_OUT), nearest)
        strokes.append((min(near + stroke, farthest), near))
    for hang, (far, near) in product(_hangs(length), dict.fromkeys(strokes)):
        yield _lay(side, [(x, 0, z) for x, z in _descent(far, near, hang)], np.array([0.0, 1.0]))


def _along_the_table(side: Side) -> Iterator[Carry]:
    ways = np.array([1, -1]) * (np.sign(side.outward[1]) or 1)
    for hang, reach, way in product(_hangs(HIGHEST), _SIDEWAYS, ways):
        path = [
            (TABLE_MIDDLE[0], y, z) for y, z in _descent(-way * reach, way * reach, hang, _EVENLY)
        ]
        yield _lay(side, path, np.array([1.0, 0.0]))


def lengthwise(side: Side, length: float) -> Iterator[Carry]:
    """Along the table if it is longer than the table is deep, and else toward the robot."""
    return chain(_along_the_table(side) if length > DEEPEST else (), toward_the_robot(side, length))


def by_the_waist(side: Side, edge: Array) -> Iterator[Carry]:
    for carry in lengthwise(side, np.linalg.norm(edge - side.picks.mean(axis=0), axis=1).max()):
        yield replace(carry, message="lifting it by the waist, and laying it out", move="waist")


def drawings(pick: Array, length: float) -> Iterator[Carry]:
    """One hand draws the cloth into a rope, whose tail is the corner farthest from the pick."""
    ways = np.array([1, -1]) * (np.sign(pick[1]) or 1)
    for hang, way, across in product(_hangs(length), ways, _ACROSS):
        stop = min(length / 2, _OWN_SIDE)
        start = max(stop - length - _RUN_OUT, -across)
        descent = _descent(way * start, way * stop, hang)
        path = [(*pick, PRESS), (*pick, LIFT), *((TABLE_MIDDLE[0], y, z) for y, z in descent)]
        yield Carry(np.array(path)[:, None], "drawing it out by one end", "draw", crosses=True)
