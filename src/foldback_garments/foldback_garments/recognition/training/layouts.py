"""A garment as it may lie on a table, made from its outline by geometry alone."""

from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.outline import Outline, turned
from foldback_garments.recognition.network import State

_BEYOND = 3.0
"""Farther than any garment reaches."""
_THICKNESS = (0.0005, 0.007)
_LOFT = (1.0, 2.2)
"""What a folded layer adds to a stack, over its thickness."""
_ROLL_HEIGHT, _ROLL_WIDTH = (0.004, 0.028), (0.012, 0.04)
"""The bulge along a crease."""
_CREASE_SHIFT, _CREASE_TURN = 0.012, 0.05
_SLEEVES_FIRST, _SIDES_IN = 0.7, 0.35
_ENDS_FIRST = {"top": 0.4, "pants": 0.15, "rectangle": 0.6}
_CORNER_DEPTH = (0.05, 0.16)
_CORNER_TURN = np.radians((25, 65))
_RUCK_SHARE, _RUCK_HEIGHT, _RUCK_PULL = 0.4, (0.015, 0.05), (0.25, 0.5)
_WRINKLE_HEIGHT = 0.006
_HEAP_HEIGHT, _HEAP_SHRINK, _HEAP_WARP = (0.03, 0.12), (0.45, 0.9), (0.008, 0.03)
_RIDGE_WAVE_NUMBER, _SWELL_WAVE_NUMBER, _WARP_WAVE_NUMBER = (15, 50), 12, 20
_SWELL_MEAN, _SWELL_SPREAD, _SWELL_RANGE = 0.65, 0.3, (0.1, 1)
_HEAP_CREASE_SPREAD, _HEAP_ROUNDING, _OUTLINE_PITCH, _RUCK_PITCH = 0.03, 0.01, 0.015, 0.02
_RUCK_SETBACK, _ROLL_SETBACK = 1.2, 0.6
"""How far in they lie: a ruck from its corner, in depths, and a roll from its crease, in widths."""
_EARLY_STAGE_BIAS, _FOLDED_ROUGHNESS = 1.5, 1.5 * _WRINKLE_HEIGHT
_BLOB_JITTER, _BLOB_BUMPINESS = (-0.3, 0.3), (0, 0.3)
_X, _Y = np.eye(2)

Crease = tuple[Array, Array]
"""A point on it, and the direction of the flap from there."""


@dataclass(frozen=True)
class Ridge:
    """Cloth that stands up along a line."""

    point: Array
    normal: Array
    height: float
    width: float


@dataclass(frozen=True)
class Layout:
    layers: list[shapely.Geometry]
    state: State = "flat"
    has_landmarks: bool = True
    """Whether enough lies flat to tell where the landmarks belong."""
    ridges: list[Ridge] = field(default_factory=list)
    roughness: float = _WRINKLE_HEIGHT
    """The most that wrinkles all over it stand."""

    def heights(self, places: Array, rng: np.random.Generator) -> Array:
        """(N,) over the table, at (N, 2) places on the cloth."""
        thickness, above = rng.uniform(*_THICKNESS), np.zeros(len(places))
        if len(self.layers) > 1:
            count = sum(shapely.contains_xy(layer, *places.T) for layer in self.layers)
            above = np.maximum(count - 1, 0) * thickness * rng.uniform(*_LOFT)
        for ridge in self.ridges:
            across = (places - ridge.point) @ ridge.normal / ridge.width
            above += ridge.height * np.exp(-(across**2))
        wrinkles = np.abs(waves(places, rng.uniform(*_RIDGE_WAVE_NUMBER), rng))
        if self.state == "crumpled":
            swell = _SWELL_MEAN + _SWELL_SPREAD * waves(places, _SWELL_WAVE_NUMBER, rng)
            swell = np.clip(swell, *_SWELL_RANGE)
            return thickness + above + self.roughness * swell * np.exp(-wrinkles)
        return thickness + above + self.roughness * rng.random() * np.exp(-3 * wrinkles)


def waves(places: Array, wave_number: float, rng: np.random.Generator, count: int = 4) -> Array:
    """A smooth random field of about unit variance, at (N, 2) places."""
    numbers, phases = rng.normal(0, wave_number, (2, count)), rng.uniform(0, 2 * np.pi, count)
    return np.sin((places @ numbers + phases).astype(np.float32)).sum(axis=1) * np.sqrt(2 / count)


def flat(outline: Outline, rng: np.random.Generator) -> Layout:
    return Layout([shapely.Polygon(outline.points).buffer(0)])


def one_flap(outline: Outline, rng: np.random.Generator) -> Layout:
    """A sleeve is folded in, or a corner is folded over or pushed in behind a ruck."""
    layout = flat(outline, rng)
    if outline.family == "top" and rng.random() < _SLEEVES_FIRST:
        side, outward = [("left", -_X), ("right", _X)][rng.integers(2)]
        return _folded(layout, outline.landmarks[f"armpit_{side}"], outward, rng)
    names = ("corner", "hem", "waist", "cuff_outer")
    corner = rng.choice([p for name, p in outline.landmarks.items() if name.startswith(names)])
    outward = np.sign(corner) * turned(_X, rng.uniform(*_CORNER_TURN))
    depth = min(rng.uniform(*_CORNER_DEPTH), 0.5 * outline.size.min())
    if rng.random() > _RUCK_SHARE:
        return _folded(layout, corner - depth * outward, outward, rng)
    return _rucked(layout, corner - _RUCK_SETBACK * depth * outward, outward, depth, rng)


def folded(outline: Outline, rng: np.random.Generator) -> Layout:
    """Some or all of the stages of a usual way of folding it."""
    layout, creases = flat(outline, rng), _usual_creases(outline, rng)
    # The early stages are the hardest to tell from a flat garment, so they are the most common.
    for point, outward in creases[: int(len(creases) * rng.random() ** _EARLY_STAGE_BIAS) + 1]:
        shift, turn = rng.normal(0, _CREASE_SHIFT, 2), rng.normal(0, _CREASE_TURN)
        layout = _folded(layout, point + shift, turned(outward, turn), rng)
    return replace(layout, has_landmarks=False, roughness=_FOLDED_ROUGHNESS)


def crumpled(outline: Outline, rng: np.random.Generator) -> Layout:
    """Folded at random, gathered, and wrinkled all over."""
    layout = flat(outline, rng)
    for _ in range(rng.integers(4)):
        point = shapely.get_coordinates(layout.layers[0].centroid)[0]
        point += rng.normal(0, _HEAP_CREASE_SPREAD, 2)
        layout = _folded(layout, point, turned(_X, rng.uniform(0, 2 * np.pi)), rng)
        layout = Layout([shapely.union_all(layout.layers)])
    points = shapely.get_coordinates(_largest(layout.layers[0]).exterior.segmentize(_OUTLINE_PITCH))
    warp = np.column_stack([waves(points, _WARP_WAVE_NUMBER, rng) for _ in range(2)])
    warp = warp * rng.uniform(*_HEAP_WARP)
    points = turned(points + warp, rng.uniform(0, np.pi)) * rng.uniform(*_HEAP_SHRINK, 2)
    heap = shapely.make_valid(shapely.Polygon(points)).buffer(_HEAP_ROUNDING, quad_segs=2)
    return Layout([heap], "crumpled", False, roughness=rng.uniform(*_HEAP_HEIGHT))


def no_garment(outline: Outline, rng: np.random.Generator) -> Layout:
    """A flat shape of about the outline's size: a disc, a blob, a triangle or a star."""
    count = rng.choice([3, 6, 7, 9, 12, 40])
    angles = (np.arange(count) + rng.uniform(*_BLOB_JITTER, count)) * 2 * np.pi / count
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    radii = np.exp(rng.uniform(*_BLOB_BUMPINESS) * waves(circle, 2, rng))
    shape = shapely.Polygon(circle * radii[:, None] * outline.size / 2).buffer(0)
    return Layout([shape], has_landmarks=False)


def _usual_creases(outline: Outline, rng: np.random.Generator) -> list[Crease]:
    """A top's sleeves in, most often. Then in half or in thirds one way, and twice the other."""
    (width, length), sleeves = outline.size, []
    across, along = _X * rng.choice([-1, 1]), _Y * rng.choice([-1, 1])
    if outline.family == "top" and rng.random() < _SLEEVES_FIRST:
        width = 2 * outline.landmarks["armpit_right"][0]
        sleeves = [(side * width / 2, side) for side in (across, -across)]
    if rng.random() < _ENDS_FIRST[outline.family]:
        (width, length), across, along = (length, width), along, across
    first = [(0 * across, across)]
    if outline.family != "pants" and rng.random() < _SIDES_IN:
        distance = width * rng.uniform(1 / 6, 1 / 4)
        first = [(side * distance, side) for side in (across, -across)]
    return [*sleeves, *first, (0 * along, along), (-along * length / 4, along)]


def _largest(shape: shapely.Geometry) -> shapely.Polygon:
    return max(shapely.get_parts(shape), key=lambda part: part.area)


def _folded(layout: Layout, point: Array, outward: Array, rng: np.random.Generator) -> Layout:
    """What lies `outward` of the point is reflected onto the rest."""

    def reflected(places: Array) -> Array:
        return places - 2 * np.outer((places - point) @ outward, outward)

    box = np.array([[0, -1], [1, -1], [1, 1], [0, 1]]) * _BEYOND
    beyond = shapely.Polygon(point + box @ [outward, turned(outward, np.pi / 2)])
    flaps = shapely.transform(shapely.intersection(layout.layers, beyond), reflected)
    parts = shapely.make_valid([*shapely.difference(layout.layers, beyond), *flaps])
    width = rng.uniform(*_ROLL_WIDTH)
    middle = point - _ROLL_SETBACK * width * outward
    roll = Ridge(middle, outward, rng.uniform(*_ROLL_HEIGHT), width)
    layers = [part for part in shapely.get_parts(parts) if part.area > 0]
    return replace(layout, layers=layers, state="folded", ridges=[*layout.ridges, roll])


def _rucked(
    layout: Layout, point: Array, outward: Array, span: float, rng: np.random.Generator
) -> Layout:
    """The `span` of cloth that lies `outward` of the point stands up, and pulls the rest in."""
    pull = rng.uniform(*_RUCK_PULL)

    def pulled(places: Array) -> Array:
        return places - pull * np.outer(np.clip((places - point) @ outward, 0, span), outward)

    left = span * (1 - pull)
    ridge = Ridge(point + outward * left / 2, outward, rng.uniform(*_RUCK_HEIGHT), left / 3)
    layer = shapely.transform(layout.layers[0].segmentize(_RUCK_PITCH), pulled).buffer(0)
    return Layout([layer], "folded", ridges=[ridge])
