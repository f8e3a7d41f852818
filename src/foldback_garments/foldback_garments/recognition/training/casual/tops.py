"""Tops as people lay them down: sleeves bend, hang against the body, or lie partly on it.

Lengths are shares of the body's length, and angles are in degrees from straight down. The hem is at
y = 0 and the neck toward +y. A landmark that a sleeve covers is given where it lies underneath.
"""

from dataclasses import dataclass

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.cuts.pattern import Range
from foldback_garments.recognition.training.casual.panels import Half, Panels, heading, sewn

_HALF_CHEST = (0.23, 0.46)
_ARMHOLE = (0.24, 0.38)
_SHOULDER_PER_CHEST = (0.80, 1.05)
_SHOULDER_SLOPE = (0.12, 0.55)
_HEM_PER_CHEST = (0.85, 1.22)
_WAIST_PER_CHEST = (0.86, 1.03)
_NECK_PER_CHEST = (0.28, 0.66)
_NECK_RISES = {"tshirt": (-0.07, 0.02), "shirt": (0.02, 0.08), "long-tshirt": (-0.06, 0.09)}
"""How far a collar stands out, or if negative a round neck is cut in."""
_TAILS = {"tshirt": (-0.015, 0.04), "shirt": (0.0, 0.11), "long-tshirt": (-0.015, 0.12)}
"""How far the hem curves up at the sides."""
_HOOD_SHARE = 0.15
_HOOD_RISE = (0.10, 0.42)
_NECKLINE_TURNS = np.radians([0, 25, 50, 75, 90])
_HEM_CURVE = np.array([[0, 0], [0.35, 0], [0.7, 0.3], [1, 1]])
"""From the middle of the hem to its corner, as shares of that corner's x and y."""
_UNEQUAL_ANGLE = 5.0
"""The standard deviation between the two sleeves, as is the next."""
_UNEQUAL_LENGTH = 0.03
_LEAST_REACH = 0.025
"""How far a cuff shows beside the body, at the least."""


@dataclass(frozen=True)
class _Sleeves:
    """Pairs are the ranges of their proportions."""

    seam: Range
    """From armpit to cuff."""
    width: Range
    cuff_per_width: Range
    angle: Range
    hanging_bias: float
    """The power that draws the angle toward its least."""
    elbow: Range
    """The forearm's turn away from the body."""
    overlap: Range
    """The share of its width that a hanging sleeve lies on the body. None, if this is negative."""


_SHORT = _Sleeves((0.02, 0.26), (0.16, 0.30), (0.75, 1.0), (5, 70), 1.0, (0, 0), (-0.6, 0.4))
_LONG = _Sleeves((0.32, 0.80), (0.13, 0.24), (0.45, 0.85), (-4, 50), 2.2, (-22, 12), (-0.4, 0.7))


def casual_top(category: str, rng: np.random.Generator) -> Panels:
    """Its body is 1 long."""
    half = rng.uniform(*_HALF_CHEST)
    neck = np.array([half * rng.uniform(*_NECK_PER_CHEST), 1.0])
    span = half * rng.uniform(*_SHOULDER_PER_CHEST) - neck[0]
    shoulder = neck + span * np.array([1, -rng.uniform(*_SHOULDER_SLOPE)])
    armpit = np.array([half, shoulder[1] - rng.uniform(*_ARMHOLE)])
    hem = np.array([half * rng.uniform(*_HEM_PER_CHEST), rng.uniform(*_TAILS[category])])
    waist = (armpit + hem) / 2 * [rng.uniform(*_WAIST_PER_CHEST), 1]
    long = category == "long-tshirt"
    hooded = long and rng.random() < _HOOD_SHARE
    rise = rng.uniform(*(_HOOD_RISE if hooded else _NECK_RISES[category]))
    neckline = np.column_stack(
        [neck[0] * np.cos(_NECKLINE_TURNS).round(9), 1 + rise * np.sin(_NECKLINE_TURNS)]
    )
    body = shapely.Polygon([*(_HEM_CURVE * hem), waist, armpit, shoulder, *neckline])
    marks = {"hem": hem, "armpit": armpit, "shoulder": shoulder, "neck": neck}
    sleeves = _sleeves(_LONG if long else _SHORT, marks, rng)
    return sewn(*(Half([body, *each.panels], marks | each.landmarks) for each in sleeves))


def _sleeves(style: _Sleeves, body: dict[str, Array], rng: np.random.Generator) -> list[Half]:
    """Both drawn toward +x. They are one garment's, and are laid nearly alike."""
    seam, width = rng.uniform(*style.seam), rng.uniform(*style.width)
    cuff, elbow = width * rng.uniform(*style.cuff_per_width), rng.uniform(*style.elbow)
    usual = np.interp(rng.random() ** style.hanging_bias, (0, 1), style.angle)
    overlap, armpit, halves = max(rng.uniform(*style.overlap), 0), body["armpit"], []
    for _ in range(2):
        angle = usual + rng.normal(0, _UNEQUAL_ANGLE)
        (down, out), (on, across) = heading(angle), heading(angle + elbow * rng.uniform(0.5, 1))
        length = seam * (1 + rng.normal(0, _UNEQUAL_LENGTH)) / 2
        start = armpit - out * width * overlap * out[0] ** 4
        inner = start + down * length
        low = inner + on * length
        outer, high = inner + out * (width + cuff) / 2, low + across * cuff
        side = np.interp(high[1], *np.array([body["hem"], armpit]).T[::-1])
        shift = np.array([max(side + _LEAST_REACH - high[0], 0), 0])
        low, high = low + shift, high + shift
        upper = [body["shoulder"], armpit, inner, outer, start + out * width * out[0] ** 0.25]
        panels = [
            shapely.MultiPoint(each).convex_hull for each in (upper, [inner, outer, low, high])
        ]
        halves.append(Half(panels, {"cuff_low": low, "cuff_high": high}))
    return halves
