"""Top views of a lit table, with the truth.

They are drawn in the table's plane, several times as fast as the cell renders, and vary more than
it does: wood, glare, blur, and deeper shadows.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from foldback_camera.segmentation.top_view import TopView, top_view
from foldback_camera.table import fit_table, heights_above
from foldback_core.types import Array, Cloud
from foldback_tools.training.segmentation.cloth import SIDE, draw_cloth, ripples

_LAYOUTS, _GRIDS = 48, 6
_TEXEL = 0.005
_TEXELS = int(SIDE / _TEXEL) + 1
_BLOTCH = 8
"""Pixels."""
_BARE, _WOODEN, _GLARING, _BLURRED, _HIDDEN = 0.06, 0.2, 0.1, 0.25, 0.25
"""Shares of the views."""


class _Layout(NamedTuple):
    """Where one camera's pixels meet the table."""

    xy: Array
    rays: Array
    """(N, 3) of unit depth."""
    depths: Array
    pixels: Array
    """(N,) flat indices in an image of `shape`."""
    shape: tuple[int, int]
    texels: Array


@cache
def _layout(index: int) -> _Layout:
    """The first few are even grids, as from far above."""
    rng = np.random.default_rng(index)
    if index < _GRIDS:
        down, height, focal, shape, back = np.pi / 2, 1.0, rng.uniform(160, 320), (336, 336), 0.0
    else:
        width = int(rng.choice([448, 640, 896], p=[0.55, 0.4, 0.05]))
        down, height = np.radians(rng.uniform(42, 65)), rng.uniform(0.7, 1.0)
        focal, shape = 0.557 * width, (width * 9 // 16, width)
        back = height / np.tan(down) + rng.uniform(0, 0.12)
    v, u = (np.indices(shape).reshape(2, -1) - np.divide(shape, 2)[:, None]) / focal
    rays = np.column_stack([v * np.sin(down) - np.cos(down), u, -v * np.cos(down) - np.sin(down)])
    depths = -height / rays[:, 2]
    xy = rays[:, :2] * depths[:, None] + (SIDE / 2 + back, SIDE / 2)
    pixels = np.flatnonzero(((xy > 0) & (xy < SIDE)).all(axis=1))
    texels = (xy[pixels] / _TEXEL).astype(int) @ (_TEXELS, 1)
    xy, rays, depths = (each[pixels].astype(np.float32) for each in (xy, rays, depths))
    return _Layout(xy, rays, depths, pixels, shape, texels)


@cache
def _noise_bank() -> Array:
    return np.random.default_rng(0).standard_normal(2**22, np.float32)


def _noise(count: int, rng: np.random.Generator) -> Array:
    start = rng.integers(len(_noise_bank()) - count)
    return _noise_bank()[start : start + count]


def _smooth_noise(
    coarse: tuple[int, int], shape: tuple[int, int], rng: np.random.Generator
) -> Array:
    image = Image.fromarray(rng.standard_normal(coarse, np.float32))
    return np.asarray(image.resize(shape[::-1], Image.Resampling.BILINEAR))


def _silhouette(rng: np.random.Generator) -> Array:
    """In texels: a bar, an oval, or a jointed arm that reaches in."""
    image, kind = Image.new("F", (_TEXELS, _TEXELS)), rng.random()
    draw = ImageDraw.Draw(image)
    place, bearing = rng.uniform(-0.1, 1.1, 2) * _TEXELS, rng.uniform(0, 2 * np.pi)
    if kind < 0.6:
        angles = np.arange(0.5, 4) * np.pi / 2 if kind < 0.33 else np.linspace(0, 2 * np.pi, 40)
        sizes = rng.uniform((0.01, 0.06), (0.3, 1.1)) / _TEXEL
        corners = sizes[0] * np.cos(angles) + 1j * sizes[1] * np.sin(angles)
        corners = corners * np.exp(1j * bearing) + complex(*place)
        draw.polygon([(corner.real, corner.imag) for corner in corners], 1)
        return np.asarray(image)
    for width in np.sort(rng.uniform(0.02, 0.17, 4))[::-1] / _TEXEL:
        start, bearing = place, bearing + rng.normal(0, 0.8)
        place = start + rng.uniform(1, 3.5) * width * np.array([np.cos(bearing), np.sin(bearing)])
        draw.line([*start, *place], 1, int(width))
        draw.ellipse([*(start - width / 2), *(start + width / 2)], 1)
    return np.asarray(image)


def _shade(rng: np.random.Generator) -> Array:
    """In texels: the share of the light that is lacking."""
    shade = np.zeros((_TEXELS, _TEXELS), np.float32)
    for _ in range(rng.integers(6)):
        shadow = _silhouette(rng) * np.float32(rng.uniform(0.04, rng.choice([0.35, 0.35, 0.48])))
        if rng.random() < 0.6:
            shadow = ndimage.uniform_filter(shadow, 1 + 2 * rng.integers(1, 9))
        shade = np.maximum(shade, shadow)
    return shade


def _table(layout: _Layout, rng: np.random.Generator) -> tuple[Array, Array]:
    """Its colour, and that of each point."""
    tint = rng.choice([0.04, 0.15, 0.3], p=[0.12, 0.73, 0.15])
    color = np.clip(rng.uniform(0.12, 0.88) + rng.uniform(-tint, tint, 3), 0.02, 1)
    colors = np.tile(color.astype(np.float32), (len(layout.xy), 1))
    if rng.random() < _WOODEN:
        coarse = int(rng.integers(1, 12)), int(rng.integers(10, 120))
        grain = _smooth_noise(coarse, (_TEXELS, _TEXELS), rng) * rng.uniform(0, 0.06)
        planks = rng.normal(0, 0.06 * rng.random(), _TEXELS)
        grain += planks[np.arange(_TEXELS) // rng.integers(8, 40)] * (rng.random() < 0.5)
        figure = grain.take(layout.texels)[:, None].astype(np.float32)
        colors += figure * (color + rng.normal(0, 0.08, 3)).astype(np.float32)
    if rng.random() < _GLARING:
        colors += rng.uniform(0, 0.5) * _pool(layout.xy, rng)[:, None]
    return color, colors


def _pool(xy: Array, rng: np.random.Generator) -> Array:
    x, y, radius = rng.uniform((0, 0, 0.15), (SIDE, SIDE, 0.7)).tolist()
    return np.exp(-((xy[:, 0] - x) ** 2 + (xy[:, 1] - y) ** 2) / radius**2)


def _exposed(colors: Array, layout: _Layout, rng: np.random.Generator) -> Array:
    gains = (rng.uniform(0.65, 1.35) * rng.uniform(0.87, 1.13, 3)).astype(np.float32)
    shade_color = (1 + rng.uniform(-0.1, 0.1, 3)).astype(np.float32)
    light = 1 + (layout.xy - SIDE / 2) @ rng.uniform(-0.2, 0.2, 2).astype(np.float32)
    light += rng.uniform(-0.18, 0.18) * _pool(layout.xy, rng)
    shade = _shade(rng).take(layout.texels)
    lit = colors.T * light * gains[:, None] * (1 - shade_color[:, None] * shade)
    grain = 0.012 * (1.0 if rng.random() < 0.6 else rng.uniform(0, 2))
    lit += grain * _noise(lit.size, rng).reshape(lit.shape)
    return np.ascontiguousarray((255 * lit.clip(0, 1)).astype(np.uint8).T)


def _measured(heights: Array, layout: _Layout, rng: np.random.Generator) -> Array:
    """(N, 3) each point, moved along its ray by its height and by the errors in depth."""
    coarse = layout.shape[0] // _BLOTCH, layout.shape[1] // _BLOTCH
    blotches = _smooth_noise(coarse, layout.shape, rng).take(layout.pixels)
    blotchy, grainy = (
        (1.0, 0.75) if rng.random() < 0.7 else rng.uniform(-0.4, 1.3, 2).clip(0).tolist()
    )
    errors = 0.0025 * layout.depths**2 * (blotchy * blotches + grainy * _noise(len(heights), rng))
    errors += rng.uniform(0, 0.014) * ripples(layout.xy, (0.35, 1.2), rng)
    points = layout.rays * (errors + np.minimum(heights, 0.004) / layout.rays[:, 2])[:, None]
    points[:, :2] += layout.xy
    points[:, 2] += np.maximum(heights - 0.004, 0)
    return points


def draw_view(seed: int) -> tuple[TopView, Array]:
    """A view, and the (H, W) share of each cell's points that are not table."""
    rng = np.random.default_rng(seed)
    layout = _layout(int(rng.integers(_LAYOUTS)))
    table, colors = _table(layout, rng)
    heights, truth = np.zeros(len(colors), np.float32), np.zeros(colors.shape, np.uint8)
    for cloth in [] if rng.random() < _BARE else draw_cloth(layout.xy, table, rng):
        colors[cloth.points], truth[cloth.points] = cloth.colors, 255
        heights[cloth.points] += cloth.heights
    points = _measured(heights, layout, rng)
    above = heights_above(fit_table(points), points)
    if rng.random() < _HIDDEN and (hidden := _silhouette(rng).take(layout.texels) > 0).mean() < 0.3:
        above[hidden] = np.inf
    view = top_view(Cloud(points, _exposed(colors, layout, rng), "base"), above)
    if rng.random() < _BLURRED:
        blur = rng.uniform(0.3, 0.8)
        view = view._replace(colors=ndimage.gaussian_filter(view.colors, (blur, blur, 0)))
    return view, top_view(Cloud(points, truth, "base"), above).colors[..., 0]
