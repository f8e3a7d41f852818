"""Moving long pants by the waist or by both cuffs. Drawn by one leg, the other is left behind."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.outline import turned
from foldback_garments.recognition import Recognition
from foldback_policy.preparation.dragging import ADVANCES, FLAT_INSET, LEAST_GAIN, Cost, low_carry
from foldback_policy.preparation.grips import inside
from foldback_policy.preparation.motions import Carry

_LONG_LEGS = 0.7
_SWINGS, _SWINGING, _TAUT = np.radians(np.arange(-60, 61, 10)), 0.75, 0.14
"""So much of the length swings, and the hands draw away by at least so much for each radian."""
_INSETS, _STUB_COST = (0.02, 0.05, 0.08, 0.12, 0.16), 2.0
"""Of the hands from the end, for reach. What sticks out beyond them may kink."""
_IN_VIEW = 0.67
_SHARES = np.linspace(0, 1, 11)[1:]


def _pair_of(found: Recognition, name: str) -> Array:
    """(2, 2) the left and right landmarks, on the table."""
    return np.array([found.landmarks[f"{name}_{side}"][:2] for side in ("left", "right")])


def _ends(found: Recognition) -> Iterator[tuple[Array, Array, float]]:
    """(2, 2) places to hold, the way from the other end to theirs, and how far in they are."""
    waist = _pair_of(found, "waist")
    cuffs = (_pair_of(found, "cuff_inner") + _pair_of(found, "cuff_outer")) / 2
    legs = cuffs - (waist + waist.mean(axis=0)) / 2
    for inset in _INSETS:
        down = inset * legs / np.linalg.norm(legs, axis=1, keepdims=True)
        yield cuffs - down, legs.mean(axis=0), inset
        yield waist + down, -legs.mean(axis=0), inset


def tows(found: Recognition, shape: shapely.Polygon, cost: Cost) -> Iterator[Carry]:
    """Those that lower the cost, the best first. None for any other garment.

    One end swings about the place that stays still, and then draws away to straighten the legs.
    """
    if found.family != "pants" or found.outline.size[1] < _LONG_LEGS:
        return
    edge, options = shapely.get_coordinates(shape.convex_hull), []
    most = cost(edge, 0.0) - LEAST_GAIN
    for places, way, inset in _ends(found):
        picks, pivot = inside(shape, places, FLAT_INSET), places.mean(axis=0) - _SWINGING * way
        for swing, advance in product(_SWINGS, ADVANCES):
            shift = advance * way / np.linalg.norm(way)
            moved = turned(edge - pivot + shift, swing) + pivot
            possible = advance >= _TAUT * abs(swing) and abs(moved[:, 1]).max() < _IN_VIEW
            if possible and (after := cost(moved, swing)) < most:
                options.append((after + _STUB_COST * inset, picks, pivot, shift, swing))
    for _, picks, pivot, shift, swing in sorted(options, key=lambda option: option[0]):
        path = [turned(picks - pivot + s**2 * shift, swing * s * (2 - s)) + pivot for s in _SHARES]
        how = f"turning it by {abs(np.degrees(swing)):.0f} degrees and " if swing else ""
        yield low_carry(picks, np.array(path), f"{how}towing it {np.linalg.norm(shift):.2f} m")
