"""What changes after a calibration: the light, the exposure, the white balance and the depth."""

from copy import copy

import numpy as np

from foldback_core.types import Array

EXPOSURE = 0.3
"""The most by which the exposure differs from the calibration's, as a share of it."""
WAVE = 0.010
"""The most that slow waves add to the depth or take from it, m."""
_EXPOSURE_FLICKER = 0.05
_CAST, _CAST_FLICKER = 0.12, 0.01
_SHADE_TINT = 0.08
"""Shade is lit by the room, so a channel may lose this much more or less than the others."""
_LIGHT_SLOPE, _POOL, _POOL_RADIUS = 0.12, 0.15, (0.2, 0.6)
_WAVELENGTH = (0.4, 1.2)
"""Across the view at 1 m."""
_WAVE_SECONDS = 300.0
_GLARE_PEAK = (0.5, 2.5)
"""Of the brightest that the camera can tell."""
_GLARE_RADIUS = (0.015, 0.07)
"""Of a lamp's reflection in a glossy table, across the view at 1 m."""
_GLARE_ERROR = 0.03
"""The most by which the depth errs in it, m."""


def _uneven_light(slants: Array, rng: np.random.Generator) -> Array:
    """A slope across the view, and a brighter or dimmer pool."""
    slope, centre = rng.uniform(-_LIGHT_SLOPE, _LIGHT_SLOPE, 2), rng.uniform(-0.5, 0.5, 2)
    across, down = (slants[0, :, 0] - centre[0]) ** 2, (slants[:, :1, 1] - centre[1]) ** 2
    pool = np.exp(-(across + down) / rng.uniform(*_POOL_RADIUS) ** 2)
    return (1 + slants @ slope + rng.uniform(-_POOL, _POOL) * pool).astype(np.float32)


def _waves(slants: Array, height: float, rng: np.random.Generator) -> Array:
    """(2, H, W) the sum of two waves, at first and a quarter of their period later."""
    waves = np.zeros((2, *slants.shape[:2]), np.float32)
    for share in rng.dirichlet((1, 1)):
        bearing, phase = rng.uniform(0, 2 * np.pi, 2)
        number = 2 * np.pi / rng.uniform(*_WAVELENGTH)
        angles = (slants @ [np.cos(bearing), np.sin(bearing)] * number + phase).astype(np.float32)
        waves += np.float32(share * height) * np.array([np.sin(angles), np.cos(angles)])
    return waves


def _reflection(slants: Array, rng: np.random.Generator) -> Array:
    """A spot somewhere in the view."""
    offsets = (slants - rng.uniform(-0.4, 0.4, 2)) / rng.uniform(*_GLARE_RADIUS, 2)
    spot = np.exp(-np.minimum((offsets**2).sum(axis=-1), 30))
    return (rng.uniform(*_GLARE_PEAK) * spot).astype(np.float32)


class Conditions:
    """Those of one trial, or those of the calibration, from which exposure and waves count."""

    def __init__(self, directions: Array, rng: np.random.Generator, calibrating: bool) -> None:
        drift = 0.0 if calibrating else 1.0
        self._exposure = drift * rng.uniform(-EXPOSURE, EXPOSURE)
        self._cast = drift * rng.uniform(-_CAST, _CAST, 3)
        tint = 1 + rng.uniform(-_SHADE_TINT, _SHADE_TINT, 3)
        self.shade_color = (tint / tint.mean()).astype(np.float32)
        """(3,) what a shadow takes from each channel, for each share that it takes in all."""
        self.light = _uneven_light(directions[..., :2], rng)
        self._waves = _waves(directions[..., :2], drift * rng.uniform(0, WAVE), rng)
        self.reflection = _reflection(directions[..., :2], rng)
        """(H, W) the light that a glossy table would mirror into each pixel."""
        self._glare_error = np.float32(rng.uniform(-_GLARE_ERROR, _GLARE_ERROR))

    def thinned(self, pixels: tuple[slice, slice]) -> "Conditions":
        """The same, for only these of the pixels."""
        few = copy(self)
        few.light, few.reflection = self.light[pixels].copy(), self.reflection[pixels].copy()
        few._waves = self._waves[:, *pixels].copy()
        return few

    def gains(self, rng: np.random.Generator) -> Array:
        """(3,) one frame's exposure and white balance."""
        exposure = np.clip(self._exposure + _EXPOSURE_FLICKER * rng.normal(), -EXPOSURE, EXPOSURE)
        balance = 1 + self._cast + _CAST_FLICKER * rng.normal(size=3)
        return ((1 + exposure) * balance / balance.mean()).astype(np.float32)

    def depth_error(self, time: float, glare: Array) -> Array:
        """(H, W) m, from the waves and from the reflection that shows."""
        angle = np.float32(2 * np.pi * time / _WAVE_SECONDS)
        waves = np.cos(angle) * self._waves[0] + np.sin(angle) * self._waves[1]
        return waves + self._glare_error * np.minimum(glare, 1)
