"""The thresholds at which one way of folding gives way to another."""

from typing import NamedTuple

import numpy as np

HANDS_APART = 0.10
_LOW = (0.012, HANDS_APART, 0.01, 0.06, 0.08)
_HIGH = (0.026, 0.125, 0.06, 0.076, 0.14)


class Habits(NamedTuple):
    """In metres."""

    margin: float = 0.014
    """A stage must still pass the motion checks when it is this much wider."""
    hands_apart: float = 0.105
    """Corners that are nearer to each other are taken by one hand, between them."""
    least_hanging: float = 0.03
    """A sleeve that hangs farther down beside the body takes two hands."""
    short_sleeve: float = 0.07
    """One that reaches less far would spring back, and is left out."""
    cuffs_on_hem: float = 0.11
    """Sleeves that lie loose on a flap slide as it turns over. So the hem is folded first, unless
    the cuffs reach this far onto its flap: then the neck is."""

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Habits":
        """Near a threshold either way will do. A policy that has seen both keeps to the one that
        it began, and has the other to fall back on."""
        return cls(*rng.uniform(_LOW, _HIGH).tolist())
