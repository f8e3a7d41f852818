"""Following the one garment in hand, while other cloth lies on the table."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from foldback_core.types import Observation

_SAME_PLACE = 0.02
_LEAST_SHARE = 0.04
"""Of all the cloth in the first view, for another piece to be worth remembering."""
_LEAST_FREE_SHARE = 0.25
"""Of a piece, that must lie where no other did for it to be the garment."""


class Tracker:
    """The first view chooses the garment. After that it is the cloth that is no other piece."""

    def __init__(self) -> None:
        self._started = False
        self._others: KDTree | None = None

    def follow(self, view: Observation) -> Observation:
        """The view, with that garment as its `garment`."""
        pieces = view.garment.astype(np.uint8) if view.pieces is None else view.pieces
        if not self._started:
            self._started, sizes = True, np.bincount(pieces)
            others = (pieces > 0) & ~view.garment & (sizes[pieces] > _LEAST_SHARE * sizes[1:].sum())
            self._others = KDTree(view.points[others]) if others.any() else None
            return view
        if view.pieces is None and self._others is None:
            return view
        free, sizes = pieces > 0, np.bincount(pieces)
        if self._others is not None:
            free &= np.isinf(self._others.query(view.points, distance_upper_bound=_SAME_PLACE)[0])
        counts = np.bincount(pieces[free], minlength=len(sizes))
        chosen = np.argmax(counts * (counts > _LEAST_FREE_SHARE * sizes))
        return replace(view, garment=free & (pieces == chosen), pieces=pieces)
