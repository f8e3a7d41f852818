"""The cuts of T-shirts and shirts. The hem is at y = 0 and the neck toward +y."""

from dataclasses import dataclass, replace

import numpy as np

from foldback_core.types import Array
from foldback_garments.cuts.pattern import Cut, Pattern, Range, joined

_WIDEST_BODY = 0.8
"""The most of the width over the sleeves that the body takes."""
_ARMHOLE = (0.27, 0.37)
"""From shoulder to armpit, over the length."""
_SHOULDER = (0.84, 1.02)
"""The width at the shoulders, over that at the armpits."""
_SHOULDER_SLOPE = (0.10, 0.42)
_HEM = (0.95, 1.12)
"""The width at the hem, over that at the armpits."""
_WAIST = (0.93, 1.01)
"""The width halfway up, over that of a body with straight sides."""
_NECK = (0.28, 0.52)
"""The neck's width, over that at the armpits."""
_NECKLINE = np.radians([0, 30, 60, 90])
_UNEQUAL_DROOP = np.radians(8)
_UNEQUAL_REACH = (0.9, 1.0)
_LEAST_UNDERARM = 0.018
_CLEARANCE = np.array([0.024, 0.05])
"""How far a hanging sleeve keeps from the body: below the armpit, and at the cuff."""
_NARROWING, _MOST_FLARE_UNDER_SLEEVES = 0.4, 1.04
"""The power of a box's aspect by which the body's share of its width grows; a hem's flare."""
_HEM_CURVE = np.array([[0.35, 0], [0.7, 0.3], [1, 1]])
"""From the middle of the hem to its corner, as shares of that corner's x and y."""
_HOOD = np.array([[1.2, 0.35], [1.1, 0.7], [0.6, 0.93], [0, 1]])
"""From the neck to a hood's tip, as shares of the neck's half width and of the hood's rise."""


@dataclass(frozen=True)
class ShortSleeves:
    """Pairs are the ranges of their proportions."""

    droop: Range
    """The upper edge's angle below the horizontal, in degrees."""
    cuff: Range
    """The cuff's width, over the sleeve's at the armpit."""
    slant: Range = (-0.08, 0.15)
    """How far the cuff's lower corner is ahead of its upper one, over the sleeve's width."""
    most_drop: float = 0.3
    """How far the cuff may lie below the shoulder, over the garment's length."""
    least_reach: float = 0.0
    full_taper: float = 0.08
    """A shorter underarm seam than this narrows the sleeve less."""

    def draw(self, length: float, cut: Cut) -> tuple[float, ...]:
        """What both sleeves share."""
        droop = np.radians(cut.between(*self.droop))
        return droop, cut.between(*self.cuff), cut.between(*self.slant), self.most_drop * length

    def laid(
        self, drawn: tuple[float, ...], armpit: Array, shoulder: Array, reach: float, turn: float
    ) -> Pattern:
        """The corners between armpit and shoulder, of a sleeve that ends `reach` beyond that."""
        droop, cuff, slant, most_drop = drawn
        along, across = _axes(min(droop, np.arctan2(most_drop, reach)) + turn)
        high = shoulder + along * reach / along[0]
        breadth = (high - armpit) @ across
        seam = max((high - armpit) @ along + slant * breadth, _LEAST_UNDERARM)
        taper = (1 - cuff) * min(1, seam / self.full_taper)
        low = armpit + along * seam + across * breadth * taper
        return Pattern(np.array([low, high]), {"cuff_low": low, "cuff_high": high})


@dataclass(frozen=True)
class LongSleeves:
    """They droop as far as they must to end within the garment's width."""

    length: Range = (0.55, 0.85)
    """From shoulder to cuff, over the garment's length."""
    least_droop: Range = (10, 25)
    cuff: Range = (0.40, 0.70)
    """The cuff's width, over the armhole's."""
    upper_arm: float = 0.62
    """The least width at the armpit, over the armhole's."""
    least_reach: float = 0.15
    """The room beside the body that a hanging sleeve needs."""

    def draw(self, length: float, cut: Cut) -> tuple[float, ...]:
        """What both sleeves share."""
        droop = np.radians(cut.between(*self.least_droop))
        return length * cut.between(*self.length), droop, cut.between(*self.cuff)

    def laid(
        self, drawn: tuple[float, ...], armpit: Array, shoulder: Array, reach: float, turn: float
    ) -> Pattern:
        """The corners between armpit and shoulder, of a sleeve that ends `reach` beyond that."""
        length, least_droop, cuff = drawn
        along, across = _axes(max(least_droop + turn / 2, np.arccos(min(1, reach / length))))
        high, armhole = shoulder + along * reach / along[0], shoulder[1] - armpit[1]
        room = high[0] - armpit[0] - _CLEARANCE
        low = high - across * min(cuff * armhole, room[1] / max(across[0], 0.1))
        inner = armpit + _CLEARANCE[0] * np.array([1, along[1]])
        breadth = max((shoulder - inner) @ across, min(self.upper_arm * armhole, room[0]))
        ahead = max(0, shoulder @ along + armhole / 4 - inner @ along)
        outer = inner + across * breadth + along * ahead
        return Pattern(np.array([inner, low, high, outer]), {"cuff_low": low, "cuff_high": high})


def _axes(droop: float) -> Array:
    """Unit vectors along a sleeve, and across it toward its upper edge."""
    return np.array([[np.cos(droop), -np.sin(droop)], [np.sin(droop), np.cos(droop)]])


@dataclass(frozen=True)
class Top:
    """A style of top. Pairs are the ranges of its proportions."""

    body: Range
    """The body's share of the width over the sleeves, in a box of the usual aspect."""
    usual_aspect: float
    """Length over width. The body takes more of a box that is longer than this."""
    sleeves: ShortSleeves | LongSleeves
    neck: Range = (-0.04, 0.006)
    """How far a collar stands out, or if negative a round neck is cut in."""
    tail: Range = (-0.008, 0.014)
    """How far the hem curves up at the sides."""
    hood: Range | None = None
    """A hood's share of the length."""

    def __call__(self, width: float, length: float, cut: Cut) -> Pattern:
        hood = length * cut.between(*self.hood) if self.hood else 0.0
        length -= hood
        share = cut.between(*self.body) * (length / width / self.usual_aspect) ** _NARROWING
        half = min(width / 2 * min(share, _WIDEST_BODY), width / 2 - self.sleeves.least_reach)
        neckline = self._neckline(half, length, cut)
        span = half * cut.between(*_SHOULDER) - neckline[0, 0]
        shoulder = neckline[0] + span * np.array([1, -cut.between(*_SHOULDER_SLOPE)])
        armpit = np.array([half, shoulder[1] - length * cut.between(*_ARMHOLE)])
        side = self._side(armpit, cut)
        body = {"hem": side[2], "armpit": armpit, "shoulder": shoulder, "neck": neckline[0]}
        if hood:
            neckline = np.vstack([neckline[0], neckline[0, 0] * _HOOD * (1, 0)])
            neckline[1:, 1] = neckline[0, 1] + hood * _HOOD[:, 1]
        drawn, halves = self.sleeves.draw(length, cut), []
        for _ in range(2):
            # No two sleeves are laid alike.
            reach = (width / 2 - shoulder[0]) * cut.rng.uniform(*_UNEQUAL_REACH)
            turn = cut.rng.uniform(-_UNEQUAL_DROOP, _UNEQUAL_DROOP)
            sleeve = self.sleeves.laid(drawn, armpit, shoulder, reach, turn)
            corners = np.vstack([side, sleeve.corners, shoulder, neckline])
            halves.append(Pattern(corners, body | sleeve.landmarks))
        return joined(*halves)

    def _neckline(self, half: float, length: float, cut: Cut) -> Array:
        """From the side of the neck to its middle."""
        radius, rise = half * cut.between(*_NECK), cut.between(*self.neck)
        heights = length - max(rise, 0) + rise * np.sin(_NECKLINE)
        return np.column_stack([radius * np.cos(_NECKLINE).round(9), heights])

    def _side(self, armpit: Array, cut: Cut) -> Array:
        """Two points of the hemline, the hem's corner, the waist and the armpit."""
        flare, tail = cut.between(*_HEM), cut.between(*self.tail)
        # A flared hem would meet a sleeve that hangs beside it.
        hem = armpit[0] * (
            min(flare, _MOST_FLARE_UNDER_SLEEVES) if self.sleeves.least_reach else flare
        )
        waist = (armpit + np.array([hem, tail])) / 2 * [cut.between(*_WAIST), 1]
        return np.vstack([_HEM_CURVE * [hem, tail], waist, armpit])


TSHIRT = Top((0.55, 0.75), 0.93, ShortSleeves(droop=(8, 45), cuff=(0.72, 0.98)))
SHIRT = replace(
    TSHIRT,
    sleeves=ShortSleeves(droop=(18, 45), cuff=(0.82, 1.05)),
    neck=(0.025, 0.045),
    tail=(0.025, 0.055),
)
LONG_TSHIRT = Top((0.39, 0.50), 0.58, LongSleeves())
HOODIE = replace(LONG_TSHIRT, hood=(0.22, 0.30))
