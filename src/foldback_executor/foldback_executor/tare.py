"""What each hand's force sensor reports with nothing touching it."""

import numpy as np

from foldback_core.cell import Cell
from foldback_core.robot.kinematics import hands_in
from foldback_core.types import POSITION, Array, Joints

_MOST_OFFSET = 60.0
"""N. A greater reading is a load or a broken sensor, and is never tared away."""
_AT_HOME = 0.02  # m
_OFF_THE_TABLE = 0.02  # m


class Tare:
    """An unloaded sensor reads its own offset and the gripper's weight, some 30 N on a UR."""

    def __init__(self) -> None:
        self._offsets = np.zeros((2, 3))
        self._first = True

    def newtons(self, forces: Array) -> Array:
        """(2,) the sizes of the (2, 3) reported forces, less their offsets."""
        return np.linalg.norm(forces - self._offsets, axis=1)

    def take(self, forces: Array, free: Array | bool = True) -> None:
        """Take the readings of the (2,) `free` hands as their offsets."""
        usable = free & (np.linalg.norm(forces, axis=1) <= _MOST_OFFSET)
        self._offsets = np.where(usable[:, None], forces, self._offsets)

    def renew(self, forces: Array, joints: Joints, cell: Cell) -> None:
        """Tare each hand that is at home, and the first time any that is off the table.

        Anywhere else, a hand may still be pressed against whatever stopped it.
        """
        tips, home = (hands_in(cell, each)[:, POSITION] for each in (joints, cell.model.home))
        raised = tips[:, 2] > np.add(cell.floor_z, _OFF_THE_TABLE)
        self.take(forces, (np.linalg.norm(tips - home, axis=1) < _AT_HOME) | (raised & self._first))
        self._first = False
