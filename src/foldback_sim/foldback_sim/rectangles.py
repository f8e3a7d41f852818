"""The outline and folding strategies of rectangular cloth."""

import numpy as np

from foldback_core.types import ARM_NAMES, LEFT, RIGHT, Array
from foldback_sim.cell.garment import Garment, rotation_2d
from foldback_sim.cell.wrinkles import Wrinkle
from foldback_sim.outlines import Cut, finished
from foldback_sim.strategy import GRIP_SPACING, INSET, Fold, Strategy

_FLAP_GAP = 0.022


def rectangle(width: float, length: float, cut: Cut) -> tuple[Array, Array]:
    """The outline, and as landmarks its corners and the middles of its edges."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [width / 2, length / 2]
    corners[:, 0] *= 1 + cut.between(-0.01, 0.01) * np.sign(corners[:, 1])
    landmarks = np.concatenate([corners, (corners + np.roll(corners, 1, axis=0)) / 2])
    return finished(corners, landmarks, (width, length), cut.rng)


class _Laid:
    """The rectangle as the robot sees it: `depth` is its half-size ahead, `breadth` sideways."""

    def __init__(self, garment: Garment, quarter_turns: int) -> None:
        self.turn = (garment.yaw - quarter_turns * np.pi / 2 + np.pi) % (2 * np.pi) - np.pi
        self.depth, self.breadth = np.roll(
            np.abs(garment.landmarks[:4]).mean(axis=0), quarter_turns
        )
        self._axes, self._centre = rotation_2d(self.turn).T, garment.centre

    def _fold(self, crease: list[float], side: list[float], grips: dict[int, Array]) -> Fold:
        placed = {arm: spots @ self._axes + self._centre for arm, spots in grips.items()}
        return Fold(crease @ self._axes + self._centre, side @ self._axes, placed)

    def two_handed(self, sign: int, crease: float) -> Fold:
        """Both hands bring the far (+1) or near (-1) edge over a crease."""
        from_corner = self.breadth - INSET - GRIP_SPACING * np.arange(2)
        spots = np.array([[sign * (self.depth - INSET), y] for y in from_corner])
        return self._fold([crease, 0], [sign, 0], {LEFT: spots, RIGHT: spots * [1, -1]})

    def one_handed(self, arm: int, near: float, far: float) -> Fold:
        """One hand brings its own end of the strip from `near` to `far` over to the other end."""
        sign = 1 if arm == LEFT else -1
        # Toward the robot lie the strip's free edges, whose corners need the hand most.
        from_middle = (near + far) / 2 - GRIP_SPACING * np.array([0, 0.9])
        spots = np.array([[x, sign * (self.breadth - INSET)] for x in from_middle])
        return self._fold([0, 0], [0, sign], {arm: spots})

    def strategy(self, arm: int, in_thirds: bool) -> Strategy:
        # The last fold is easiest for the arm whose end is nearer the robot.
        preferred = abs(self.turn) <= np.pi / 4 and self.turn * (1 if arm == LEFT else -1) > -0.1
        if not in_thirds:
            halves = self.two_handed(1, 0), self.one_handed(arm, -self.depth, 0)
            return Strategy(f"halves-{ARM_NAMES[arm]}", halves, preferred)
        # Each flap stops short of the opposite crease, or it would jam there and drag the stack.
        middle = 2 * (self.depth + _FLAP_GAP) / 3
        thirds = self.two_handed(1, middle / 2), self.two_handed(-1, -middle / 2)
        last = self.one_handed(arm, -middle / 2, middle / 2)
        return Strategy(f"thirds-{ARM_NAMES[arm]}", (*thirds, last), preferred)


def _views(garment: Garment) -> list[_Laid]:
    views = [_Laid(garment, quarter_turns) for quarter_turns in range(4)]
    return [view for view in views if abs(view.turn) <= np.radians(50)]


def towel_strategies(garment: Garment) -> list[Strategy]:
    """Two stages for a towel laid across the table, three for one that points at the robot."""
    return [v.strategy(arm, v.depth > v.breadth) for v in _views(garment) for arm in (LEFT, RIGHT)]


def napkin_strategies(garment: Garment) -> list[Strategy]:
    """In half, and in half again."""
    return [view.strategy(arm, False) for view in _views(garment) for arm in (LEFT, RIGHT)]


def flattening(garment: Garment, wrinkle: Wrinkle) -> Fold:
    """The nearer hand takes the corner that is out of place, and lays it where it belongs."""
    inward = -np.sign(wrinkle.corner)
    spots = wrinkle.corner + inward * np.array([[0.02, 0.02], [0.065, INSET], [INSET, 0.065]])
    arm = LEFT if garment.on_table(wrinkle.corner)[1] > garment.centre[1] else RIGHT
    return Fold(wrinkle.crease, wrinkle.outward, {arm: spots}, flattens=True).on_table(garment)
