"""Which points of a cloud are the robot's own arms."""

import numpy as np
from numba import njit

from foldback_core.body import RADII, arm_axes
from foldback_core.types import ARMS, GRIPPER, Array, Points, RobotState


@njit(cache=True)
def _mark(points: Points, axes: Array, radii: Array, margin: float, inside: Array) -> None:
    for link in range(len(radii)):
        start = axes[link, 0]
        length = np.linalg.norm(axes[link, 1] - start)
        u = (axes[link, 1] - start) / length
        reach = (radii[link] + margin) ** 2
        for i in range(len(points)):
            x, y, z = points[i, 0] - start[0], points[i, 1] - start[1], points[i, 2] - start[2]
            along = x * u[0] + y * u[1] + z * u[2]
            if -margin < along < length + margin and x * x + y * y + z * z - along**2 < reach:
                inside[i] = True


def robot_mask(points: Points, state: RobotState, margin: float, fingertip_offset: float) -> Array:
    """(N,) whether each point is within `margin` of an arm's links or fingers."""
    inside = np.zeros(len(points), bool)
    for arm in ARMS:
        axes = arm_axes(arm, state.joints[arm], 1 - state.hands[arm, GRIPPER], fingertip_offset)
        _mark(points, axes, RADII, margin, inside)
    return inside
