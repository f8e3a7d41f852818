"""Where a rectangle's corner belongs, when it is folded over or pulled in behind a ruck."""

import numpy as np
import shapely

from foldback_core.types import Array

_MISSING = 0.02
"""A corner of the tightest box that is this far from the cloth has lost its own."""
_BANDS = (0.02, 0.01, 0.006)
"""How near a side the edge must run to count as part of it, in each round of fitting."""


def tightest_box(edge: Array) -> Array:
    """(4, 2) the corners, in order, of the least rectangle that holds (K, 2) points."""
    return shapely.get_coordinates(shapely.oriented_envelope(shapely.linestrings(edge)))[:4]


def with_corner_restored(corners: Array, edge: Array) -> Array:
    """(4, 2) corners in the order of `tightest_box`, with a missing one where its sides meet."""
    gaps = shapely.distance(shapely.points(tightest_box(edge)), shapely.linearrings(edge))
    if gaps.max() < _MISSING:
        return corners
    lost = gaps.argmax()
    before, opposite, after = corners[lost - 1], corners[lost - 2], corners[lost - 3]
    first = _side(before, after - opposite, edge)
    second = _side(after, before - opposite, edge)
    lengths = np.linalg.lstsq(np.column_stack([first, -second]), after - before, rcond=None)[0]
    restored = corners.copy()
    restored[lost] = before + lengths[0] * first
    return restored


def _side(corner: Array, guess: Array, edge: Array) -> Array:
    """The direction in which the edge leaves a corner, starting from a guess at the whole side."""
    length = np.linalg.norm(guess) + 1e-9
    along = guess / length
    across = np.array([-along[1], along[0]])
    ahead, aside, slope = (edge - corner) @ along, (edge - corner) @ across, 0.0
    for band in _BANDS:
        near = (np.abs(aside - slope * ahead) < band) & (ahead > length / 4)
        if near.any():
            slope = np.median(aside[near] / ahead[near])
    return along + slope * across
