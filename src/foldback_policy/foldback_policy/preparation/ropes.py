"""Finding a heap's corners without seeing them.

Cloth that is drawn out by any point trails by its farthest corner. Drawn out again by that one, it
is a taut rope between two corners. Laid out by both, it is folded once, and two others trail.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from foldback_core.types import Array, Preparation
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.preparation.grips import Side, corners_of, tip_of
from foldback_policy.preparation.lays import drawings, toward_the_robot
from foldback_policy.preparation.motions import SLIDES, Carry, ends_of

_HIDDEN_LENGTH, _HANG = 1.6, 0.65
"""Over a rope's length: how long it may be when it is straight, and how far its flaps hang."""
_NEARER_THE_TIP = 0.008
"""The two flaps of a square almost meet, and a pinch is to hold only the longer."""
_TRAILING = 0.6
"""A corner trails if it lies this share as far behind the hands as the farthest."""


def _farthest(seen: Silhouette, place: Array) -> Array:
    return seen.edge[np.linalg.norm(seen.edge - place, axis=1).argmax()]


def _ends(seen: Silhouette, drawn: Preparation) -> Array:
    """(2, 2) the end that was held, and the tail."""
    tail = _farthest(seen, np.nanmean(ends_of(drawn)[1], axis=0))
    return np.array([_farthest(seen, tail), tail])


def _span(pair: Array) -> float:
    return float(np.linalg.norm(pair[0] - pair[1]))


def _lays_by(seen: Silhouette, corners: Array, length: float, out: float = 0.0) -> Iterator[Carry]:
    for slides in product(SLIDES, (-out, *SLIDES)):
        picks = [tip_of(seen.shape, *each) for each in zip(corners, slides, strict=True)]
        yield from toward_the_robot(Side(np.array(picks)), length)


def by_the_tail(seen: Silhouette, drawn: Preparation) -> Iterator[Carry]:
    ends = _ends(seen, drawn)
    for slide in SLIDES:
        yield from drawings(tip_of(seen.shape, ends[1], slide), _HIDDEN_LENGTH * _span(ends))


def by_both_ends(seen: Silhouette, drawn: Preparation) -> Iterator[Carry]:
    ends = _ends(seen, drawn)
    return _lays_by(seen, ends, _HANG * _span(ends))


def by_an_end_and_a_flap(seen: Silhouette, lay: Preparation) -> Iterator[Carry]:
    """Any such pair are neighbours. The farthest apart leave the least to hang."""
    held, corners = ends_of(lay)[1], corners_of(seen.shape)
    ends = corners[np.linalg.norm(corners - held[:, None], axis=2).argmin(axis=1)]
    depths = corners[:, 0] - held[:, 0].mean()
    flaps = corners[depths > _TRAILING * depths.max()]
    for pair in sorted(map(np.array, product(ends, flaps)), key=_span, reverse=True):
        if _span(pair):
            yield from _lays_by(seen, pair, _HANG * _span(ends), _NEARER_THE_TIP)
