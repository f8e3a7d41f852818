"""How well a flat garment lies for folding."""

from dataclasses import dataclass

import numpy as np

from foldback_core.cell import TABLE_MIDDLE
from foldback_core.types import Array
from foldback_garments.categories import FOLDING_AREA
from foldback_garments.outline import box_centre, turned
from foldback_garments.recognition import Recognition

_LOW, _HIGH = np.reshape(FOLDING_AREA.bounds, (2, 2))
_MOST_BEYOND, _MOST_SHIFT, _USUAL_SHIFT = 0.03, 0.115, 0.07
_USUAL_TURN = np.radians(35)
_BEYOND_COST, _TURN_COST = 1.0, 0.7
"""Beside each metre from the middle: of a metre out of the area, and of a radian."""
_LONG = 0.6
"""A shorter rectangle folds at any turn."""


def _beyond(edge: Array) -> float:
    return float(max(np.maximum(_LOW - edge, edge - _HIGH).max(), 0))


@dataclass(frozen=True, eq=False)
class Pose:
    found: Recognition

    @property
    def _edge(self) -> Array:
        return self.found.on_table(self.found.outline.points)

    @property
    def _shift(self) -> float:
        return float(np.linalg.norm(self.found.centre - TABLE_MIDDLE))

    def _turn(self, by: float = 0.0) -> float:
        """From the usual: a top's neck toward the robot, and anything else along the table."""
        found, yaw = self.found, self.found.yaw + by
        if found.family == "top":
            return abs((yaw + np.pi / 2) % (2 * np.pi) - np.pi)
        if found.family == "rectangle" and found.outline.size.max() < _LONG:
            return 0.0
        return abs((yaw + np.pi / 2) % np.pi - np.pi / 2)

    def _fits(self, turn: float) -> bool:
        edge = turned(self._edge, turn)
        return _beyond(edge - box_centre(edge) + (_LOW + _HIGH) / 2) <= _MOST_BEYOND

    @property
    def out_of_reach(self) -> bool:
        """But for a garment that fits at no turn, which no drag would help."""
        fits = any(map(self._fits, np.radians(np.arange(0, 180, 5))))
        return fits and (_beyond(self._edge) > _MOST_BEYOND or self._shift > _MOST_SHIFT)

    @property
    def must_turn(self) -> bool:
        return not self._fits(0.0)

    @property
    def unusual(self) -> bool:
        return self._turn() > _USUAL_TURN or self._shift > _USUAL_SHIFT

    def place_cost(self, edge: Array, turn: float) -> float:
        """Of the garment with its edge moved there, and turned by so much."""
        yaw = self.found.yaw + turn
        centre = turned(box_centre(turned(edge, -yaw)), yaw)
        return float(np.linalg.norm(centre - TABLE_MIDDLE)) + _BEYOND_COST * _beyond(edge)

    def cost(self, edge: Array, turn: float) -> float:
        return self.place_cost(edge, turn) + _TURN_COST * max(self._turn(turn) - _USUAL_TURN / 2, 0)
