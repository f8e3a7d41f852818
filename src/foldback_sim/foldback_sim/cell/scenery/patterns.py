"""Checks, dots and borders over a garment's own colours. Some are in the table's colour."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_sim.cell.garment import Garment

KINDS = ("none", "checks", "dots", "border", "end bands")
_SHARES = (0.5, 0.15, 0.15, 0.1, 0.1)
_LIKE_THE_TABLE = 0.2
"""The share of garments whose pattern, or else whose stripes, are in the table's colour."""
_MISMATCH = 0.04
"""The most that a channel of such a dye differs from the table's."""
_PERIOD, _BORDER = (0.03, 0.10), (0.01, 0.04)
_CHECK_LINE, _DOT_RADIUS = 0.25, 0.25
"""In periods."""


@dataclass(frozen=True, eq=False)
class ColorPattern:
    kind: str
    color: Array
    like_the_table: bool
    period: float
    border: float

    def covers(self, flat: Array, outline: Array) -> Array:
        """Whether each of the (..., 2) flat points has the pattern's colour."""
        if self.kind == "checks":
            return (flat / self.period % 1).min(axis=-1) < _CHECK_LINE
        if self.kind == "dots":
            return np.linalg.norm(flat / self.period % 1 - 0.5, axis=-1) < _DOT_RADIUS
        if self.kind == "border":
            inner = shapely.Polygon(outline).buffer(-self.border, join_style="mitre")
            return ~shapely.contains_xy(inner, flat[..., 0], flat[..., 1])
        if self.kind == "end bands":
            low, high = outline[:, 1].min() + self.border, outline[:, 1].max() - self.border
            return (flat[..., 1] < low) | (flat[..., 1] > high)
        return np.zeros(flat.shape[:-1], bool)


def pattern_of(garment: Garment, table_color: Array) -> ColorPattern:
    """The garment's colours, which the scene's seed drew, seed this in turn."""
    rng = np.random.default_rng((garment.colors.ravel() * 2**31).astype(int))
    kind, like_the_table = str(rng.choice(KINDS, p=_SHARES)), rng.random() < _LIKE_THE_TABLE
    color = table_color + rng.uniform(-_MISMATCH, _MISMATCH, 3) if like_the_table else rng.random(3)
    period, border = rng.uniform(*_PERIOD), rng.uniform(*_BORDER)
    return ColorPattern(kind, color.clip(0, 1), like_the_table, period, border)


def patterned_colors(garment: Garment, table_color: Array, flat: Array) -> Array:
    """(..., 3) RGB 0..1 at flat points."""
    pattern = pattern_of(garment, table_color)
    if pattern.kind == "none" and pattern.like_the_table:
        ground, _, printed = garment.colors
        garment = replace(garment, colors=np.array([ground, pattern.color, printed]))
    covered = pattern.covers(flat, garment.outline)
    return np.where(covered[..., None], pattern.color, garment.color_at(flat))
