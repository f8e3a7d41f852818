"""The part of the table that the camera sees and that a hand can pick from."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from foldback_core.cell import Cell
from foldback_core.robot.kinematics import solve_path
from foldback_core.robot.orientation import hand_orientation
from foldback_core.types import ARMS, Array, Observation

_PITCH = 0.05
_SEEN_WITHIN = 0.015
_LYING = 0.08
_LEGEND = "# in view and in reach, v out of view, r out of reach, . neither"


@dataclass(frozen=True, eq=False)
class UsableArea:
    """Spots on a grid over the workspace."""

    x: Array
    y: Array
    in_view: Array
    """(X, Y)"""
    in_reach: Array
    """(X, Y) of either hand."""

    @property
    def square_metres(self) -> float:
        return float((self.in_view & self.in_reach).sum() * _PITCH**2)

    def chart(self) -> str:
        """As the camera sees it: the robot is at the top, and its left arm on the right."""
        signs = np.array([".", "r", "v", "#"])[self.in_view + 2 * self.in_reach]
        lines = [f"{_LEGEND}; y runs from {self.y[0]:.2f} to {self.y[-1]:.2f} m"]
        for x, row in zip(self.x, signs, strict=True):
            usable = self.y[row == "#"]
            span = f"  y {usable[0]:+.2f} to {usable[-1]:+.2f}" if len(usable) else ""
            lines.append(f"x {x:.2f}  {' '.join(row)}{span}")
        return "\n".join(lines)


def _in_reach(arm: int, spots: Array, cell: Cell) -> Array:
    positions = np.column_stack([spots, np.full(len(spots), cell.floor_z[arm])])
    poses = np.hstack([positions, hand_orientation(arm, positions, cell).as_quat()])
    offset, robot = cell.fingertip_offset, cell.model
    return np.array(
        [solve_path(arm, pose[None], robot.posture[arm], offset, robot)[1][0] for pose in poses]
    )


def usable_area(seen: Observation, cell: Cell) -> UsableArea:
    """What the arms hide at this moment counts as out of view."""
    box = cell.limits.workspace
    first = np.ceil(np.divide(box.low, _PITCH).round(6)) * _PITCH
    x, y = (np.arange(first[axis], box.high[axis] + _PITCH / 10, _PITCH) for axis in (0, 1))
    spots = np.dstack(np.meshgrid(x, y, indexing="ij")).reshape(-1, 2)
    heights = seen.dense[:, 2] - seen.dense[:, :2] @ seen.table[:2] - seen.table[2]
    distances, _ = KDTree(seen.dense[np.abs(heights) < _LYING, :2]).query(spots)
    in_reach = np.any([_in_reach(arm, spots, cell) for arm in ARMS], axis=0)
    shape = len(x), len(y)
    return UsableArea(x, y, (distances < _SEEN_WITHIN).reshape(shape), in_reach.reshape(shape))
