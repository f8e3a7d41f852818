"""Choosing the next move that flattens a garment, and telling when none is needed.

Two hands lift it by a side and lay it down with a drag, which undoes every fold but those in their
grasp. The side that trailed is then free of folds, so the next lift is by that one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from foldback_core.types import Array, Preparation
from foldback_garments.recognition import Recognition
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.preparation import ropes
from foldback_policy.preparation.grips import INSET, Side, inside, sides_of, tip_of
from foldback_policy.preparation.lays import (
    DRAWING,
    HIGHEST,
    LAYING,
    along_the_table,
    drawings,
    toward_the_robot,
)
from foldback_policy.preparation.motions import HANDS_APART, SLIDES, Carry, ends_of
from foldback_policy.preparation.pulls import ROLL_HEIGHT, outward_pulls, peels, tautenings

_BY_THE_SLEEVES = "lifting it by the sleeves, and laying it out"
_LETTERS = {DRAWING: "D", LAYING: "L", _BY_THE_SLEEVES: "S"}
"""The moves so far are written as a word. Any other is a pull, "p"."""
_TRIES, _GROWTH = 3, 1.05
"""It is drawn out afresh once so many moves have been made, and it has stopped growing."""
_LONGEST = 1.0
_GRIP_RADIUS, _GRIP_QUANTILE, _UNSEEN_THICKNESS = 0.035, 0.8, 0.03
_THICKNESS_COST, _SHARPNESS_GAIN, _SPAN_GAIN, _HELD_COST, _WAIST_GAIN = 30.0, 0.5, 2.0, 1.0, 1.0
_TRAILING_COST, _SLIDE_COST = 2.0, 5.0
_SQUARE, _HELD_RADIUS = 1.6, 0.08
_SURE, _ON_EDGE = 0.7, 0.05
"""The fit from which landmarks are believed, and how near the edge they then must be."""
_UP_THE_SLEEVE, _LONG_SLEEVE, _AT_THE_CUFF = (0.07, 0.03, 0.11), 0.25, 0.12
_SHORTS, _WIDE = 0.62, 0.68
_MOST_RELIEF, _LEAST_SHARE, _LEAST_SYMMETRY, _NEAR_SYMMETRY = 0.013, 0.96, 0.91, 0.84
_MOST_LOPSIDED, _LEAST_FLOP = 0.045, 0.01


def _symmetry(found: Recognition) -> float:
    """The share of the outline that its mirror image covers; for a rectangle, of its box filled."""
    shape = shapely.Polygon(found.outline.points)
    if found.family == "rectangle":
        return float(shape.area / shapely.oriented_envelope(shape).area)
    middle = np.mean([point[0] for point in found.outline.landmarks.values()])
    image = shapely.Polygon(found.outline.points * (-1, 1) + (2 * middle, 0))
    return float((shape & image).area / shape.area)


def is_nearly_spread(seen: Silhouette, found: Recognition) -> bool:
    """Whether most of it is one layer, in about a garment's shape."""
    single = np.median(seen.points[:, 2]) < ROLL_HEIGHT
    return bool(single and found.fit > _SURE and _symmetry(found) > _NEAR_SYMMETRY)


def _pair(found: Recognition, name: str) -> Array:
    return np.array([found.landmarks[f"{name}_{side}"][:2] for side in ("left", "right")])


def _made(done: Sequence[Preparation]) -> list[Preparation]:
    return [step for step in done if step.kind == "flatten" and not step.failed]


def _word(made: list[Preparation]) -> str:
    return "".join(_LETTERS.get(step.message, "p") for step in made)


def _hung_by_its_cuffs(found: Recognition, made: list[Preparation]) -> bool:
    """A top's neck then flops over, and it may still seem flat."""
    if found.family != "top" or not made or made[-1].message != LAYING:
        return False
    gaps = np.linalg.norm(ends_of(made[-1])[1][:, None] - _pair(found, "cuff_high"), axis=2)
    return bool(gaps.min(axis=1).max() < _AT_THE_CUFF)


def _lopsidedness(found: Recognition) -> float:
    """How much farther a top reaches to its right than to its left."""
    marks, across = found.outline.landmarks, found.outline.points[:, 0]
    return float(across.max() + across.min() - marks["hem_left"][0] - marks["hem_right"][0])


def _sleeves_match(found: Recognition) -> bool:
    return found.family != "top" or abs(_lopsidedness(found)) < _MOST_LOPSIDED


def is_spread(seen: Silhouette, found: Recognition, done: Sequence[Preparation]) -> bool:
    """Whether flattening is finished. The net alone takes some folded shapes for flat ones."""
    largest = max(step.area for step in done)
    return (
        found.state == "flat"
        and found.fit > _SURE
        and seen.relief < _MOST_RELIEF
        and seen.shape.area > _LEAST_SHARE * largest
        and _symmetry(found) > _LEAST_SYMMETRY
        and not _word(_made(done)).endswith(("D", "DL"))
        and _sleeves_match(found)
        and (seen.relief < _LEAST_FLOP or not _hung_by_its_cuffs(found, _made(done)))
    )


def _promise(seen: Silhouette, picks: Array, sharpness: Array, made: list[Preparation]) -> Array:
    """Of each pick being a free corner: thin, sharp, and not where a hand has just let go."""
    near = np.linalg.norm(seen.points[:, :2] - picks[:, None], axis=2) < _GRIP_RADIUS
    heights = [
        np.quantile(seen.points[each, 2], _GRIP_QUANTILE) if each.any() else _UNSEEN_THICKNESS
        for each in near
    ]
    promise = _SHARPNESS_GAIN * np.minimum(sharpness, _SQUARE) - _THICKNESS_COST * np.array(heights)
    if made:
        gaps = np.nanmin(np.linalg.norm(picks[:, None] - ends_of(made[-1])[1], axis=2), axis=1)
        promise -= _HELD_COST * np.exp(-((gaps / _HELD_RADIUS) ** 2))
    return promise


def _corners(seen: Silhouette, made: list[Preparation]) -> Array:
    """(C, 2) the most promising first."""
    sides = list(sides_of(seen.shape, INSET, 0))
    picks, sharpness = (np.array([getattr(s, f)[0] for s in sides]) for f in ("picks", "sharpness"))
    return picks[np.argsort(-_promise(seen, picks, sharpness, made))]


def _side_at(seen: Silhouette, found: Recognition, places: Array) -> Iterator[Side]:
    """If those landmarks' places can be believed."""
    side = Side(inside(seen.shape, places, INSET))
    off = shapely.distance(seen.shape.exterior, shapely.points(places)).max()
    if found.fit > _SURE and off < _ON_EDGE and side.span > HANDS_APART:
        yield side


def _sleeve_lays(seen: Silhouette, found: Recognition) -> Iterator[Carry]:
    """Held by its cuffs a top's neck flops over, and held by its shoulders the sleeves do."""
    shoulders, cuffs = _pair(found, "shoulder"), _pair(found, "cuff_high")
    reach = np.linalg.norm(cuffs - shoulders, axis=1, keepdims=True) + 1e-9
    for up in _UP_THE_SLEEVE:
        shares = up / reach if reach.max() > _LONG_SLEEVE else np.maximum(1 - up / reach, 0.4)
        for side in _side_at(seen, found, shoulders + shares * (cuffs - shoulders)):
            for carry in toward_the_robot(side, found.outline.size[1]):
                yield replace(carry, message=_BY_THE_SLEEVES)


def _side_lays(seen: Silhouette, found: Recognition) -> Iterator[Carry]:
    """By the hem and the longer sleeve, so that the other falls out. By the hem, both fold in."""
    longer = int(_lopsidedness(found) > 0)
    for cuff in ("cuff_high", "cuff_low", "shoulder"):
        places = np.array([_pair(found, name)[longer] for name in ("hem", cuff)])
        for side in _side_at(seen, found, places):
            yield from toward_the_robot(side, found.outline.size[0])


def _lays(seen: Silhouette, found: Recognition, made: list[Preparation]) -> Iterator[Carry]:
    def depth(side: Side) -> float:
        return float(np.ptp(seen.edge @ side.outward))

    def promise(side: Side) -> float:
        corners = _promise(seen, side.picks, side.sharpness, made).sum()
        return corners + _SPAN_GAIN * side.span - _TRAILING_COST * max(depth(side) - HIGHEST, 0)

    waist = [*_side_at(seen, found, _pair(found, "waist"))] if found.family == "pants" else []
    options = [(promise(side) + _WAIST_GAIN, side) for side in waist]
    for slide in SLIDES:
        sides = sides_of(seen.shape, INSET, HANDS_APART, slide)
        options += [(promise(side) - _SLIDE_COST * slide, side) for side in sides]
    for _, side in sorted(options, key=lambda option: -option[0]):
        if side in waist and depth(side) > _SHORTS:
            yield from along_the_table(side)
        yield from toward_the_robot(side, depth(side))


def _moves_for_a_top(
    seen: Silhouette, found: Recognition, made: list[Preparation]
) -> Iterator[Carry]:
    """A wide one's far sleeve is tucked under when it is laid by a side, so that comes last."""
    past, matched = _word(made), _sleeves_match(found)
    wide = found.outline.size[0] > _WIDE
    flopped = matched and _hung_by_its_cuffs(found, made) and seen.relief > _LEAST_FLOP
    if wide and not matched and not past.endswith("p") and is_nearly_spread(seen, found):
        points = found.outline.points
        cuff = points[(points[:, 0] * -np.sign(_lopsidedness(found))).argmax()]
        pick = tip_of(seen.shape, found.on_table(cuff), 0)
        yield from outward_pulls(seen, pick[None], gently=True)
    if not (past.endswith(("S", "SpSp")) or flopped) and (matched or wide):
        yield from _sleeve_lays(seen, found)
    yield from _side_lays(seen, found)


def flattenings(
    seen: Silhouette, found: Recognition, done: Sequence[Preparation]
) -> Iterator[Carry]:
    """The moves that may come after those `done`, the most promising first."""
    made, nearly = _made(done), is_nearly_spread(seen, found)
    past = _word(made)
    stuck = "D" not in past[-_TRIES:] and seen.shape.area < _GROWTH * max(
        (step.area for step in made[-_TRIES + 1 :]), default=0
    )
    if past.endswith("DD"):
        yield from ropes.by_both_ends(seen, made[-1])
    elif past.endswith("D"):
        yield from ropes.by_the_tail(seen, made[-1])
    elif past.endswith("DL") and not nearly:
        yield from ropes.by_an_end_and_a_flap(seen, made[-1])
    elif not nearly and (not made or stuck):
        for corner in _corners(seen, made):
            yield from drawings(corner, _LONGEST)
    if past.endswith(("LL", "S")) and found.family != "pants":
        yield from tautenings(seen, made[-1])
    if nearly and past.endswith("LLLL") and found.family != "top":
        yield from peels(seen)
    if found.family == "top":
        yield from _moves_for_a_top(seen, found, made)
    yield from _lays(seen, found, made)
    yield from outward_pulls(seen, _corners(seen, made))
