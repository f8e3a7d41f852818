"""The things that the camera has shown, and the check that a motion keeps clear of them."""

import numpy as np
from scipy.spatial import KDTree

from foldback_core.cell import Cell
from foldback_core.robot.kinematics import hands_in
from foldback_core.robot.motion import refusal
from foldback_core.space.self_filter import robot_distances, robot_mask
from foldback_core.types import GRIPPER, Array, Observation, Points, RobotState, place_among
from foldback_executor.workspace.point_sets import (
    NO_POINTS,
    heights_over,
    near,
    neighbour_counts,
    thinned,
)

FITTINGS = 0.10
"""A point this near the robot's model may be a pad, a cable or a wrist camera, m."""
_ARM_CLEARANCE = 0.06
"""It allows for those fittings, and for the side of a thing that the camera does not see, m."""
_CLOTH_CLEARANCE = 0.06
"""m"""
_SLACK = 0.005
"""An arm that starts within its clearance may come this much nearer as it leaves, m."""
_SPACING = 0.01
"""m"""
_SAME_THING = 0.03
"""Two views show the same thing if their points are this near, m."""
RAISED = 0.025
"""A point that is higher over the table is not of a flat thing, m."""
_LEAST_POINTS = 5
"""Fewer together are the rim of something else, or noise."""
_LEAST_RAISED_POINTS = 30
"""Fewer together are flying pixels, behind the edge of an arm or of cloth."""


class ObstacleMap:
    """A thing counts once two of three views show it, and until its place is seen to be empty."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self.points = self._last_shown = self._doubted = self._doubted_before = NO_POINTS

    def update(self, view: Observation, shown: Points) -> bool:
        """`shown` are the view's obstacles. Returns whether any wait for another view."""
        shown = thinned(shown, _SPACING)
        raised = heights_over(view.table, shown) > RAISED
        shown = shown[~raised | (neighbour_counts(shown) >= _LEAST_RAISED_POINTS)]
        known = np.vstack([self.points, self._last_shown, self._doubted_before])
        confirmed = near(shown, known, _SAME_THING)
        # One view may also miss a thing that is there.
        kept = self._hidden(view) | near(self.points, self._last_shown, _SAME_THING)
        points = thinned(np.vstack([shown[confirmed], self.points[kept]]), _SPACING)
        self.points, self._last_shown = points[neighbour_counts(points) >= _LEAST_POINTS], shown
        self._doubted_before = self._doubted[~near(self._doubted, shown, _SAME_THING)]
        self._doubted = shown[~confirmed]
        return max(len(self._doubted), len(self._doubted_before)) >= _LEAST_POINTS

    def _hidden(self, view: Observation) -> Array:
        """Which known points the view cannot show. Carried cloth may hide any."""
        if view.state.hands[:, GRIPPER].any() or not len(self.points):
            return np.ones(len(self.points), bool)
        return robot_mask(self.points, view.viewpoint, view.state, self._cell, FITTINGS)


def require_arms_clear(path: Array, things: Points, cell: Cell) -> None:
    """Refuse (N, 2, J) knots that bring an arm near a thing. It may leave one that it is near."""
    if not len(things):
        return
    least, hands = None, hands_in(cell, path[0])  # Only their open fingers matter.
    for joints in path:
        gaps = robot_distances(things, RobotState(0.0, joints, hands), cell, 2 * _ARM_CLEARANCE)
        least = np.minimum(gaps - _SLACK, _ARM_CLEARANCE) if least is None else least
        _refuse_any(things[gaps < least], f"an arm would come within {_ARM_CLEARANCE} m of")


def require_cloth_clear(swept: Points, spread: float, things: Points) -> None:
    """Refuse to move cloth by a thing. It may hang down to the table from any place in `swept`."""
    if len(swept) and len(things):
        things = things[things[:, 2] < swept[:, 2].max() + _CLOTH_CLEARANCE]
        places = KDTree(thinned(swept * (1, 1, 0), _SPACING)[:, :2])
        gaps = places.query(things[:, :2], distance_upper_bound=_CLOTH_CLEARANCE + spread)[0]
        _refuse_any(things[np.isfinite(gaps)], "the cloth would sweep over")


def _refuse_any(met: Points, how: str) -> None:
    if len(met):
        x, y = place_among(met)
        raise refusal(f"{how} an obstacle at ({x:.2f}, {y:.2f}) m; take it away")
