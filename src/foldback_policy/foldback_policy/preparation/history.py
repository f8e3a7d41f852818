"""The flattening moves that have been made."""

from collections.abc import Sequence

import numpy as np

from foldback_core.types import Array, Preparation
from foldback_policy.preparation.motions import ends_of

_HELD_RADIUS = 0.08


class History:
    """It leaves out those whose lift failed, which changed little."""

    def __init__(self, done: Sequence[Preparation]) -> None:
        self.steps = [step for step in done if step.kind == "flatten" and not step.failed]
        self.moves = tuple(step.move for step in self.steps)
        self.areas = np.array([step.area for step in self.steps])
        """What the garment covered before each."""
        ends = ends_of(self.steps[-1]) if self.steps else np.zeros((2, 0, 2))
        self.picks, self.places = (each[~np.isnan(each[:, 0])] for each in ends)
        """(hands, 2) of the last."""

    def ends_with(self, *moves: str) -> bool:
        return self.moves[-len(moves) :] == moves

    def were_held(self, points: Array) -> Array:
        """(N,) from 0 to 1: whether each is where a hand has just let go."""
        gaps = np.linalg.norm(points[:, None] - self.places, axis=2).min(axis=1, initial=np.inf)
        return np.exp(-((gaps / _HELD_RADIUS) ** 2))
