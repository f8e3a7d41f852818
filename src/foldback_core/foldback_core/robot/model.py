"""A two-arm robot as arrays: what kinematics, clearance, the self-filter and calibration read."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from foldback_core.robot.shapes import Part
from foldback_core.types import Array

if TYPE_CHECKING:
    from foldback_core.robot.settings import RobotSettings

ANGLE_TOLERANCE = 0.02


@dataclass(frozen=True, eq=False)
class RobotModel:
    """Each arm has J joints, which turn about their frames' z.

    A hand frame's z runs out along the fingers, which close along its y.
    """

    name: str
    settings: "RobotSettings"
    """The section of the cell file that it was read by."""
    joint_names: tuple[tuple[str, ...], ...]
    """For each arm, as the robot's driver spells them."""
    chains: Array
    """(2, J + 1, 4, 4) each joint's origin in the frame before it, and last the hand's."""
    lower: Array
    upper: Array
    max_speed: Array
    """(2, J), as are the limits."""
    continuous: Array
    """(2, J) which joints turn without end."""
    home: Array
    posture: Array
    """(2, J) the angles that inverse kinematics leans toward."""
    parts: list[list[Part]]
    """Each arm's solids."""
    fingertip_offset: float
    """Along the hand's z."""
    give: float = np.inf
    """How far below its floor a fingertip is ever sent. An arm with springs needs no such limit."""
    angle_tolerance: float = ANGLE_TOLERANCE

    @property
    def joint_count(self) -> int:
        return self.home.shape[1]

    @property
    def is_rigid(self) -> bool:
        return bool(np.isfinite(self.give))

    def nearest(self, angles: Array, to: Array | float) -> Array:
        """(..., 2, J) `angles`, but with each continuous joint within half a turn of `to`."""
        return angles - 2 * np.pi * self.continuous * np.round((angles - to) / (2 * np.pi))
