"""The cuts of trousers and shorts. The waist is at y = 0 and the legs point along +y."""

import numpy as np

from foldback_core.types import Array
from foldback_garments.cuts.pattern import Cut, Pattern, joined

_SHORTS_ASPECT = (1.0, 1.45)
"""The length over the width, below which a box holds shorts."""
_LONGEST_SHORTS = 0.68
_CROTCH = np.array([0.012, 0.018])
"""Where the inner seam lies just past the crotch, so that the legs part at once."""
_LEAST_GAP = 0.016
"""From the middle to a cuff."""
_LEAST_INSEAM = 0.035
_WAIST_DIP = (-0.01, 0.06)
"""How far the waistband curves toward the crotch, over its width."""
_UNEQUAL_LEGS = 0.02
"""How far a cuff's corner strays along the leg, over the length."""
_BAND_SAG = 0.75
"""Halfway out along the waistband, as a share of its dip."""
_WAIST_PER_LENGTH, _WAIST_PER_WIDTH = (0.17, 0.27), (0.68, 0.90)
_RISE_PER_LENGTH, _MOST_RISE_PER_WAIST, _CUFF_PER_WAIST = (0.28, 0.42), 2.3, (0.62, 0.92)
_HIP_FLARE, _SHORTS_HIP_FLARE = (0.3, 0.65), (0.45, 0.75)
"""The hip's share of the way from the waist out to the cuff."""
_SHORTS_WAIST_PER_WIDTH, _SHORTS_INSEAM, _GAP_PER_INSEAM = (0.62, 0.80), (0.10, 0.46), (0.12, 0.48)
_CUFF_SLOPE, _SHORT_INSEAM, _SLOPE_PER_SHORTNESS = (-0.1, 0.2), 0.3, (0.5, 2.2)


def pants(width: float, length: float, cut: Cut) -> Pattern:
    """Shorts in a box that is about square, and trousers in a long one."""
    # Both are drawn, so that the size does not change how many numbers are.
    shorts, trousers = _shorts(width / 2, length, cut), _trousers(width / 2, length, cut)
    longest = min(width * cut.rng.uniform(*_SHORTS_ASPECT), _LONGEST_SHORTS)
    waist, hip, outer, inner, crotch = shorts if length < longest else trousers
    dip = 2 * waist[0] * cut.between(*_WAIST_DIP)
    band = np.array([[0, dip], [waist[0] / 2, _BAND_SAG * dip], waist])
    halves = []
    for strays in cut.rng.uniform(-_UNEQUAL_LEGS, 0, (2, 2)) * length:
        cuff = np.array([outer, inner]) + np.outer(strays, [0, 1])
        corners = np.vstack([band, hip, cuff, crotch + _CROTCH, crotch])
        marks = {"waist": waist, "cuff_outer": cuff[0], "cuff_inner": cuff[1]}
        halves.append(Pattern(corners, marks))
    whole = joined(*halves)
    return Pattern(whole.corners, whole.landmarks | {"crotch": crotch})


def _trousers(half: float, length: float, cut: Cut) -> Array:
    """The waist's corner, the hip, the cuff's outer and inner corners, and the crotch."""
    # The waist follows the length, so a wide box holds slim legs that are spread apart.
    waist = min(length * cut.between(*_WAIST_PER_LENGTH), half * cut.between(*_WAIST_PER_WIDTH))
    rise = min(length * cut.between(*_RISE_PER_LENGTH), _MOST_RISE_PER_WAIST * waist)
    hip = waist + (half - waist) * cut.between(*_HIP_FLARE)
    cuff = min(waist * cut.between(*_CUFF_PER_WAIST), half - 2 * _LEAST_GAP)
    outer = length - cuff * (half - hip) / (length - rise)
    return np.array([[waist, 0], [hip, rise], [half, outer], [half - cuff, length], [0, rise]])


def _shorts(half: float, length: float, cut: Cut) -> Array:
    """The same points as `_trousers`."""
    waist = min(half * cut.between(*_SHORTS_WAIST_PER_WIDTH), 0.5 * length)
    inseam = cut.between(*_SHORTS_INSEAM)
    rise = length - max(inseam * length, _LEAST_INSEAM + _UNEQUAL_LEGS * length)
    gap = max(_LEAST_GAP, (length - rise) * cut.between(*_GAP_PER_INSEAM))
    # The shorter the legs, the more their cuffs slope up toward the hips.
    slope = cut.between(*_CUFF_SLOPE) + max(0, _SHORT_INSEAM - inseam) * cut.between(
        *_SLOPE_PER_SHORTNESS
    )
    outer = length - slope * (half - gap)
    hip = waist + (half - waist) * cut.between(*_SHORTS_HIP_FLARE)
    return np.array([[waist, 0], [hip, outer / 2], [half, outer], [gap, length], [0, rise]])
