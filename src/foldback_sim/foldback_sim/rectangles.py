"""The outline and folding strategies of rectangular cloth."""

import numpy as np

from foldback_core.types import ARM_NAMES, LEFT, RIGHT, Array
from foldback_sim.garment import Garment, rotation_2d
from foldback_sim.strategy import Fold, Strategy

_INSET = 0.015
"""How far inside the edge the fingers close."""
_HANDS_APART = 0.13
_SPREAD = 0.10
"""The length of edge over which picks vary."""


def rectangle(width: float, length: float, _rng: np.random.Generator) -> tuple[Array, Array]:
    """The outline, and as landmarks its corners and the middles of its edges."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [width / 2, length / 2]
    return corners, np.concatenate([corners, (corners + np.roll(corners, 1, axis=0)) / 2])


class _Laid:
    """The rectangle as the robot sees it: `depth` away from it and `breadth` to its left, halved."""

    def __init__(self, garment: Garment, quarter_turns: int) -> None:
        self.turn = (garment.yaw - quarter_turns * np.pi / 2 + np.pi) % (2 * np.pi) - np.pi
        self.depth, self.breadth = np.roll(garment.outline.max(axis=0), quarter_turns)
        self._axes, self._centre = rotation_2d(self.turn).T, garment.centre

    def _fold(self, crease: list[float], side: list[float], grips: dict[int, Array]) -> Fold:
        placed = {arm: ends @ self._axes + self._centre for arm, ends in grips.items()}
        return Fold(crease @ self._axes + self._centre, side @ self._axes, placed)

    def two_handed(self, sign: int, crease: float) -> Fold:
        """Both hands bring the far (+1) or near (-1) edge over a crease."""
        outer = self.breadth - _INSET
        inner = max(outer - 0.8 * _SPREAD, _HANDS_APART / 2)
        ends = np.array([[sign * (self.depth - _INSET), y] for y in (outer, inner)])
        return self._fold([crease, 0], [sign, 0], {LEFT: ends, RIGHT: ends * [1, -1]})

    def one_handed(self, arm: int, near: float, far: float) -> Fold:
        """One hand brings its own end of the strip from `near` to `far` over to the other end."""
        sign = 1 if arm == LEFT else -1
        half = min(_SPREAD, far - near - 3 * _INSET) / 2
        ends = [[(near + far) / 2 + x, sign * (self.breadth - _INSET)] for x in (-half, half)]
        return self._fold([0, 0], [0, sign], {arm: np.array(ends)})

    def strategy(self, arm: int) -> Strategy:
        # The last fold is easiest for the arm whose end is nearer the robot.
        preferred = abs(self.turn) <= np.pi / 4 and self.turn * (1 if arm == LEFT else -1) > -0.1
        if self.breadth >= self.depth:
            halves = self.two_handed(1, 0), self.one_handed(arm, -self.depth, 0)
            return Strategy(f"halves-{ARM_NAMES[arm]}", halves, preferred)
        third = self.depth / 3
        thirds = self.two_handed(1, third), self.two_handed(-1, -third)
        last = self.one_handed(arm, -third, third)
        return Strategy(f"thirds-{ARM_NAMES[arm]}", (*thirds, last), preferred)


def towel_strategies(garment: Garment) -> list[Strategy]:
    """Two stages for a towel laid across the table, three for one that points at the robot."""
    views = [_Laid(garment, quarter_turns) for quarter_turns in range(4)]
    valid = [view for view in views if abs(view.turn) <= np.radians(50)]
    return [view.strategy(arm) for view in valid for arm in (LEFT, RIGHT)]
