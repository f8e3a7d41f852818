"""Pants as people lay them down: the legs touch, splay or bend, and those of shorts may be stubs.

Lengths are shares of the width at the hips, and angles are in degrees from the garment's axis. The
waist is at y = 0 and the legs point along +y. A crotch that the legs hide is given where it lies.
"""

from dataclasses import dataclass

import numpy as np
import shapely

from foldback_garments.cuts.pattern import Range
from foldback_garments.recognition.training.casual.panels import Half, Panels, heading, sewn

_HALF_HIPS = 0.5
_WAIST_DIP = (-0.03, 0.06)
_HIP_LEVEL = (0.55, 0.9)
"""As a share of the way from the waist to the crotch."""
_UNEQUAL_ANGLE = 2.5
"""The standard deviation between the two legs, as is the next."""
_UNEQUAL_LENGTH = 0.02
_CLOSED_BIAS = 1.7
"""The power that draws the legs' angle toward its least."""
_LEAST_SIDE_SEAM = 0.3
_MOST_CROSSING = 0.01
"""How far a cuff may lie over the middle."""
_SHARES = (0.4, 0.35, 0.25)
"""Of trousers, shorts and short shorts."""


@dataclass(frozen=True)
class _Style:
    """Pairs are the ranges of its proportions."""

    waist: Range
    rise: Range
    inseam: Range
    cuff: Range
    """The width of one leg."""
    angle: Range
    """Of the inseam."""
    knee: Range
    """The lower leg's turn outward."""
    cuff_slope: Range
    """How far the cuff turns up toward the hip, beyond a right angle to the inseam."""


_STYLES = (
    _Style((0.70, 0.95), (0.48, 0.85), (0.9, 2.1), (0.20, 0.48), (0, 16), (-9, 4), (-8, 6)),
    _Style((0.62, 0.92), (0.50, 0.85), (0.15, 0.8), (0.38, 0.58), (-2, 26), (0, 0), (-8, 14)),
    _Style((0.66, 0.92), (0.48, 0.85), (0.02, 0.15), (0.48, 0.62), (-2, 35), (0, 0), (-4, 24)),
)


def casual_pants(rng: np.random.Generator) -> Panels:
    """Its hips are 1 wide."""
    style = _STYLES[rng.choice(len(_STYLES), p=_SHARES)]
    waist = np.array([_HALF_HIPS * rng.uniform(*style.waist), 0])
    crotch, band = np.array([0, rng.uniform(*style.rise)]), [0, rng.uniform(*_WAIST_DIP)]
    inseam, cuff = rng.uniform(*style.inseam), rng.uniform(*style.cuff)
    usual = np.interp(rng.random() ** _CLOSED_BIAS, (0, 1), style.angle)
    knee, slope = rng.uniform(*style.knee), rng.uniform(*style.cuff_slope)
    level, halves = rng.uniform(*_HIP_LEVEL), []
    for _ in range(2):
        angle = usual + rng.normal(0, _UNEQUAL_ANGLE)
        down, on = (heading(turn)[0] * [1, -1] for turn in (angle, angle + knee))
        length = inseam * (1 + rng.normal(0, _UNEQUAL_LENGTH)) / 2
        bend = crotch + down * length
        inner = np.maximum(bend + on * length, [-_MOST_CROSSING, 0])
        outer = inner + heading(angle + knee + slope)[1] * [cuff, -cuff]
        outer[1] = max(outer[1], _LEAST_SIDE_SEAM)
        hip = np.array([_HALF_HIPS, level * min(crotch[1], outer[1])])
        thigh = (hip + outer) / 2 + bend - (crotch + inner) / 2
        panel = shapely.Polygon([band, waist, hip, thigh, outer, inner, bend, crotch])
        halves.append(Half([panel], {"waist": waist, "cuff_outer": outer, "cuff_inner": inner}))
    whole = sewn(*halves)
    return Panels(whole.points, whole.landmarks | {"crotch": crotch})
