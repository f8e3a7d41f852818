"""What `Cloth` asks of a physics engine."""

from typing import Protocol

from foldback_core.types import Array
from foldback_sim.physics.xpbd import Pinches


class Engine(Protocol):
    """It keeps the velocities and the creases."""

    round_seconds: float

    def step(self, vertices: Array, pinches: Pinches, path: Array, rounds: int) -> None:
        """Advance (V, 3) `vertices` in place, moving the pinches from path[0] to path[1]."""

    def halt(self) -> None:
        """Zero the velocities."""

    def soften(self, hinges: Array, resilience: float) -> None:
        """Let at least the masked `hinges` crease as a material of this `resilience` does."""

    def iron(self) -> None:
        """Undo `soften`, and the creases that it allowed."""
