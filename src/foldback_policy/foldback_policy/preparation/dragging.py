"""Moving a garment over the table by a leading side. Cloth can be pulled, but not pushed."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.outline import turned
from foldback_policy.preparation.grips import Side, sides_of
from foldback_policy.preparation.motions import HANDS_APART, LIFT, LOW, PRESS, Carry, at_height

Cost = Callable[[Array, float], float]
"""Of a pose: the (K, 2) edge where it would lie, and how far it would have turned."""

FLAT_INSET = 0.016  # m
_SLIDES = (0.0, 0.045, 0.09, 0.135)
_LONG_SIDE, _OVERHANG, _TENSION = 0.55, 0.13, 0.01
"""Between hands at its corners, a long side lags and bows. So they leave this share of it outside
each, and draw apart."""
ADVANCES = (0.04, 0.08, 0.13, 0.19, 0.26, 0.34, 0.45, 0.6)
"""Of the hand that leads less."""
_VEERS, _TURNS = np.radians([0, -20, 20]), np.radians([0, -12, 12, -25, 25, -40, 40])
_SLIDE_COST, _VEER_COST, _SHORT_SIDE_COST = 0.3, 0.03, 0.1
_GAP_COST, _WIDEST_GAP = 0.6, 0.04
LEAST_GAIN = 0.02
_WAYPOINTS = 5
_RISE = 0.03
"""How far the hands go forward as they lift."""


def _moved(points: Array, side: Side, shift: Array, turn: float) -> Array:
    """Turned about the hand on the inside of the bend, and then shifted."""
    pivot = side.picks[int(turn < 0)]
    return turned(points - pivot, -turn) + pivot + shift


def low_carry(picks: Array, path: Array, message: str, tension: float = 0.0) -> Carry:
    """Along (W, hands, 2) places, of which the last is where they let go."""
    ahead = path[0] - picks
    lifted = picks + ahead * np.minimum(_RISE / np.linalg.norm(ahead, axis=1, keepdims=True), 1)
    held = np.concatenate([[lifted], path])
    outward = held - held.mean(axis=1, keepdims=True)
    held += tension * outward / (np.linalg.norm(outward, axis=2, keepdims=True) + 1e-9)
    start = [at_height(picks, PRESS), at_height(held[0], LIFT)]
    return Carry(np.concatenate([start, at_height(held[1:], LOW)]), message)


def drags(shape: shapely.Polygon, cost: Cost, turning: bool) -> Iterator[Carry]:
    """Those that lower the cost, the best first."""
    edge = shapely.get_coordinates(shape.convex_hull)
    near_cloth = shape.buffer(_WIDEST_GAP / 2)
    most, options = cost(edge, 0.0) - LEAST_GAIN, []
    for slide in _SLIDES:
        for side in sides_of(shape, FLAT_INSET, HANDS_APART, slide):
            # A side that bridges a gap, as between two legs, does not hold its shape.
            gap, whole = (shapely.LineString(side.picks) - near_cloth).length, side.span + 2 * slide
            best = _OVERHANG * whole if whole > _LONG_SIDE and not gap else 0.0
            # Whatever else sticks out beside the hands is not pulled straight, and may ruck.
            pulled = (side.span + 2 * min(slide, best)) / np.ptp(edge @ side.along)
            loose = _GAP_COST * gap / side.span + _SHORT_SIDE_COST * (1 - pulled)
            loose += _SLIDE_COST * abs(slide - best)
            for advance, veer, turn in product(ADVANCES, _VEERS, _TURNS if turning else (0.0,)):
                shift = advance * turned(side.outward, veer)
                after = cost(_moved(edge, side, shift, turn), -turn)
                if after < most:
                    awkward = loose + _VEER_COST * abs(veer)
                    options.append((after + awkward, side, shift, turn, _TENSION * bool(best)))
    for _, side, shift, turn, tension in sorted(options, key=lambda option: option[0]):
        shares = np.linspace(0, 1, _WAYPOINTS + 1)[1:]
        path = np.array([_moved(side.picks, side, s * shift, s * turn) for s in shares])
        distance = np.linalg.norm((_moved(edge, side, shift, turn) - edge).mean(axis=0))
        how = f"turning it by {abs(np.degrees(turn)):.0f} degrees and " if turn else ""
        yield low_carry(side.picks, path, f"{how}dragging it {distance:.2f} m", tension)
