"""Choosing the two points by which to lift a garment and lay it out."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from foldback_core.types import Array
from foldback_garments.places.place_map import PlaceMap
from foldback_policy.preparation.flatten.lay_path import Lay
from foldback_policy.preparation.flatten.scored import ScoredMove

_OFFERED = 12
_PICKS_APART = 0.09  # m that two hands need between their picks
_TAUT = 0.015  # m by which the hands part beyond the span; slack cloth lands in a pleat
_SAME_GRASP = 0.07  # m between two places, up to the garment's symmetry
_REPEAT_ERROR = 0.004  # m added to a lay that has just been made
_MOST_LEARNED = 0.06  # m; half of what it left beyond its expected error is added too, up to this
_SAME_PICK = 0.06  # m on the table
_VARIETY = 0.004  # m added to a lay for each like it that has been offered


def lays(
    seen: PlaceMap, tips: Array, ceiling: float, earlier: list[tuple[Array, float]]
) -> Iterator[ScoredMove]:
    """`earlier` has the (2, 2) places of each lay so far, and the `disorder` that it left."""
    tips, places = tips[seen.lays.grasps], seen.places[seen.lays.grasps]
    apart = cdist(tips[:, :2], tips[:, :2])
    first, second = np.nonzero(np.triu(apart > _PICKS_APART))
    errors = seen.lays.errors[first, second]
    for held, result in earlier:
        near = np.linalg.norm(abs(places[:, None]) - abs(held), axis=2) < _SAME_GRASP
        alike = (near[first, 0] & near[second, 1]) | (near[first, 1] & near[second, 0])
        errors += alike * (_REPEAT_ERROR + np.clip(result - errors, 0, _MOST_LEARNED) / 2)
    left = errors.copy()
    for _ in range(min(_OFFERED, len(left))):
        pair = left.argmin()
        hands = [first[pair], second[pair]]
        span, length, depth = (float(each[*hands]) for each in seen.lays[2:])
        span = max(span, apart[*hands]) + _TAUT
        lay = Lay(tips[hands], places[hands], span, length, depth, ceiling)
        yield ScoredMove(float(errors[pair]), lay.carries)
        # If the arms cannot make this one, they can hardly make one that is much like it.
        alike = np.linalg.norm(tips[:, None] - tips[hands], axis=2).min(axis=1) < _SAME_PICK
        left += _VARIETY * (alike[first] & alike[second])
        left[pair] = np.inf
