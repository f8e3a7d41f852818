"""Carrying crumpled cloth by one hand: from the pile to the table, or from there to a place."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.types import Array, Points
from foldback_policy.preparation.motions import HIGHEST, LIFT, LOW, PRESS, Carry

_PATCH = 0.025  # m around a pick, over which the surface's height is taken
_LEAST_PATCH_POINTS = 4
_PINCH_DEPTH = 0.003  # m under that surface; a deeper pinch takes the garment beneath too
_DEEPER = 0.004  # m for each grasp that has failed
_PICKS_APART = 0.05  # m
_PICKS = 8
_OFF_MIDDLE_COST = 0.1  # m of height, for each metre from the middle of the cloth
_HANGS = (HIGHEST, 0.45)  # m; under a low ceiling the first is scaled down
_PAST_THE_MIDDLE = (0.40, 0.30, 0.20)  # m along the table, where a drawn garment is let go
_DESCENT = ((0.0, 1.0), (0.4, 0.5), (0.75, 0.08))  # shares of the way, and of the hang
_BEFORE_THE_MIDDLE = 0.30  # m along the table, where that descent starts
_OVER_THE_HEAP = 0.10  # m at which a garment is dropped


def _picks(points: Points, misses: int, off_middle_cost: float) -> Iterator[Array]:
    """(3,) just under the top of the cloth, the highest first. z is over the table."""
    patches = KDTree(points[:, :2]).query_ball_point(points[:, :2], _PATCH)
    tops = np.array([np.median(points[each, 2]) for each in patches])
    sound = np.array([len(each) for each in patches]) >= _LEAST_PATCH_POINTS
    away = np.linalg.norm(points[:, :2] - points[:, :2].mean(axis=0), axis=1)
    scores = np.where(sound, tops - off_middle_cost * away, -np.inf)
    for _ in range(_PICKS):
        if not np.isfinite(scores[best := scores.argmax()]):
            return
        place = points[patches[best], :2].mean(axis=0)
        yield np.append(place, max(tops[best] - _PINCH_DEPTH - misses * _DEEPER, PRESS))
        scores[np.linalg.norm(points[:, :2] - place, axis=1) < _PICKS_APART] = -np.inf


def _by_one_hand(pick: Array, hang: float, way: list[Array], message: str, move: str) -> Carry:
    lifted = pick + np.array([0, 0, LIFT - PRESS])
    path = np.array([pick, lifted, (*pick[:2], hang), *way])
    return Carry(path[:, None], message, move, crosses=True)


def takings(points: Points, misses: int) -> Iterator[Carry]:
    """Lift the top garment clear of the pile, and draw it out across the table."""
    for pick, hang, past in product(_picks(points, misses, 0.0), _HANGS, _PAST_THE_MIDDLE):
        start, stop = np.sign(pick[1]) * np.array([_BEFORE_THE_MIDDLE, -past])
        profile = (
            *((start + share * (stop - start), z * hang) for share, z in _DESCENT),
            (stop, LOW),
        )
        way = [np.array([TABLE_MIDDLE[0], y, z]) for y, z in profile]
        yield _by_one_hand(pick, hang, way, "taking a garment from the pile", "draw")


def droppings(
    points: Points, misses: int, place: Array, height: float, message: str, move: str = "drop"
) -> Iterator[Carry]:
    """Lift it by its middle, so that it hangs clear, and let it down on a heap of this height."""
    for pick, hang in product(_picks(points, misses, _OFF_MIDDLE_COST), _HANGS):
        way = [np.append(place, hang), np.append(place, height + _OVER_THE_HEAP)]
        yield _by_one_hand(pick, hang, way, message, move)
