"""What every category's outline is made with."""

from dataclasses import dataclass

import numpy as np

from foldback_core.types import Array
from foldback_sim.physics.mesh import SPACING

_UNEVEN = 0.002
"""The amplitude of each of the two waves that bend an outline, in metres."""


@dataclass(frozen=True)
class Cut:
    """Draws a garment's proportions: within their usual ranges, or else beyond them."""

    rng: np.random.Generator
    unusual: bool = False

    def between(self, low: float, high: float) -> float:
        """An unusual value lies outside the range, by up to a quarter of its length."""
        share = self.rng.random()
        if self.unusual:
            share = share / 2 + (0.75 if share > 0.5 else -0.25)
        return low + share * (high - low)


def with_left(right: Array) -> Array:
    """Points of the +x half, followed by their mirror images in reverse order."""
    return np.concatenate([right, right[right[:, 0] > 0][::-1] * [-1, 1]])


def finished(
    corners: Array, landmarks: Array, size: tuple[float, float], rng: np.random.Generator
) -> tuple[Array, Array]:
    """The outline through `corners` and its landmarks, a little uneven, centred and of `size`."""
    sides = zip(corners, np.roll(corners, -1, axis=0), strict=True)
    outline = np.concatenate(
        [
            np.linspace(a, b, max(1, round(np.linalg.norm(b - a) / SPACING)), endpoint=False)
            for a, b in sides
        ]
    )
    waves, phases = rng.normal(0, 10, (2, 2)), rng.uniform(0, 2 * np.pi, 2)
    heights = rng.uniform(-_UNEVEN, _UNEVEN, (2, 2))
    outline, landmarks = (p + np.sin(p @ waves + phases) @ heights for p in (outline, landmarks))
    low, high = outline.min(axis=0), outline.max(axis=0)
    centre, scale = (low + high) / 2, size / (high - low)
    return (outline - centre) * scale, (landmarks - centre) * scale
