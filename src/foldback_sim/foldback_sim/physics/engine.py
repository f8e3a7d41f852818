"""What `Cloth` asks of a physics engine."""

from typing import NamedTuple, Protocol

import numpy as np

from foldback_core.types import Array

MAX_LAYERS = 12


class Pinches(NamedTuple):
    """Per hand, one material point in each layer that it holds."""

    layers: Array
    corners: Array
    """(2, MAX_LAYERS, 3) vertices of the triangles, lowest layer first."""
    weights: Array
    gaps: Array
    """(2, MAX_LAYERS) how far each point may be from the one before."""

    @classmethod
    def empty(cls) -> "Pinches":
        shape = (2, MAX_LAYERS)
        corners = np.zeros((*shape, 3), np.int64)
        return cls(np.zeros(2, np.int64), corners, np.zeros((*shape, 3)), np.zeros(shape))


class Engine(Protocol):
    """It keeps the velocities and the creases."""

    round_seconds: float

    def step(self, vertices: Array, pinches: Pinches, path: Array, rounds: int) -> None:
        """Advance (V, 3) `vertices` in place, moving the pinches from path[0] to path[1]."""

    def halt(self) -> None:
        """Zero the velocities."""

    def soften(self, hinges: Array, resilience: float) -> None:
        """Let at least the masked `hinges` crease as a material of this `resilience` does."""

    def reset_creases(self) -> None:
        """Undo `soften`, and the creases that it allowed."""
