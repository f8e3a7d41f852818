"""Cloth for the network to find: of any cut, folded or flat, and often nearly the table's colour.

Positions are (N, 2) points of a square piece of table, in metres from its corner.
"""

from typing import NamedTuple

import numpy as np
import shapely
from PIL import Image, ImageDraw
from shapely import affinity

from foldback_core.types import GARMENTS, Array
from foldback_garments.cuts import draw_outline

SIDE = 1.02
_TEXEL = 0.002
_FOLDED, _HEAP, _RUMPLED, _CLUTTERED, _ODD_SIZE = 0.17, 0.04, 0.12, 0.12, 0.1
_OWN_HUE, _NEAR_HUE, _LIKE_THE_TABLE = 0.2, 0.12, 0.5
"""Shares of the garments. Hard cases are far more common here than on any table."""
_PATTERNS = {"none": 0.33, "checks": 0.2, "dots": 0.09, "border": 0.26, "end bands": 0.12}


class Cloth(NamedTuple):
    points: Array
    """(K,) the indices of the points that show cloth, or a thing."""
    colors: Array
    heights: Array


def covers(shape: shapely.Geometry, xy: Array) -> Array:
    """(N,) whether each point lies in the shape, to within a texel."""
    side = int(SIDE / _TEXEL) + 2
    image = Image.new("1", (side, side))
    for part in shapely.get_parts(shape):
        if isinstance(part, shapely.Polygon) and not part.is_empty:
            corners = shapely.get_coordinates(part.exterior)[:, ::-1] / _TEXEL
            ImageDraw.Draw(image).polygon(corners.ravel().tolist(), 1)
    texels = (xy / _TEXEL).astype(np.int32)
    return np.asarray(image).take(texels[:, 0] * side + texels[:, 1], mode="clip")


def ripples(xy: Array, wavelengths: tuple[float, float], rng: np.random.Generator) -> Array:
    """(N,) a smooth field within 1 of zero."""
    bearings, phases = rng.uniform(0, 2 * np.pi, (2, 3)).astype(np.float32)
    numbers = (2 * np.pi / rng.uniform(*wavelengths, 3)).astype(np.float32)
    waves = numbers[:, None] * np.column_stack([np.cos(bearings), np.sin(bearings)])
    return rng.dirichlet((1, 1, 1)).astype(np.float32) @ np.sin(waves @ xy.T + phases[:, None])


def _grown(shape: shapely.Geometry) -> shapely.Geometry:
    """By a hair, which mends the slivers that turning and cutting leave."""
    return shape.buffer(_TEXEL / 20, join_style="mitre")


def _outline(rng: np.random.Generator) -> shapely.Geometry:
    if rng.random() < _HEAP:
        blobs = shapely.buffer(shapely.points(rng.normal(0, 0.06, (5, 2))), rng.uniform(0.04, 0.12))
        return shapely.union_all(blobs)
    category = str(rng.choice(GARMENTS))
    return shapely.Polygon(draw_outline(category, rng, unusual=rng.random() < 0.15).points).buffer(
        0
    )


def _layers(outline: shapely.Geometry, rng: np.random.Generator) -> list[shapely.Geometry]:
    """The garment, or what is left of it after some folds and then each flap."""
    layers = [outline]
    for _ in range(rng.integers(1, 4) * (rng.random() < _FOLDED)):
        turn = rng.choice([0, 90, 180, 270, rng.uniform(0, 360)]) + rng.normal(0, 3)
        whole = _grown(affinity.rotate(shapely.union_all(layers), turn, (0, 0)))
        crease = np.interp(rng.uniform(0.5, 0.85), (0, 1), whole.bounds[::2])
        flap = affinity.scale(whole & shapely.box(crease, -2, 2, 2), -1, origin=(crease, 0))
        kept = affinity.rotate(shapely.box(-2, -2, crease, 2), -turn, (0, 0))
        parts = [*(layer & kept for layer in layers), affinity.rotate(flap, -turn, (0, 0))]
        layers = [_grown(part) for part in parts]
    return layers


def _dye(table: Array, rng: np.random.Generator) -> Array:
    kind = rng.random()
    if kind < _OWN_HUE:
        gain = rng.choice([rng.uniform(0.45, 0.87), rng.uniform(1.13, 1.7)])
        return np.clip(table * gain + rng.normal(0, 0.02 * rng.random(), 3), 0, 1)
    if kind < _OWN_HUE + _NEAR_HUE:
        offset = rng.normal(size=3)
        return np.clip(table + offset / np.linalg.norm(offset) * rng.uniform(0.08, 0.3), 0, 1)
    return rng.random(3)


def _pattern(kind: str, flat: Array, rng: np.random.Generator) -> Array:
    """(K,) where checks, dots or end bands lie, at points in the garment's own frame."""
    phases = flat / rng.uniform(0.025, 0.11) % 1
    if kind == "checks":
        return np.minimum(phases[:, 0], phases[:, 1]) < rng.uniform(0.18, 0.33)
    if kind == "dots":
        return np.hypot(*(phases.T - 0.5)) < rng.uniform(0.18, 0.35)
    if kind == "end bands":
        along, width = flat[:, 1], rng.uniform(0.008, 0.045)
        return (along < along.min(initial=0) + width) | (along > along.max(initial=0) - width)
    return np.zeros(len(flat), bool)


def _colors(flat: Array, border: Array, table: Array, rng: np.random.Generator) -> Array:
    """(K, 3) the ground, under stripes, a print and a pattern."""
    kind = str(rng.choice(list(_PATTERNS), p=list(_PATTERNS.values())))
    palette = np.array([_dye(table, rng), _dye(table, rng), *rng.random((2, 3))], np.float32)
    if rng.random() < _LIKE_THE_TABLE:
        mismatch = rng.uniform(-0.04, 0.04, 3) * rng.choice([0, 1, 2], p=[0.07, 0.83, 0.1])
        palette[1 if kind == "none" else 3] = np.clip(table + mismatch, 0, 1)
    stripes = np.eye(3)[rng.integers(3), :2] * rng.uniform(4, 27)
    dyes = ((flat @ stripes + rng.random() * stripes.any()) % 1 > rng.uniform(0.6, 0.8)).astype(int)
    dyes[np.hypot(*flat.T) < rng.uniform(-0.09, 0.09)] = 2
    dyes[border if kind == "border" else _pattern(kind, flat, rng)] = 3
    return palette.take(dyes, axis=0)


def _garment(xy: Array, table: Array, rng: np.random.Generator) -> Cloth:
    yaw = rng.choice([0, rng.uniform(0, 2 * np.pi)], p=[0.15, 0.85])
    turn = np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])
    centre = SIDE / 2 + rng.normal(0, 0.07, 2)
    scale = rng.uniform(0.6, 1.7) if rng.random() < _ODD_SIZE else 1
    layers = [
        _grown(shapely.transform(layer, lambda flat: scale * flat @ turn + centre))
        for layer in _layers(_outline(rng), rng)
    ]
    whole = shapely.union_all(layers)
    points = np.flatnonzero(covers(whole, xy))
    xy = xy.take(points, axis=0)
    border = ~covers(whole.buffer(-rng.uniform(0.008, 0.045), join_style="mitre"), xy)
    colors = _colors((xy - centre) @ turn.T, border, table, rng)
    heights = np.full(len(xy), rng.uniform(0.001, 0.003) * rng.choice([1, 1.7], p=[0.7, 0.3]))
    for flap in layers[1:]:
        heights += covers(flap, xy) * rng.uniform(0.002, 0.008)
    if rng.random() < _RUMPLED:
        heights += rng.uniform(0, 0.06) * np.maximum(ripples(xy, (0.05, 0.3), rng), 0)
        colors *= 1 - 0.4 * np.abs(ripples(xy, (0.03, 0.2), rng))[:, None]
    return Cloth(points, colors, heights)


def _thing(xy: Array, rng: np.random.Generator) -> Cloth:
    """Such as a phone or a mat. It is not table either."""
    corner = rng.uniform(0, SIDE, 2)
    box = shapely.box(*corner, *(corner + np.exp(rng.uniform(-3.7, -1, 2))))
    points = np.flatnonzero(covers(affinity.rotate(box, rng.uniform(0, 180)), xy))
    colors = np.tile(rng.random(3), (len(points), 1))
    return Cloth(points, colors, np.full(len(points), np.exp(rng.uniform(-7, -3.5))))


def draw_cloth(xy: Array, table: Array, rng: np.random.Generator) -> list[Cloth]:
    """A garment and perhaps a thing, for a table of this colour. Later ones lie on top."""
    garment = _garment(xy, table, rng)
    return [garment, _thing(xy, rng)] if rng.random() < _CLUTTERED else [garment]
