"""The interface beneath the executor: the in-process simulator or the Baxter driver."""

from typing import Protocol

from foldback_core.types import Array, Joints

TICK_SECONDS = 0.01
"""Commands are streamed at 100 Hz, as the SDK does."""


class Arms(Protocol):
    def now(self) -> float:
        """The time, on the clock that `tick` follows."""

    def tick(self) -> None:
        """Wait until the next command is due."""

    def require_ready(self) -> None:
        """Raise, with the cause's own code, if the arms must not move."""

    def joints(self) -> Joints:
        """The latest measured angles."""

    def closed(self) -> Array:
        """(2,) whether each gripper was last commanded closed."""

    def command(self, joints: Joints) -> None:
        """Send one position target for both arms."""

    def grip(self, arm: int, closed: bool) -> None:
        """Start closing or opening a gripper."""

    def fingers_done(self, arm: int) -> bool:
        """Whether the last `grip` has finished. It says nothing of what the fingers hold."""
