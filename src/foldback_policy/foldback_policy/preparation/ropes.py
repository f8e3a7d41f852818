"""Finding a heap's corners without seeing them.

Cloth that is drawn out by any point trails by its farthest corner. Drawn out again by that one, it
is a taut rope between two corners. Laid out by both, it is folded once, and two others trail.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.outline import turned
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.preparation.grips import Side, corners_of, tip_of
from foldback_policy.preparation.lays import HIGHEST, by_the_waist, drawings, toward_the_robot
from foldback_policy.preparation.motions import HANDS_APART, SLIDES, Carry

_HIDDEN_LENGTH, _HANG = 1.6, 0.65
"""Over a rope's length: how long it may be when it is straight, and how far its flaps hang."""
_NEARER_THE_TIP = 0.008
"""The two flaps of a square almost meet, and a pinch is to hold only the longer."""
_TRAILING = 0.6
"""A corner trails if it lies this share as far behind the hands as the farthest."""
_LONG_DIAGONAL, _NOTCH, _OFF_THE_CIRCLE = 0.75, 0.02, 0.12
_LIMB_RADIUS, _WAIST_RADIUS, _CORNER = 0.2, 0.3, np.radians(40)


def _farthest(seen: Silhouette, place: Array) -> Array:
    return seen.edge[np.linalg.norm(seen.edge - place, axis=1).argmax()]


def _nearest(corners: Array, places: Array) -> Array:
    return corners[np.linalg.norm(corners - places[:, None], axis=2).argmin(axis=1)]


def _ends(seen: Silhouette, place: Array) -> Array:
    """(2, 2) the end that was let go at `place`, and the tail."""
    tail = _farthest(seen, place)
    return np.array([_farthest(seen, tail), tail])


def _span(pair: Array) -> float:
    return float(np.linalg.norm(pair[0] - pair[1]))


def _lays_by(seen: Silhouette, corners: Array, length: float, out: float = 0.0) -> Iterator[Carry]:
    for slides in product(SLIDES, dict.fromkeys((-out, *SLIDES))):
        picks = [tip_of(seen.shape, *each) for each in zip(corners, slides, strict=True)]
        yield from toward_the_robot(Side(np.array(picks)), length)


def by_the_tail(seen: Silhouette, place: Array) -> Iterator[Carry]:
    ends = _ends(seen, place)
    for slide in SLIDES:
        yield from drawings(tip_of(seen.shape, ends[1], slide), _HIDDEN_LENGTH * _span(ends))


def by_both_ends(seen: Silhouette, place: Array) -> Iterator[Carry]:
    ends = _ends(seen, place)
    return _lays_by(seen, ends, _HANG * _span(ends))


def _ends_and_flaps(seen: Silhouette, held: Array) -> tuple[Array, Array]:
    corners = corners_of(seen.shape)
    depths = corners[:, 0] - held[:, 0].mean()
    return _nearest(corners, held), corners[depths > _TRAILING * depths.max()]


def is_a_long_towel(seen: Silhouette, held: Array) -> bool:
    """Folded on its diagonal, it passes for a top. But its flaps are right-angled over the ends."""
    ends, flaps = _ends_and_flaps(seen, held)
    if len(flaps) != 2 or _span(ends) < _LONG_DIAGONAL:
        return False
    radii = np.linalg.norm(flaps - ends.mean(axis=0), axis=1) / (_span(ends) / 2)
    notched = not seen.shape.buffer(_NOTCH).covers(shapely.LineString(flaps))
    return notched and bool(abs(radii - 1).max() < _OFF_THE_CIRCLE)


def by_an_end_and_a_flap(seen: Silhouette, held: Array) -> Iterator[Carry]:
    """Any such pair are neighbours. The farthest apart leave the least to hang."""
    ends, flaps = _ends_and_flaps(seen, held)
    for pair in sorted(map(np.array, product(ends, flaps)), key=_span, reverse=True):
        if _span(pair):
            yield from _lays_by(seen, pair, _HANG * _span(ends), _NEARER_THE_TIP)


def by_its_limbs(seen: Silhouette, held: Array) -> Iterator[Carry]:
    """Of three ends, the stoutest is the waist or the hem. Held by the others, it trails flat."""
    tail = seen.edge[np.linalg.norm(seen.edge - held[:, None], axis=2).min(axis=0).argmax()]
    ends = np.array([*_nearest(corners_of(seen.shape), held), tail])
    bulks = shapely.area(seen.shape & shapely.buffer(shapely.points(ends), _LIMB_RADIUS))
    if bulks.argmax() < 2:
        yield from _lays_by(seen, np.delete(ends, bulks.argmax(), 0), HIGHEST)
        return
    yield from by_the_waistband(seen, tail)
    for carry in drawings(tip_of(seen.shape, tail, 0), _HIDDEN_LENGTH * _span(ends[1:])):
        yield replace(carry, move="trail")


def by_the_waistband(seen: Silhouette, end: Array) -> Iterator[Carry]:
    """By the two corners of a limb's `end`, if it is wide enough for both hands."""
    limb = seen.shape & shapely.Point(end).buffer(_WAIST_RADIUS)
    if limb.is_empty:
        return
    outward = end - shapely.get_coordinates(limb.centroid)[0]
    outward /= np.linalg.norm(outward)
    band = shapely.get_coordinates(limb)
    leanings = band @ np.array([turned(outward, turn) for turn in (-_CORNER, _CORNER)]).T
    side = Side(np.array([tip_of(seen.shape, corner, 0) for corner in band[leanings.argmax(0)]]))
    if side.span > HANDS_APART:
        yield from by_the_waist(side, seen.edge)
