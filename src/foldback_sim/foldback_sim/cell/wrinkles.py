"""A wrinkled start: one corner of a rectangle is folded over, or pushed in behind a ridge."""

from dataclasses import dataclass

import numpy as np

from foldback_core.types import Array

_CREASE_RADIUS = 0.007


@dataclass(frozen=True, eq=False)
class Wrinkle:
    """In the garment's flat coordinates."""

    corner: Array
    outward: Array
    """The unit normal of the crease or ridge, toward the corner."""
    depth: float
    """From the corner to where the cloth lies flat again."""
    ridge: float
    """How much of that depth stands up in a ridge; 0 if the corner is folded over instead."""

    @classmethod
    def draw(cls, corners: Array, bending_length: float, rng: np.random.Generator) -> "Wrinkle":
        corner = corners[rng.integers(len(corners))]
        angle = np.radians(rng.uniform(35, 55))
        outward = np.sign(corner) * [np.cos(angle), np.sin(angle)]
        # Any less, and stiff cloth would spring flat by itself.
        least, share = 2.5 * bending_length, rng.random()
        if rng.random() < 0.5:
            return cls(corner, outward, least + 0.02 + 0.03 * share, 0.0)
        ridge = least + 0.06 + 0.02 * share
        return cls(corner, outward, ridge + 0.04, ridge)

    @property
    def crease(self) -> Array:
        return self.corner - self.depth * self.outward

    def bends(self, flat: Array) -> Array:
        """Whether each point is in the ridge, or in the crease of the folded corner."""
        beyond = (flat - self.crease) @ self.outward
        return (beyond > -0.02) & (beyond < (self.ridge or 0.045))

    def shape(self, flat: Array) -> tuple[Array, Array]:
        """Where (V, 2) flat points lie, and their (V,) heights, before the cloth settles."""
        lengths = np.linspace(0, self.depth + 0.02, 400)
        if self.ridge:
            slopes = 1.35 * np.sin(2 * np.pi * np.minimum(lengths / self.ridge, 1))
        else:
            slopes = np.minimum(lengths / _CREASE_RADIUS, np.pi)
        beyond = np.maximum((flat - self.crease) @ self.outward, 0)
        ahead, up = (
            np.interp(beyond, lengths, np.cumsum(step) * lengths[1] - step[0] * lengths[1])
            for step in (np.cos(slopes), np.sin(slopes))
        )
        return flat + (ahead - beyond)[:, None] * self.outward, np.maximum(up, 0)
