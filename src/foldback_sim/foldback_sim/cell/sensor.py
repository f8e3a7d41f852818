"""What a stereo camera makes of a perfect view: noisy depth with holes, and grainy colour."""

from functools import cache

import numpy as np
from numba import njit
from PIL import Image

from foldback_core.types import Array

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
def _noise_bank(pixels: int) -> Array:
    return np.random.default_rng(0).standard_normal(pixels + _NOISE_SHIFTS, np.float32)


def _white_noise(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """A random stretch of one long draw, since drawing afresh would take most of a frame's time."""
    pixels, start = shape[0] * shape[1], rng.integers(_NOISE_SHIFTS)
    return _noise_bank(pixels)[start : start + pixels].reshape(shape[:2])


def _blotches(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    height, width = shape
    coarse = rng.standard_normal((height // _NOISE_BLOTCH, width // _NOISE_BLOTCH), np.float32)
    return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BILINEAR))


@njit(cache=True, error_model="numpy")
def _points(depth: Array, directions: Array, blotches: Array, noise: Array, luck: Array) -> Array:
    points = np.empty_like(directions)
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            z = depth[v, u]
            step = max(abs(z - depth[max(v - 1, 0), u]), abs(z - depth[v, max(u - 1, 0)]))
            if z == np.inf or luck[v, u] < (_EDGE_HOLES if step > _EDGE_STEP else _STRAY_HOLES):
                z = np.float32(np.nan)
            z += _DEPTH_NOISE * z * z * (blotches[v, u] + _PIXEL_NOISE * noise[v, u])
            for axis in range(3):
                points[v, u, axis] = directions[v, u, axis] * z
    return points


def measure_points(nearness: Array, directions: Array, rng: np.random.Generator) -> Array:
    """(H, W, 3) in the optical frame, from one over the true depth. Holes are NaN."""
    with np.errstate(divide="ignore"):
        depth = 1 / nearness
    noise, luck = _white_noise(depth.shape, rng), _white_noise(depth.shape, rng)
    return _points(depth, directions, _blotches(depth.shape, rng), noise, luck)


@njit(cache=True, fastmath=True)
def _bytes(colors: Array, light: Array, noise: Array) -> Array:
    rgb, grain = np.empty(len(colors), np.uint8), np.float32(_COLOR_NOISE)
    for i in range(len(light)):
        for channel in range(3):
            value = colors[3 * i + channel] * light[i] + grain * noise[i]
            rgb[3 * i + channel] = min(max(np.int32(value * np.float32(255)), 0), 255)
    return rgb


def measure_colors(colors: Array, light: Array, rng: np.random.Generator) -> Array:
    """(H, W, 3) RGB bytes, from the surfaces' colours and the (H, W) light on them."""
    noise = _white_noise(light.shape, rng)
    return _bytes(colors.ravel(), light.ravel(), noise.ravel()).reshape(colors.shape)
