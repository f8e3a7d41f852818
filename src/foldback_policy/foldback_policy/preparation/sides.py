"""Choosing the corners to lift a garment by: from its landmarks, or from its silhouette alone."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.recognition import Recognition
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.preparation.grips import INSET, Side, inside, sides_of, staggered
from foldback_policy.preparation.history import History
from foldback_policy.preparation.lays import (
    HIGHEST,
    by_the_waist,
    drawings,
    lengthwise,
    toward_the_robot,
)
from foldback_policy.preparation.motions import HANDS_APART, SLIDES, Carry
from foldback_policy.preparation.spread import MOST_LOPSIDED, SURE, lopsidedness, pair_of

_GRIP_RADIUS, _GRIP_QUANTILE, _UNSEEN_THICKNESS = 0.035, 0.8, 0.03
_SQUARE, _WIDE_ENOUGH, _LONGEST_HANG = 1.6, 0.35, HIGHEST - 0.06
_THICKNESS_COST, _TRAILING_COST, _SLIDE_COST, _SPAN_GAIN = 30.0, 5.0, 5.0, 5.0
"""For each metre."""
_SHARPNESS_GAIN, _BARED_GAIN, _BOTH_HELD_COST, _ONE_HELD_COST = 1.6, 1.5, 2.0, 0.25
_ON_EDGE, _NARROW_CUFF = 0.05, 0.135
"""A narrow sleeve twists if it is held by a corner."""
_PAST_THE_TUCK, _NEIGHBOURING = 0.13, 0.5
_LONGEST_TUCKED = 0.62
"""Cloth that seems shorter is laid by the side opposite its tuck."""
_NOTCH = 0.03
_WAIST = (0.11, 0.56)
"""The least and most that its corners' picks are apart."""


def _promise(seen: Silhouette, picks: Array, sharpness: Array) -> Array:
    """Of each pick being a free corner, which is thin and sharp."""
    near = np.linalg.norm(seen.points[:, :2] - picks[:, None], axis=2) < _GRIP_RADIUS
    heights = [
        np.quantile(seen.points[each, 2], _GRIP_QUANTILE) if each.any() else _UNSEEN_THICKNESS
        for each in near
    ]
    return _SHARPNESS_GAIN * np.minimum(sharpness, _SQUARE) - _THICKNESS_COST * np.array(heights)


def free_corners(seen: Silhouette, past: History) -> Array:
    """(C, 2) the most promising first."""
    sides = list(sides_of(seen.shape, INSET, 0))
    picks, sharpness = (np.array([getattr(s, f)[0] for s in sides]) for f in ("picks", "sharpness"))
    return picks[np.argsort(past.were_held(picks) - _promise(seen, picks, sharpness))]


def beside_the_tuck(seen: Silhouette, tuck: Side) -> Iterator[Carry]:
    """By a neighbouring side, with the flap outside the hands, where it swings open."""
    if np.ptp(seen.edge @ tuck.outward) < _LONGEST_TUCKED:
        return
    sides = sides_of(seen.shape, INSET, 2 * _PAST_THE_TUCK)
    for side in sorted(sides, key=lambda side: -side.outward[0]):
        if abs(side.outward @ tuck.outward) < _NEIGHBOURING:
            picks = side.picks.copy()
            picks[(picks @ tuck.outward).argmax()] -= _PAST_THE_TUCK * tuck.outward
            for carry in toward_the_robot(Side(inside(seen.shape, picks, INSET)), tuck.span):
                yield replace(carry, move="untuck")


def by_any_side(seen: Silhouette, past: History, deepest: float) -> Iterator[Carry]:
    """Behind which the cloth reaches no farther than `deepest`."""

    def depth(side: Side) -> float:
        return float(np.ptp(seen.edge @ side.outward))

    def promise(side: Side) -> float:
        held = past.were_held(side.picks)
        total = _promise(seen, side.picks, side.sharpness).sum()
        total -= _BOTH_HELD_COST * held.min() + _ONE_HELD_COST * held.max()
        if past.ends_with("peel"):
            # The layer beneath now lies bare on the other side.
            way = past.picks[0] - past.places[0]
            total += _BARED_GAIN * side.outward @ way / np.linalg.norm(way)
        total += _SPAN_GAIN * min(side.span, _WIDE_ENOUGH)
        return total - _TRAILING_COST * max(depth(side) - _LONGEST_HANG, 0)

    options = []
    for slide in SLIDES:
        sides = (s for s in sides_of(seen.shape, INSET, HANDS_APART, slide) if depth(s) < deepest)
        options += [(promise(side) - _SLIDE_COST * slide, side) for side in sides]
    for _, side in sorted(options, key=lambda option: -option[0]):
        yield from lengthwise(side, depth(side))


def _side_at(
    seen: Silhouette, found: Recognition, places: Array, least_span: float = HANDS_APART
) -> Iterator[Side]:
    """If those landmarks' places can be believed."""
    side = Side(inside(seen.shape, places, INSET))
    off = shapely.distance(seen.shape.exterior, shapely.points(places)).max()
    if found.fit > SURE and off < _ON_EDGE and side.span > least_span:
        yield side


def has_a_hem(seen: Silhouette, found: Recognition) -> bool:
    """The net takes a towel's two flaps for a top's body, though a notch lies between them."""
    hem = shapely.LineString(pair_of(found, "hem"))
    return bool(seen.shape.buffer(_NOTCH).covers(hem))


def by_hem_and_cuff(seen: Silhouette, found: Recognition, past: History) -> Iterator[Carry]:
    """On the side of the longer sleeve, so that the other falls out, or else on that which trailed.

    By both cuffs a top's neck flops over, and by its hem or its shoulders the sleeves do.
    """
    lopsided, held = lopsidedness(found), past.were_held(pair_of(found, "hem"))
    first = int(lopsided + MOST_LOPSIDED * (held[0] - held[1]) > 0)
    for which, cuff in ((first, "cuff_high"), (1 - first, "cuff_high"), (first, "shoulder")):
        places = np.array([pair_of(found, name)[which] for name in ("hem", cuff)])
        across = pair_of(found, "cuff_low")[which] - places[1]
        if cuff == "cuff_high" and np.linalg.norm(across) < _NARROW_CUFF:
            places[1] += across / 2
        if which == first or abs(lopsided) < MOST_LOPSIDED:
            for side in _side_at(seen, found, places):
                for carry in toward_the_robot(staggered(side, seen.shape), found.outline.size[0]):
                    yield replace(carry, move="side")


def by_the_waists_corners(seen: Silhouette, found: Recognition) -> Iterator[Carry]:
    """Or by its middle, where there is no room for both hands."""
    for side in _side_at(seen, found, pair_of(found, "waist"), _WAIST[0]):
        if side.span < _WAIST[1] and seen.shape.covers(shapely.LineString(side.picks)):
            if side.span > HANDS_APART:
                yield from by_the_waist(side, seen.edge)
            for carry in drawings(side.picks.mean(axis=0), found.outline.size[1]):
                yield replace(carry, move="waist")
