"""The garment points that a camera and ingest would give of a layout."""

import numpy as np
import shapely

from foldback_core.types import Array, Points
from foldback_garments.outline import turned
from foldback_garments.recognition.tracing import spread_out
from foldback_garments.recognition.training.layouts import Layout, waves

_USUAL_POINTS, _FEW_POINTS, _FEW_SHARE = 3072, (700, 3072), 0.15
_CANDIDATES = (1.5, 5.0)
"""Pixels on the cloth for each point that is kept."""
_NOISE = 0.005
_RAGGEDNESS, _RAGGED_WAVE_NUMBER = 0.0025, 120
_BLOTCH_WAVE_NUMBER = 70
_DEPTH_WAVES, _DEPTH_WAVE_NUMBER, _TABLE_ERROR = 0.006, (4, 16), 0.002
_HIDDEN_SHARE, _ARM_RADIUS, _ARM_REACH = 0.15, (0.012, 0.05), 0.14
_FLAW_SHARE = 0.25  # of the masks, which take in a shadow or lose a stretch of the border
_FLAW_RADIUS = (0.03, 0.16)  # m along the edge
_FLAW_DEPTH = (0.008, 0.035)  # m
_CLOSED_SHARE = 0.2  # of the masks, in which narrow gaps such as an armpit's fill in
_CLOSED_RADIUS = (0.004, 0.014)  # m
_STRAY_SHARE, _STRAYS, _STRAY_DISTANCE = 0.3, 25, 0.012
_ARM_TURN, _FORESHORTENING = 0.6, (1, 1.4)


def garment_points(layout: Layout, rng: np.random.Generator) -> Points:
    """(N, 3) x, y and height: noisy, ragged at the edge, and at times partly behind an arm."""
    shape = _as_masked(shapely.union_all(layout.layers), rng)
    if rng.random() < _HIDDEN_SHARE:
        shape = max(shape - _arm(shape, rng), shape.buffer(-_ARM_REACH), key=shapely.area)
    count = int(rng.uniform(*_FEW_POINTS)) if rng.random() < _FEW_SHARE else _USUAL_POINTS
    pixels = _pixels(shape, count * rng.uniform(*_CANDIDATES), rng)
    noise = _NOISE * rng.random()
    # Little of the noise is sideways, where it lies along the camera's rays and is taken out.
    seen = pixels + rng.standard_normal(pixels.shape, np.float32) * noise * rng.random(2)
    kept = spread_out(seen, count)
    places, heights = seen[kept], layout.heights(pixels[kept], rng)
    for axis in range(2):
        places[:, axis] += _RAGGEDNESS * rng.random() * waves(places, _RAGGED_WAVE_NUMBER, rng)
    if rng.random() < _STRAY_SHARE:
        strays = rng.integers(len(places), size=_STRAYS)
        places[strays] = _on_edge(shape, rng, _STRAYS) + rng.normal(
            0, _STRAY_DISTANCE, (_STRAYS, 2)
        )
    return np.column_stack([places, heights + _depth_errors(places, noise, rng)])


def _as_masked(shape: shapely.Geometry, rng: np.random.Generator) -> shapely.Geometry:
    """With the mistakes that segmentation sometimes makes."""
    if rng.random() < _CLOSED_SHARE:
        radius = rng.uniform(*_CLOSED_RADIUS)
        shape = shape.buffer(radius, quad_segs=2).buffer(-radius, quad_segs=2) | shape
    if rng.random() < _FLAW_SHARE:
        place = shapely.Point(_on_edge(shape.segmentize(_FLAW_RADIUS[0]), rng, 1)[0])
        stretch = shape.boundary & place.buffer(rng.uniform(*_FLAW_RADIUS), quad_segs=3)
        flaw = stretch.buffer(rng.uniform(*_FLAW_DEPTH), quad_segs=2)
        if (flawed := shape | flaw if rng.random() < 0.5 else shape - flaw).area > shape.area / 2:
            return flawed
    return shape


def _on_edge(shape: shapely.Geometry, rng: np.random.Generator, count: int) -> Array:
    return rng.choice(shapely.get_coordinates(shape), count)


def _arm(shape: shapely.Geometry, rng: np.random.Generator) -> shapely.Geometry:
    """What an arm hides, that reaches in over the edge."""
    entry = _on_edge(shape, rng, 1)[0]
    towards = shapely.get_coordinates(shape.centroid)[0] - entry
    inward = turned(towards / np.linalg.norm(towards), rng.normal(0, _ARM_TURN))
    line = shapely.LineString(
        [entry - inward * _ARM_REACH, entry + inward * _ARM_REACH * rng.random()]
    )
    return line.buffer(rng.uniform(*_ARM_RADIUS), quad_segs=3)


def _pixels(shape: shapely.Geometry, count: float, rng: np.random.Generator) -> Array:
    """About `count` places on the shape, from a grid that is turned and foreshortened."""
    turn, squeeze = rng.uniform(0, np.pi), rng.uniform(*_FORESHORTENING)
    steps = np.sqrt(shape.area / count) * np.array([squeeze, 1 / squeeze])
    corners = turned(shapely.get_coordinates(shape), -turn)
    axes = map(np.arange, corners.min(axis=0) - steps * rng.random(2), corners.max(axis=0), steps)
    grid = turned(np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2), turn)
    shapely.prepare(shape)
    return grid[shapely.contains_xy(shape, *grid.T)]


def _depth_errors(places: Array, noise: float, rng: np.random.Generator) -> Array:
    slow = _DEPTH_WAVES * rng.random() ** 2 * waves(places, rng.uniform(*_DEPTH_WAVE_NUMBER), rng)
    blotches = noise * rng.random() * waves(places, _BLOTCH_WAVE_NUMBER, rng, count=8)
    return slow + blotches + rng.normal(rng.normal(0, _TABLE_ERROR), noise, len(places))
