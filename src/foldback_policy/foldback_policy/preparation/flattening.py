"""Flattening a garment without flinging it.

Two hands lift it by a side and lay it down with a drag, which undoes every fold but those in their
grasp. The side that trailed is then free of folds, so the next lift is by that one. One hand pulls
a corner out of a heap, and peels back a last small flap.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from scipy import ndimage

from foldback_core.types import GRIPPER, Array, Preparation
from foldback_garments.outline import turned
from foldback_garments.recognition import Recognition
from foldback_garments.recognition.silhouette import Silhouette
from foldback_garments.recognition.tracing import resampled
from foldback_policy.network.frame import TABLE_MIDDLE
from foldback_policy.preparation.grips import Side, inside, sides_of
from foldback_policy.preparation.motions import (
    HANDS_APART,
    LIFT,
    LOW,
    PRESS,
    Carry,
    at_height,
    ends_of,
)

_INSET, _SLIDES = 0.015, (0.0, 0.045)
_STRETCH = 0.04
"""How much wider the hands part than they picked. The executor allows 5 cm."""
_HANGS, _FAR_X, _NEAR_X = (0.52, 0.4), 0.98, (0.36, 0.5)
_SIDEWAYS, _SIDEWAYS_HANG = (0.42, 0.32), 0.45
"""How far to either side of the middle pants are laid along the table, and how high they hang."""
_GRIP_RADIUS, _GRIP_QUANTILE, _UNSEEN_THICKNESS = 0.035, 0.8, 0.03
_THICKNESS_COST, _SHARPNESS_GAIN, _SPAN_GAIN, _HELD_COST, _LANDMARK_GAIN = 30.0, 0.5, 2.0, 1.0, 1.0
_TRAILING_COST, _SLIDE_COST = 2.0, 5.0
_SQUARE, _HELD_RADIUS = 1.6, 0.08
_HEAP_HEIGHT, _PULLS, _PULL_HEIGHT = 0.045, (0.3, 0.2, 0.12), 0.12
_GROWTH = 1.05
_SURE, _ON_EDGE = 0.7, 0.03
"""The fit from which landmarks are believed, and how near the edge they then must be."""
_SIDES = {"top": ("hem",), "pants": ("waist",), "rectangle": ()}
"""The landmarks whose pair, if held, lets all the rest hang straight."""
_MOST_RELIEF, _LEAST_SHARE, _LEAST_SYMMETRY = 0.0115, 0.96, 0.93
_ROLL_HEIGHT, _ROLL_INSET, _PEEL_INSET, _PEEL_HEIGHT, _PEEL = 0.008, 0.015, 0.03, 0.007, 0.13
_PLEAT_SHARES, _PLEAT_DEPTH, _PLEAT_HEIGHT = np.linspace(0.2, 0.8, 25), 0.04, 0.012
_PEEL_SYMMETRY, _RIM_PITCH, _RIM_BLUR = 0.84, 0.01, 3.0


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
    single = np.median(seen.points[:, 2]) < _ROLL_HEIGHT
    return bool(single and found.fit > _SURE and _symmetry(found) > _PEEL_SYMMETRY)


def is_spread(seen: Silhouette, found: Recognition, done: Sequence[Preparation]) -> bool:
    """Whether flattening is finished. The net alone takes some folded shapes for flat ones."""
    largest = max(step.area for step in done)
    return (
        found.state == "flat"
        and found.fit > _SURE
        and seen.relief < _MOST_RELIEF
        and seen.shape.area > _LEAST_SHARE * largest
        and _symmetry(found) > _LEAST_SYMMETRY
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


def _landmark_sides(seen: Silhouette, found: Recognition) -> Iterator[Side]:
    for name in _SIDES[found.family] if found.fit > _SURE else ():
        ends = np.array([found.landmarks[f"{name}_{side}"][:2] for side in ("left", "right")])
        if shapely.distance(seen.shape.exterior, shapely.points(ends)).max() < _ON_EDGE:
            yield Side(inside(seen.shape, ends, _INSET), np.full(2, _SQUARE))


def _lay(side: Side, path: list[tuple[float, float, float]], across: Array) -> Carry:
    """The hands' middle follows the `path`, while they hold the side taut along `across`."""
    offsets = np.outer((-1, 1), across * np.sign(across @ side.along)) * (side.span + _STRETCH) / 2
    start = [at_height(side.picks, height) for height in (PRESS, LIFT, 2.5 * LIFT)]
    waypoints = np.concatenate([start, np.array(path)[:, None] + at_height(offsets, 0)])
    return Carry(waypoints, "lifting it by two corners, and laying it out")


def _toward_the_robot(seen: Silhouette, side: Side) -> Iterator[Carry]:
    depth = np.ptp(seen.edge @ side.outward)
    near, far = float(np.clip(TABLE_MIDDLE[0] - depth * 0.7, *_NEAR_X)), _FAR_X
    for hang in _HANGS:
        profile = (far - 0.1, 0.3), (far, hang), (far - 0.1, 0.55 * hang), (near + 0.2, 0.06)
        yield _lay(side, [*((x, 0, z) for x, z in profile), (near, 0, LOW)], np.array([0.0, 1.0]))


def _along_the_table(side: Side) -> Iterator[Carry]:
    """For pants by their waist, whose legs are longer than the table is deep."""
    x, hang = TABLE_MIDDLE[0], _SIDEWAYS_HANG
    for reach in _SIDEWAYS:
        for way in np.array([1, -1]) * (np.sign(side.outward[1]) or 1):
            profile = (-0.6, 0.3), (-1, hang), (-0.7, 0.55 * hang), (0, 0.06), (1, LOW)
            yield _lay(side, [(x, way * reach * y, z) for y, z in profile], np.array([1.0, 0.0]))


def _lays(seen: Silhouette, found: Recognition, made: list[Preparation]) -> Iterator[Carry]:
    def promise(side: Side, bonus: float) -> float:
        corners = _promise(seen, side.picks, side.sharpness, made).sum()
        trailing = max(np.ptp(seen.edge @ side.outward) - _HANGS[0], 0)
        return corners + _SPAN_GAIN * side.span - _TRAILING_COST * trailing + bonus

    known = [side for side in _landmark_sides(seen, found) if side.span > HANDS_APART]
    options = [(promise(side, _LANDMARK_GAIN), side) for side in known]
    for slide in _SLIDES:
        sides = sides_of(seen.shape, _INSET, HANDS_APART, slide)
        options += [(promise(side, -_SLIDE_COST * slide), side) for side in sides]
    for _, side in sorted(options, key=lambda option: -option[0]):
        if side in known and found.family == "pants":
            yield from _along_the_table(side)
        yield from _toward_the_robot(seen, side)


def _pull(pick: Array, height: float, way: Array, rise: float, message: str) -> Carry:
    path = (0, height), (0.1, LIFT), (0.5, rise), (1, LOW)
    return Carry(np.array([[(*(pick + share * way), z)] for share, z in path]), message)


def _pulls(seen: Silhouette, made: list[Preparation]) -> Iterator[Carry]:
    sides = list(sides_of(seen.shape, _INSET, 0))
    picks, sharpness = (
        np.array([s.picks[0] for s in sides]),
        np.array([s.sharpness[0] for s in sides]),
    )
    middle = shapely.get_coordinates(seen.shape.centroid)[0]
    for pick in picks[np.argsort(-_promise(seen, picks, sharpness, made))]:
        outward = (pick - middle) / np.linalg.norm(pick - middle)
        for length in _PULLS:
            yield _pull(pick, PRESS, length * outward, _PULL_HEIGHT, "pulling a corner outward")


def _tautenings(seen: Silhouette, lay: Preparation) -> Iterator[Carry]:
    """A side that was laid slack has a pleat, which a pull at either end takes out."""
    ends = ends_of(lay)[1]
    between = ends[0] + np.outer(_PLEAT_SHARES, ends[1] - ends[0])
    behind = seen.points[:, :2].mean(axis=0) - ends.mean(axis=0)
    between += _PLEAT_DEPTH * behind / np.linalg.norm(behind)
    bowed = not shapely.contains_xy(seen.shape, *between.T).all()
    if bowed or seen.heights.at(between).max() - np.median(seen.points[:, 2]) > _PLEAT_HEIGHT:
        for pick, other in (inside(seen.shape, ends, _INSET)[::way] for way in (1, -1)):
            along = (pick - other) / (np.linalg.norm(pick - other) + 1e-9)
            for length in _PULLS[1:]:
                yield _pull(pick, PRESS, length * along, LIFT / 2, "pulling a slack side taut")


def _peels(seen: Silhouette) -> Iterator[Carry]:
    """The edge stands highest where it is the crease of a flap. Pinch above the layer beneath."""
    rim = resampled(seen.edge, int(seen.shape.length / _RIM_PITCH))
    rim = ndimage.gaussian_filter1d(rim, _RIM_BLUR, axis=0, mode="wrap")
    outward = turned(np.roll(rim, -1, 0) - np.roll(rim, 1, 0), np.pi / 2)
    outward *= (-1 if seen.shape.exterior.is_ccw else 1) / np.linalg.norm(outward, axis=1)[:, None]
    rolls = seen.heights.at(rim - _ROLL_INSET * outward)
    rolls = ndimage.gaussian_filter1d(rolls, _RIM_BLUR, mode="wrap")
    if rolls[at := rolls.argmax()] > _ROLL_HEIGHT:
        pick = rim[at] - _PEEL_INSET * outward[at]
        yield _pull(pick, _PEEL_HEIGHT, _PEEL * outward[at], LIFT, "peeling back a flap")


def flattenings(
    seen: Silhouette, found: Recognition, done: Sequence[Preparation]
) -> Iterator[Carry]:
    """The moves that may come after those `done`, the most promising first."""
    made = [step for step in done if step.kind == "flatten" and not step.failed]
    hands = [int(step.actions[..., GRIPPER].any(axis=0).sum()) for step in made[-2:]]
    grew = bool(made) and seen.shape.area > _GROWTH * made[-1].area
    heaped = seen.peak > _HEAP_HEIGHT
    nearly = is_nearly_spread(seen, found)
    if hands[-1:] == [2] and found.family != "pants":
        yield from _tautenings(seen, made[-1])
    if nearly and not heaped and hands[-1:] != [1]:
        yield from _peels(seen)
    if not nearly and (not made or (heaped and hands != [1, 1]) or (hands == [2, 2] and not grew)):
        yield from _pulls(seen, made)
    yield from _lays(seen, found, made)
    yield from _pulls(seen, made)
