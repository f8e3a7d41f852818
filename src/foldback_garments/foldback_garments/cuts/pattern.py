"""What every category's cut is made with."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from foldback_core.types import Array

Range = tuple[float, float]
_MIRROR = np.array([-1, 1])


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


class Pattern(NamedTuple):
    """A garment, or a half of one, with straight sides."""

    corners: Array
    """(K, 2), anticlockwise."""
    landmarks: dict[str, Array]


def joined(left: Pattern, right: Pattern) -> Pattern:
    """A whole garment, from two halves that are both drawn toward +x, from -y to +y."""
    mirrored = left.corners[left.corners[:, 0] > 0][::-1] * _MIRROR
    landmarks = {f"{name}_left": point * _MIRROR for name, point in left.landmarks.items()}
    landmarks |= {f"{name}_right": point for name, point in right.landmarks.items()}
    return Pattern(np.concatenate([right.corners, mirrored]), landmarks)
