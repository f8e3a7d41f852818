"""What a person at the simulated table sees. It is for scripted operators, never for a fold."""

from typing import NamedTuple

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_core.robot.clearance import finger_heights
from foldback_core.types import ARMS
from foldback_sim.cell.world import World

_STILL_SPEED = 0.005
"""rad/s"""


class Sight(NamedTuple):
    still: bool
    """Whether both arms are."""
    heights: list[float]
    """Of each hand's fingertips over the table, m."""
    holding: list[bool]
    thickness: float
    """Of the cloth, m."""


def sight_of(world: World) -> Sight:
    cell = world.cell
    heights = finger_heights(world.joints[None], cell.fingertip_offset, cell.model)[0]
    return Sight(
        bool(np.abs(world.velocities).max() < _STILL_SPEED),
        (heights + world.frames[-1].tip_errors[:, 2] - TABLE_Z).tolist(),
        [bool(world.cloth.holds(arm)) for arm in ARMS],
        float(world.garment.material.thickness),
    )
