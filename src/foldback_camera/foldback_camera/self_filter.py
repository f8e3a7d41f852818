"""Which points of a cloud are the robot's own arms."""

import numpy as np
from numba import njit

from foldback_camera.grid import bounds
from foldback_core.robot.baxter import BAXTER
from foldback_core.robot.body import arm_axes
from foldback_core.robot.model import RobotModel
from foldback_core.types import ARMS, GRIPPER, Array, Points, RobotState

_BLOCK = 512


@njit(cache=True, error_model="numpy")
def _mark(
    points: Points, start: Array, end: Array, radius: float, margin: float, inside: Array
) -> None:
    (x0, y0, z0), xyz = start, points.ravel()
    dx, dy, dz = end[0] - x0, end[1] - y0, end[2] - z0
    length = np.sqrt(dx * dx + dy * dy + dz * dz)
    ux, uy, uz = dx / length, dy / length, dz / length
    for i in range(len(points)):
        x, y, z = xyz[3 * i] - x0, xyz[3 * i + 1] - y0, xyz[3 * i + 2] - z0
        along = x * ux + y * uy + z * uz
        across = x * x + y * y + z * z - along**2
        inside[i] |= (
            (along > -margin) & (along < length + margin) & (across < (radius + margin) ** 2)
        )


@njit(cache=True)
def _near(points: Points, axes: Array, radii: Array, boxes: Array, margin: float) -> Array:
    """Neighbours in a frame are near in space, so most blocks of them meet no link's box."""
    inside = np.zeros(len(points), np.bool_)
    for first in range(0, len(points), _BLOCK):
        block, marks = points[first : first + _BLOCK], inside[first : first + _BLOCK]
        box = bounds(block)
        for k in range(len(radii)):
            meets = True
            for axis in range(3):
                meets &= (boxes[k, 0, axis] <= box[1, axis]) & (box[0, axis] <= boxes[k, 1, axis])
            if meets:
                _mark(block, axes[k, 0], axes[k, 1], radii[k], margin, marks)
    return inside


def robot_mask(
    points: Points,
    state: RobotState,
    margin: float,
    fingertip_offset: float,
    robot: RobotModel = BAXTER,
) -> Array:
    """(N,) whether each point is within `margin` of an arm's links or fingers."""
    openings = 1 - state.hands[:, GRIPPER]
    axes = np.concatenate(
        [arm_axes(a, state.joints[a], openings[a], fingertip_offset, robot) for a in ARMS]
    )
    radii = np.tile(robot.radii, len(ARMS))
    reach = (radii + 2 * margin)[:, None]
    boxes = np.stack([axes.min(axis=1) - reach, axes.max(axis=1) + reach], axis=1)
    return _near(points, axes, radii, boxes, margin)
