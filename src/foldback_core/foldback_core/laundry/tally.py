"""What became of each garment of a pile, and how the whole job ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from foldback_core.errors import ErrorCode
from foldback_core.events import Outcome


@dataclass(frozen=True)
class Handled:
    """One garment, once it lies on the stack or among the rejects."""

    number: int
    """From 1."""
    stacked: bool
    outcome: Outcome
    """Of its fold, or of a failure to stack it."""
    started: float
    ended: float
    """On the robot's clock, s."""


@dataclass(frozen=True)
class LaundryOutcome:
    """`NONE` says that the pile is gone, though some of it may be among the rejects."""

    code: ErrorCode
    message: str
    """The cause, and the counts."""
    garments: tuple[Handled, ...] = ()
    put_back: int = 0
    """How often a garment that had come along with another was returned to the pile."""

    @classmethod
    def of(cls, code: ErrorCode, cause: str, done: Sequence[Handled], put_back: int = 0) -> Self:
        stacked = sum(each.stacked for each in done)
        message = f"{cause} ({stacked} stacked, {len(done) - stacked} rejected)"
        return cls(code, message, tuple(done), put_back)

    @property
    def stacked(self) -> int:
        return sum(each.stacked for each in self.garments)

    @property
    def rejected(self) -> int:
        return len(self.garments) - self.stacked
