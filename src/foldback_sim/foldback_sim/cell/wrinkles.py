"""A wrinkled start: one corner of a garment is folded over, or pushed in behind a ridge."""

from dataclasses import dataclass

import numpy as np

from foldback_core.types import Array

_CREASE_RADIUS = 0.007
_LEAST_BENDING_LENGTHS = 2.5
"""In a wrinkle's depth. Any less, and stiff cloth would spring flat by itself."""
_DIAGONAL_DEGREES = (35, 55)
_FLAP_EXTRA, _FLAP_SPREAD, _RIDGE_EXTRA, _RIDGE_SPREAD = 0.02, 0.03, 0.06, 0.02
"""Beyond that least depth: the least that is added, and the range over that, m."""
_RIDGE_TAIL, _RIDGE_SLOPE = 0.04, 1.35
_CREASE_LENGTH, _MARGIN = 0.045, 0.02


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
        angle = np.radians(rng.uniform(*_DIAGONAL_DEGREES))
        outward = np.sign(corner) * [np.cos(angle), np.sin(angle)]
        least, share = _LEAST_BENDING_LENGTHS * bending_length, rng.random()
        if rng.random() < 0.5:
            return cls(corner, outward, least + _FLAP_EXTRA + _FLAP_SPREAD * share, 0.0)
        ridge = least + _RIDGE_EXTRA + _RIDGE_SPREAD * share
        return cls(corner, outward, ridge + _RIDGE_TAIL, ridge)

    @property
    def crease(self) -> Array:
        return self.corner - self.depth * self.outward

    def bends(self, flat: Array) -> Array:
        """Whether each point is in the ridge, or in the crease of the folded corner."""
        beyond = (flat - self.crease) @ self.outward
        return (beyond > -_MARGIN) & (beyond < (self.ridge or _CREASE_LENGTH))

    def shape(self, flat: Array) -> tuple[Array, Array]:
        """Where (V, 2) flat points lie, and their (V,) heights, before the cloth settles."""
        lengths = np.linspace(0, self.depth + _MARGIN, 400)
        if self.ridge:
            slopes = _RIDGE_SLOPE * np.sin(2 * np.pi * np.minimum(lengths / self.ridge, 1))
        else:
            slopes = np.minimum(lengths / _CREASE_RADIUS, np.pi)
        beyond = np.maximum((flat - self.crease) @ self.outward, 0)
        ahead, up = (
            np.interp(beyond, lengths, np.cumsum(step) * lengths[1] - step[0] * lengths[1])
            for step in (np.cos(slopes), np.sin(slopes))
        )
        return flat + (ahead - beyond)[:, None] * self.outward, np.maximum(up, 0)
