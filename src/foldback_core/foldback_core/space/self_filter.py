"""Which points of a cloud are the robot's own arms, and how far the others are from them."""

import numpy as np

from foldback_core.cell import Cell
from foldback_core.robot.body import Body, body_of, centres_at, piece_poses
from foldback_core.space.convex_queries import Solids, least_heights, shadowed
from foldback_core.types import GRIPPER, Array, Points, RobotState

_LINK_MARGIN = 0.010
"""Added to the margin around all but the fingers, m."""
_FINGER_GRAZE = 0.006
"""A line of sight this near a finger may give a flying pixel, m."""
_LINK_GRAZE = 0.010
"""m"""


def _placed(state: RobotState, cell: Cell) -> tuple[Body, Solids]:
    opening = np.clip(1 - state.hands[:, GRIPPER], 0, 1)
    body = body_of(cell.model, cell.fingertip_offset)
    poses = piece_poses(state.joints, opening, cell.fingertip_offset, cell.model)
    planes = body.planes @ np.linalg.inv(poses)
    return body, Solids(planes, body.plane_counts, centres_at(body, poses), body.radii)


def robot_mask(points: Points, eye: Array, state: RobotState, cell: Cell, margin: float) -> Array:
    """(N,) which finite points in `base` are the robot's. It is quickest in image order.

    They are within `margin` of a finger, or a little more of a link. Or the camera at `eye` saw
    them through the robot or just past its edge, where depth flies between robot and background.
    """
    body, solids = _placed(state, cell)
    mask = shadowed(points, eye, solids.grown(np.where(body.is_finger, _FINGER_GRAZE, _LINK_GRAZE)))
    margins = np.where(body.is_finger, margin, margin + _LINK_MARGIN)
    return least_heights(points, solids.grown(margins), 0.0, mask) <= 0


def robot_distances(points: Points, state: RobotState, cell: Cell, within: float) -> Array:
    """(N,) float32, how far finite points in `base` are from the robot: from 0 inside to `within`.

    Off an edge or a corner it may be up to an eighth short.
    """
    return np.clip(least_heights(points, _placed(state, cell)[1], within), 0, within)
