"""The outline and folding strategies of rectangular cloth."""

import numpy as np

from foldback_core.types import ARM_NAMES, LEFT, RIGHT, Array
from foldback_sim.garment import Garment, rotation_2d
from foldback_sim.strategy import GRIP_SPACING, Fold, Strategy

_INSET = 0.015
"""How far inside the edge the fingers close."""
_FLAP_GAP = 0.022


def rectangle(width: float, length: float, _rng: np.random.Generator) -> tuple[Array, Array]:
    """The outline, and as landmarks its corners and the middles of its edges."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [width / 2, length / 2]
    return corners, np.concatenate([corners, (corners + np.roll(corners, 1, axis=0)) / 2])


class _Laid:
    """The rectangle as the robot sees it: `depth` is its half-size ahead, `breadth` sideways."""

    def __init__(self, garment: Garment, quarter_turns: int) -> None:
        self.turn = (garment.yaw - quarter_turns * np.pi / 2 + np.pi) % (2 * np.pi) - np.pi
        self.depth, self.breadth = np.roll(garment.outline.max(axis=0), quarter_turns)
        self._axes, self._centre = rotation_2d(self.turn).T, garment.centre

    def _fold(self, crease: list[float], side: list[float], grips: dict[int, Array]) -> Fold:
        placed = {arm: spots @ self._axes + self._centre for arm, spots in grips.items()}
        return Fold(crease @ self._axes + self._centre, side @ self._axes, placed)

    def two_handed(self, sign: int, crease: float) -> Fold:
        """Both hands bring the far (+1) or near (-1) edge over a crease."""
        from_corner = self.breadth - _INSET - GRIP_SPACING * np.arange(3)
        spots = np.array([[sign * (self.depth - _INSET), y] for y in from_corner])
        return self._fold([crease, 0], [sign, 0], {LEFT: spots, RIGHT: spots * [1, -1]})

    def one_handed(self, arm: int, near: float, far: float) -> Fold:
        """One hand brings its own end of the strip from `near` to `far` over to the other end."""
        sign = 1 if arm == LEFT else -1
        from_middle = (near + far) / 2 + GRIP_SPACING * np.array([0, 1, -1])
        spots = np.array([[x, sign * (self.breadth - _INSET)] for x in from_middle])
        return self._fold([0, 0], [0, sign], {arm: spots})

    def strategy(self, arm: int) -> Strategy:
        # The last fold is easiest for the arm whose end is nearer the robot.
        preferred = abs(self.turn) <= np.pi / 4 and self.turn * (1 if arm == LEFT else -1) > -0.1
        if self.breadth >= self.depth:
            halves = self.two_handed(1, 0), self.one_handed(arm, -self.depth, 0)
            return Strategy(f"halves-{ARM_NAMES[arm]}", halves, preferred)
        # Each flap stops short of the opposite crease, or it would jam there and drag the stack.
        middle = 2 * (self.depth + _FLAP_GAP) / 3
        thirds = self.two_handed(1, middle / 2), self.two_handed(-1, -middle / 2)
        last = self.one_handed(arm, -middle / 2, middle / 2)
        return Strategy(f"thirds-{ARM_NAMES[arm]}", (*thirds, last), preferred)


def towel_strategies(garment: Garment) -> list[Strategy]:
    """Two stages for a towel laid across the table, three for one that points at the robot."""
    views = [_Laid(garment, quarter_turns) for quarter_turns in range(4)]
    valid = [view for view in views if abs(view.turn) <= np.radians(50)]
    return [view.strategy(arm) for view in valid for arm in (LEFT, RIGHT)]
