"""What a stereo camera makes of a perfect view: noisy depth with holes, and grainy colour."""

from functools import cache

import numpy as np
from numba import njit
from PIL import Image

from foldback_core.types import Array
from foldback_sim.cell.conditions import Conditions

_DEPTH_NOISE = 0.0025
"""The standard deviation at 1 m. It grows with the square of the range."""
_NOISE_BLOTCH = 8
_PIXEL_NOISE = 0.75
"""Beside blotches of unit noise, as stereo matching gives."""
_EDGE_STEP = 0.03
_EDGE_HOLES, _STRAY_HOLES = 0.524, -2.576
"""Unit noise is below these in 70% and in 0.5% of pixels."""
_COLOR_NOISE = 0.012
_NOISE_SHIFTS = 2**19


@cache
def _noise_bank(count: int) -> Array:
    return np.random.default_rng(0).standard_normal(count + _NOISE_SHIFTS, np.float32)


def _white_noise(count: int, rng: np.random.Generator) -> Array:
    """A random stretch of one long draw, since drawing afresh would take most of a frame's time."""
    start = rng.integers(_NOISE_SHIFTS)
    return _noise_bank(count)[start : start + count]


def _blotches(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    height, width = shape
    coarse = rng.standard_normal((height // _NOISE_BLOTCH, width // _NOISE_BLOTCH), np.float32)
    return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BILINEAR))


@njit(cache=True)
def _points(depth: Array, directions: Array) -> Array:
    points = np.empty_like(directions)
    for i in range(len(depth)):
        for axis in range(3):
            points[3 * i + axis] = directions[3 * i + axis] * depth[i]
    return points


def _holes(depth: Array, rng: np.random.Generator) -> Array:
    edges = np.zeros(depth.shape, bool)
    edges[1:] |= np.abs(np.diff(depth, axis=0)) > _EDGE_STEP
    edges[:, 1:] |= np.abs(np.diff(depth, axis=1)) > _EDGE_STEP
    luck = _white_noise(depth.size, rng).reshape(depth.shape)
    return np.isinf(depth) | (luck < _STRAY_HOLES) | (edges & (luck < _EDGE_HOLES))


def measure_points(
    nearness: Array, directions: Array, waves: Array, rng: np.random.Generator
) -> Array:
    """(H, W, 3) in the optical frame, from one over the true depth. Holes are NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        depth = 1 / nearness
        depth[_holes(depth, rng)] = np.nan
    noise = _PIXEL_NOISE * _white_noise(depth.size, rng).reshape(depth.shape)
    depth += _DEPTH_NOISE * depth**2 * (_blotches(depth.shape, rng) + noise) + waves
    return _points(depth.ravel(), directions.ravel()).reshape(directions.shape)


@njit(cache=True, fastmath=True)
def _bytes(
    colors: Array, light: Array, shade: Array, lit: Array, lost: Array, noise: Array
) -> Array:
    rgb, grain = np.empty(len(colors), np.uint8), np.float32(_COLOR_NOISE)
    gains, losses = (lit[0], lit[1], lit[2]), (lost[0], lost[1], lost[2])
    for i in range(len(light)):
        for channel in range(3):
            gain = light[i] * (gains[channel] - shade[i] * losses[channel])
            value = colors[3 * i + channel] * gain + grain * noise[3 * i + channel]
            rgb[3 * i + channel] = min(max(int(value * np.float32(255)), 0), 255)
    return rgb


def measure_colors(
    colors: Array, shade: Array, conditions: Conditions, rng: np.random.Generator
) -> Array:
    """(H, W, 3) RGB bytes, from the surfaces' colours and the (H, W) shade on them."""
    gains, noise = conditions.gains(rng), _white_noise(colors.size, rng)
    light, lost = conditions.light.ravel(), gains * conditions.shade_color
    return _bytes(colors.ravel(), light, shade.ravel(), gains, lost, noise).reshape(colors.shape)
