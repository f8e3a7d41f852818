"""Random fields for surfaces and sensors."""

from functools import cache

import numpy as np
from PIL import Image

from foldback_core.types import Array

_SHIFTS = 2**19
_BANK_STEP = 2**18


@cache
def _bank(count: int) -> Array:
    return np.random.default_rng(0).standard_normal(count + _SHIFTS, np.float32)


def white_noise(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """A random stretch of one long draw, since drawing afresh would take most of a frame's time."""
    count, start = int(np.prod(shape)), rng.integers(_SHIFTS)
    return _bank(count + -count % _BANK_STEP)[start : start + count].reshape(shape)


def blotches(shape: tuple[int, ...], size: float | Array, rng: np.random.Generator) -> Array:
    """(H, W) unit noise at every `size` rows and columns, and interpolated between them."""
    coarse = np.maximum(np.divide(shape, size), 2).astype(int)
    image = Image.fromarray(rng.standard_normal(tuple(coarse), np.float32))
    return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))
