"""The outlines and folding strategy of T-shirts and shirts. Flat, the neck is toward +y."""

from dataclasses import dataclass

import numpy as np

from foldback_core.types import ARM_NAMES, ARMS, LEFT, RIGHT, Array
from foldback_sim.cell.garment import Garment, rotation_2d
from foldback_sim.outlines import Cut, finished, with_left
from foldback_sim.strategy import ASTRIDE, GRIP_SPACING, INSET, Fold, Strategy, along_edge

_X, _Y = np.eye(2)
_HEM, _ARMPIT, _CUFF_LOW, _CUFF_HIGH, _SHOULDER = range(5)
_SIDE_CREASES = (0.38, 0.28)
"""The last two folds' distances from the middle, as shares of the body's half-width."""


@dataclass(frozen=True)
class Top:
    """A style of top. Pairs are the ranges of its proportions."""

    body: tuple[float, float]
    """The body's share of the width over the sleeves."""
    droop: tuple[float, float]
    """The sleeves' angle below the shoulder line, degrees."""
    cuff: tuple[float, float]
    """The cuff's width over the armhole's."""
    neck: tuple[float, float]
    """How far a collar stands out, or if negative a round neck is cut in, m."""
    tail: tuple[float, float]
    """How far the hem curves up at the sides, m."""

    def __call__(self, width: float, length: float, cut: Cut) -> tuple[Array, Array]:
        """The outline. Landmarks: per side the hem, armpit, cuff's two corners and shoulder."""
        half, neck, tail = (
            width / 2 * cut.between(*self.body),
            *map(cut.between, *zip(self.neck, self.tail, strict=True)),
        )
        hem, top = half * cut.between(0.95, 1.05), length - max(neck, 0)
        shoulder = np.array([half, top - cut.between(0.015, 0.035)])
        armhole, droop = length * cut.between(0.30, 0.36), cut.between(*self.droop)
        cuff, reach = cut.between(*self.cuff), width / 2 - half
        turns = np.linspace(0, np.pi / 2, 4)
        neckline = np.column_stack(
            [cut.between(0.05, 0.065) * np.cos(turns).round(9), top + neck * np.sin(turns)]
        )
        hemline = np.array([[0.35 * hem, 0], [0.7 * hem, 0.3 * tail]])
        sides = []
        for _ in range(2):
            # No two sleeves are laid alike.
            angle = np.radians(droop + cut.rng.uniform(-5, 5))
            along, across = rotation_2d(-angle).T
            high = shoulder + along * reach * cut.rng.uniform(0.96, 1) / along[0]
            low = high - across * cuff * armhole * along[0]
            sides.append(np.array([[hem, tail], shoulder - armhole * _Y, low, high, shoulder]))
        corners = with_left(np.concatenate([hemline, sides[0], neckline]))
        corners[-7:-2] = sides[1][::-1] * [-1, 1]
        landmarks = np.concatenate([sides[0], sides[1] * [-1, 1]])
        return finished(corners, landmarks, (width, length), cut.rng)


TSHIRT = Top((0.54, 0.62), (15, 35), (0.80, 0.98), (-0.04, -0.02), (0.0, 0.006))
SHIRT = Top((0.56, 0.64), (22, 40), (0.90, 1.05), (0.025, 0.04), (0.025, 0.045))
LONG_TSHIRT = Top((0.39, 0.46), (10, 28), (0.55, 0.72), (-0.04, -0.02), (0.0, 0.006))


def _strategy(garment: Garment, first_sleeve: int, first_side: int) -> Strategy:
    outline, sides = garment.outline, {RIGHT: garment.landmarks[:5], LEFT: garment.landmarks[5:]}
    top = np.mean([side[_SHOULDER, 1] for side in sides.values()])
    waist = (top + outline[:, 1].min()) / 2
    middle = np.mean([side[_ARMPIT] for side in sides.values()], axis=0) * _X
    sleeves, hems, flaps = {}, {}, {}
    for arm, side in sides.items():
        outward = _X if arm == RIGHT else -_X
        # Cloth beyond the fingers does not turn over, so picks keep to the cuff's outer half.
        spots = along_edge(outline, side[_CUFF_HIGH], -_Y, (0, 0.9))
        sleeves[arm] = Fold(side[_ARMPIT], outward, {arm: spots})
        hems[arm] = along_edge(outline, side[_HEM], -outward, (0, 1))
        half = ((side[[_HEM, _ARMPIT]] - middle) @ outward).min()
        edge = middle + outward * (half - INSET) + _Y * (waist + top) / 2
        crease = middle + outward * half * _SIDE_CREASES[arm != first_side]
        flaps[arm] = Fold(crease, outward, {arm: edge + GRIP_SPACING * np.outer(ASTRIDE, _Y)})
    folds = (
        sleeves[first_sleeve],
        sleeves[1 - first_sleeve],
        Fold(waist * _Y, -_Y, hems),
        flaps[first_side],
        flaps[1 - first_side],
    )
    nearer = LEFT if np.cos(garment.yaw) > 0 else RIGHT
    return Strategy(
        f"{ARM_NAMES[first_sleeve]}-sleeve-{ARM_NAMES[first_side]}-side",
        tuple(fold.on_table(garment) for fold in folds),
        preferred=first_sleeve == first_side == nearer,
    )


def top_strategies(garment: Garment) -> list[Strategy]:
    """Each sleeve in, the hem up to the shoulders with both hands, then each side in."""
    return [_strategy(garment, sleeve, side) for sleeve in ARMS for side in ARMS]
