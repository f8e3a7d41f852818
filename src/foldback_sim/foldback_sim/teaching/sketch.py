"""Cloth that folds by geometry alone, about as untidily as real cloth, in a thousandth the time."""

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_garments.folds.creases import Crease
from foldback_garments.outline import turned
from foldback_garments.routes.moves import Move
from foldback_sim.cell.garment import Garment

_CREASE_SHIFT = 0.004  # m, a standard deviation
_CREASE_TURN = 0.02  # rad
_DRAG_SHIFT = 0.012  # m
_DRAG_TURN = 0.04  # rad
_LOOP_HEIGHT = (0.2, 0.9)  # of a crease, over the bending length
_LOOP_RETREAT = 0.35  # of that height, by which it draws in from its line
_LOOP_MIDDLE = 0.012  # m from the crease
_LOOP_WIDTH = 0.025  # m
_STACK_QUANTILE = 0.8


class SketchedCloth:
    """A `ClothState`, for the demonstrator to read and the camera to see."""

    def __init__(self, garment: Garment, rng: np.random.Generator) -> None:
        self._garment, self._rng = garment, rng
        self.flat = self._points = garment.mesh[0]
        self._heights = np.full(len(self.flat), garment.material.thickness / 2)
        self._show()

    def make(self, move: Move) -> None:
        """Make the move, a little amiss."""
        rng, material = self._rng, self._garment.material
        if move.kind == "drag":
            shift = move.goal.drag + rng.normal(0, _DRAG_SHIFT, 2)
            self._points = turned(self._points, rng.normal(0, _DRAG_TURN)) + shift
        for meant in dict.fromkeys(move.creases.values()):
            point = meant.point + rng.normal(0, _CREASE_SHIFT) * meant.outward
            crease = Crease(point, turned(meant.outward, rng.normal(0, _CREASE_TURN)))
            beyond = crease.beyond(self._points)
            highest = material.bending_length * rng.uniform(*_LOOP_HEIGHT)
            loop = highest * np.exp(-(((abs(beyond) - _LOOP_MIDDLE) / _LOOP_WIDTH) ** 2))
            stack = 2 * np.quantile(self._heights, _STACK_QUANTILE) + material.thickness
            turned_over = np.maximum(stack - self._heights, stack / 2) + loop
            self._heights = np.where(beyond > 0, turned_over, self._heights)
            self._points = (
                crease.fold(self._points) - _LOOP_RETREAT * loop[:, None] * crease.outward
            )
        self._show()

    def _show(self) -> None:
        self.vertices = np.column_stack(
            [self._garment.on_table(self._points), TABLE_Z + self._heights]
        )
