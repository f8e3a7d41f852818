"""What stands on or over the table, and is neither cloth nor a part of the robot."""

from typing import NamedTuple

import numpy as np

from foldback_camera.segmentation.labels import Labels
from foldback_camera.segmentation.masks import counts_by, dilated, eroded, parts_of
from foldback_camera.segmentation.network import CLOTH, OTHER
from foldback_camera.segmentation.table_view import SUNKEN, TableView
from foldback_core.cell import Cell
from foldback_core.space.self_filter import robot_distances
from foldback_core.types import GRIPPER, Array, Points, RobotState

_FITTINGS = 0.09
"""What is not cloth, and this near the robot's model, is a pad, a cable or a wrist camera, m."""
_BESIDE_THE_ROBOT = 0.15
"""Likewise for what gives no depth, on the table's plane, m."""
_THIN = 2
"""Cells from the middle of a cable to its side, at most."""
_LYING = 0.02
"""A cable that is measured nearer to the table lies on it, and does not hang from an arm, m."""
_LEAST_AREA = 0.0007
"""m²"""
_BEHIND = 0.015
"""A point that is this much lower than its cell is seen past a thing, and is no part of it, m."""
_LEAST_ON_CARRIED_CLOTH = 0.006
"""Its rolls may pass for smaller things, which the look before the Pick has ruled out, m²."""
_ASSUMED_HEIGHT = 0.02
"""The least, of a thing that gives no depth, m."""
_LEAST_CONTACT = 0.0008
"""A thing lies on the garment if so much garment shows within two cells of it, m²."""


class Obstacles(NamedTuple):
    measured: Array
    """(N,) which of the view's points they are."""
    unmeasured: Points
    """Points for those of their cells that gave no depth."""
    parts: Array
    """(H, W) a number from 1 for each, and 0 elsewhere."""
    fittings: Array
    """(N,) which points are no obstacle but the robot, where its model lacks them."""


def _slack_cables(other: Array, robot: Array) -> Array:
    """(H, W) what is thin, and joins the robot in the image. A cable may loop far from its arm."""
    thin = other & ~dilated(eroded(other, _THIN), _THIN + 1)
    joined = parts_of(dilated(other, _THIN) | robot)
    return thin & (counts_by(joined, robot) > 0)[joined]


def find_obstacles(view: TableView, labels: Labels, state: RobotState, cell: Cell) -> Obstacles:
    other = labels.points == OTHER
    suspects = np.flatnonzero(other & ~view.robot & (view.point_heights > SUNKEN))
    fittings = np.zeros_like(other)
    strays = np.union1d(suspects, np.flatnonzero(view.overhead & ~view.robot))
    fittings[strays] = robot_distances(view.points[strays], state, cell, _FITTINGS) < _FITTINGS
    suspects = suspects[~fittings[suspects]]
    below = view.heights.take(labels.sources[suspects]) - view.point_heights[suspects]
    suspects = suspects[below < _BEHIND]

    cells = (labels.cells == OTHER) & ~view.hidden
    lying = view.has_depth & (np.abs(view.heights) < _LYING)
    cells &= lying | ~_slack_cables(cells, view.hidden)
    # A thin thing may have no depth of its own, though the table's is never far off.
    if (holes := cells & (view.depth_gaps > 0)).any():
        holes &= ~dilated(view.hidden, view.grid.cells_across(_BESIDE_THE_ROBOT))
    evidence, parts = holes.copy(), parts_of(cells)
    evidence.flat[labels.sources[suspects]] = True
    carrying = state.hands[:, GRIPPER].any() and parts.any()
    on_cloth = carrying and counts_by(parts, dilated(labels.cells == CLOTH)) > 0
    least = np.where(on_cloth, _LEAST_ON_CARRIED_CLOTH, _LEAST_AREA)
    parts *= (counts_by(parts, evidence) > least / view.grid.pitch**2)[parts]

    measured = np.zeros_like(other)
    measured[suspects] = parts.take(labels.sources[suspects])
    holes = np.flatnonzero(holes & (parts > 0))
    heights = np.maximum(view.heights.take(holes), _ASSUMED_HEIGHT)
    return Obstacles(measured, view.grid.points_in(holes, heights), parts, fittings)


def lying_on(garment: Array, parts: Array, view: TableView) -> Array:
    """(H, W) the cells of those obstacles that cover a part of the (H, W) `garment`."""
    if not parts.any():
        return parts > 0
    contacts = counts_by(dilated(parts, 2), garment)
    return (contacts > view.grid.cells_covering(_LEAST_CONTACT))[parts]
