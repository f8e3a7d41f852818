"""What a depth camera makes of a perfect view: noisy depth with its faults, and grainy colour."""

from copy import copy

import numpy as np
from numba import njit
from scipy import ndimage, special

from foldback_core.types import Array
from foldback_sim.cell.noise import blotches, white_noise
from foldback_sim.cell.optics.conditions import Conditions
from foldback_sim.cell.optics.render import View
from foldback_sim.scene import DepthKind

_DEPTH_NOISE = 0.0025
"""The standard deviation at 1 m. It grows with the square of the range."""
_NOISE_BLOTCH = 8
"""Pixels."""
_PIXEL_NOISE = 0.75
"""Beside blotches of unit noise, as stereo matching gives."""
_EDGE_STEP = 0.03
_EDGE_HOLES = special.ndtri(0.7)
_STRAY_HOLES = special.ndtri(0.005)
"""Unit noise is below these in such shares of the pixels."""
_BLEND = 1.0
"""The blur of blended depth, in pixels. A thinned image keeps enough to have flying pixels."""
_DARK = 0.1
_BRIGHT_ENOUGH = 0.25
"""Patchy depth loses the most where no channel is brighter than the first, and none from this."""
_LOST_ON_DARK = (0.5, 0.9)
_LOST_ON_SHINY = (0.6, 0.95)
_PATCH = 10
_SPECKLE = 3
"""Pixels across the holes of patchy depth that stay, and across those that flicker."""
_PATCHES_DEVIATION = 0.94
_GLARE_HOLE = 1.2
"""A reflection gives no depth where it adds more light than this."""
_COLOR_NOISE = 0.012


@njit(cache=True)
def _points(depth: Array, directions: Array) -> Array:
    points = np.empty_like(directions)
    for i in range(len(depth)):
        for axis in range(3):
            points[3 * i + axis] = directions[3 * i + axis] * depth[i]
    return points


class DepthSensor:
    """`sharp` depth has holes at edges, `blended` has flying pixels there instead, and `patchy`
    is sharp but has no depth on much of what is dark or shiny."""

    def __init__(self, kind: DepthKind, directions: Array, rng: np.random.Generator) -> None:
        self.kind, self._directions = kind, directions
        self._patches = blotches(directions.shape[:2], _PATCH, rng)
        self._lost_on_dark = rng.uniform(*_LOST_ON_DARK)
        self._lost_on_shiny = rng.uniform(*_LOST_ON_SHINY)
        self._step = 1

    def thinned(self, pixels: tuple[slice, slice]) -> "DepthSensor":
        """The same sensor, of whose rows and columns only these are computed."""
        few = copy(self)
        few._directions, few._patches = self._directions[pixels].copy(), self._patches[pixels]
        few._step = pixels[0].step
        return few

    def _patchy_holes(self, view: View, rng: np.random.Generator) -> Array:
        red, green, blue = np.moveaxis(view.colors, -1, 0)
        darkness = (_BRIGHT_ENOUGH - np.maximum(np.maximum(red, green), blue)) / (
            _BRIGHT_ENOUGH - _DARK
        )
        lost = np.maximum(
            self._lost_on_dark * darkness.clip(0, 1), self._lost_on_shiny * view.shiny
        )
        luck = (
            self._patches + blotches(lost.shape, max(_SPECKLE / self._step, 1), rng)
        ) / _PATCHES_DEVIATION
        holes = lost > 0
        holes[holes] = special.ndtr(luck[holes]) < lost[holes]
        return holes

    def _holes(self, depth: Array, view: View, rng: np.random.Generator) -> Array:
        luck = white_noise(depth.shape, rng)
        holes = (view.nearness == 0) | (luck < _STRAY_HOLES)
        if self.kind != "blended":
            edges = np.zeros(depth.shape, bool)
            edges[1:] |= np.abs(np.diff(depth, axis=0)) > _EDGE_STEP * self._step
            edges[:, 1:] |= np.abs(np.diff(depth, axis=1)) > _EDGE_STEP * self._step
            holes |= edges & (luck < _EDGE_HOLES)
        return holes | self._patchy_holes(view, rng) if self.kind == "patchy" else holes

    def points(self, view: View, errors: Array, glare: Array, rng: np.random.Generator) -> Array:
        """(H, W, 3) in the optical frame, with (H, W) `errors` in its depth. Holes are NaN."""
        nearness = view.nearness
        if self.kind == "blended":
            nearness = ndimage.gaussian_filter(nearness, _BLEND / self._step**0.5, truncate=3)
        with np.errstate(divide="ignore", invalid="ignore"):
            depth = 1 / nearness
            depth[self._holes(depth, view, rng) | (glare > _GLARE_HOLE)] = np.nan
        noise = blotches(depth.shape, _NOISE_BLOTCH / self._step, rng)
        noise = noise + _PIXEL_NOISE * white_noise(depth.shape, rng)
        depth += _DEPTH_NOISE * depth**2 * noise + errors
        return _points(depth.ravel(), self._directions.ravel()).reshape(self._directions.shape)


@njit(cache=True, fastmath=True)
def _bytes(
    colors: Array, light: Array, shade: Array, glare: Array, lit: Array, lost: Array, noise: Array
) -> Array:
    rgb, grain = np.empty(len(colors), np.uint8), np.float32(_COLOR_NOISE)
    gains, losses = (lit[0], lit[1], lit[2]), (lost[0], lost[1], lost[2])
    for i in range(len(light)):
        for channel in range(3):
            gain = light[i] * (gains[channel] - shade[i] * losses[channel])
            value = colors[3 * i + channel] * gain + glare[i] + grain * noise[3 * i + channel]
            rgb[3 * i + channel] = min(max(int(value * np.float32(255)), 0), 255)
    return rgb


def measure_colors(
    colors: Array, shade: Array, glare: Array, conditions: Conditions, rng: np.random.Generator
) -> Array:
    """(H, W, 3) RGB bytes, from the surfaces' colours and the (H, W) shade and glare on them."""
    gains, noise = conditions.gains(rng), white_noise((colors.size,), rng)
    light, lost = conditions.light.ravel(), gains * conditions.shade_color
    rgb = _bytes(colors.ravel(), light, shade.ravel(), glare.ravel(), gains, lost, noise)
    return rgb.reshape(colors.shape)
