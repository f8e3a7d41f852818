"""A move that could come next, with what it is expected to leave."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from foldback_policy.preparation.motions import Carry


@dataclass(frozen=True, eq=False)
class ScoredMove:
    error: float
    """The `disorder` that is expected after it, m."""
    carries: Callable[[], Iterable[Carry]]
    """The ways to make it, the best first. The arms may reach only some."""
