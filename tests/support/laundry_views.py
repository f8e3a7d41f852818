"""Views of a table on which patches of cloth lie."""

import numpy as np

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.robot.kinematics import hands_in
from foldback_core.types import Observation, RobotState
from foldback_sim.cell.laundry import with_places

CELL = with_places(Cell())
AT_HOME = RobotState(0.0, CELL.model.home, hands_in(CELL, CELL.model.home))
MIDDLE = (0.68, 0.0)


def patch(place, height=0.02, sides=(0.2, 0.2), pitch=0.01):
    deep, wide = np.array(sides) / 2
    offsets = np.mgrid[-deep:deep:pitch, -wide:wide:pitch].reshape(2, -1).T + pitch / 2
    return np.column_stack([offsets + place, np.full(len(offsets), TABLE_Z + height)])


TABLE = patch((0.65, -0.15), 0.0, (1.1, 2.3), 0.05)


def view_of(patches, state=AT_HOME, table=TABLE):
    """Each is a piece of its own, and the first is the garment."""
    points = np.vstack([table, *patches])
    pieces = np.repeat(range(len(patches) + 1), [len(each) for each in (table, *patches)])
    eye = np.array([1.4, 0.0, 0.8])
    plane = np.array(CELL.table)
    return Observation(
        state.stamp, state, points, pieces == 1, plane, points, points[:0], eye, pieces=pieces
    )
