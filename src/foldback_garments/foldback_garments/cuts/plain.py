"""The cuts of garments with no sleeves or legs. The hem is at y = 0, and the top toward +y."""

import numpy as np

from foldback_core.types import Array
from foldback_garments.cuts.pattern import Cut, Pattern, joined

_CHEST_PER_HEM = (0.82, 1.0)
_ARMHOLE = (0.26, 0.40)  # of a sleeveless top's length
_SHOULDERS_PER_CHEST = (0.58, 0.80)
_STRAP = (0.035, 0.08)  # m wide
_NECK_DEPTH = (0.08, 0.24)  # of a sleeveless top's length
_WAIST_PER_CHEST = (0.90, 1.0)
_SKIRT_WAIST = (0.28, 0.44)  # m
_MOST_WAIST_PER_HEM = 0.92
_HIP_FULLNESS = (0.0, 0.25)  # of the way from a straight side out to the hem's width
_HEM_RISE = (0.0, 0.2)  # at the sides, over how much wider the hem is than the waist
_DRESS_CHEST = (0.32, 0.46)  # m
_DRESS_BODICE = (0.30, 0.45)  # of a dress's length
_BODICE_LENGTH = 0.6  # m, of the top whose armholes a dress has
_CURVE = np.radians([0, 30, 60, 90])


def _hem(half: float, rise: float) -> Array:
    across = np.array([0, 0.4, 0.75, 1])
    return np.column_stack([half * across, rise * across**2])


def _straps(chest: float, top: float, length: float, cut: Cut) -> Array:
    """From the armpit, over the shoulder, to the middle of the neck. `chest` is a half width."""
    armhole, shoulder = length * cut.between(*_ARMHOLE), chest * cut.between(*_SHOULDERS_PER_CHEST)
    neck = max(shoulder - cut.between(*_STRAP), shoulder / 3)
    depth = length * cut.between(*_NECK_DEPTH)
    arm = [chest, top] - np.column_stack([np.sin(_CURVE), np.cos(_CURVE)]) * [
        chest - shoulder,
        armhole,
    ]
    neckline = np.column_stack([neck * np.cos(_CURVE).round(9), top - depth * np.sin(_CURVE)])
    return np.vstack([arm, neckline])


def _whole(*parts: Array) -> Pattern:
    half = Pattern(np.vstack(parts), {})
    return joined(half, half)


def sleeveless(width: float, length: float, cut: Cut) -> Pattern:
    chest = width / 2 * min(cut.between(*_CHEST_PER_HEM), 1)
    waist = np.array([chest * cut.between(*_WAIST_PER_CHEST), length / 3])
    return _whole(_hem(width / 2, 0.01), waist, _straps(chest, length, length, cut))


def skirt(width: float, length: float, cut: Cut) -> Pattern:
    waist = min(cut.between(*_SKIRT_WAIST), _MOST_WAIST_PER_HEM * width) / 2
    flare = width / 2 - waist
    rise = min(2 * flare * cut.between(*_HEM_RISE), length / 4)
    hip = np.array([waist + flare * (0.3 + 0.7 * cut.between(*_HIP_FULLNESS)), 0.7 * length])
    band = np.array([[waist, length], [0, length - rise / 4]])
    return _whole(_hem(width / 2, rise), hip, band)


def dress(width: float, length: float, cut: Cut) -> Pattern:
    chest = min(cut.between(*_DRESS_CHEST), _MOST_WAIST_PER_HEM * width) / 2
    straps = _straps(chest, length, min(_BODICE_LENGTH, 0.6 * length), cut)
    waist = np.array([chest * cut.between(*_WAIST_PER_CHEST), straps[0, 1]])
    waist[1] *= 1 - cut.between(*_DRESS_BODICE) / 2
    rise = min((width - 2 * chest) * cut.between(*_HEM_RISE), length / 5)
    return _whole(_hem(width / 2, rise), waist, straps)
