"""Finding, in a thinned frame, what has come into the workspace."""

from bisect import bisect_left

import numpy as np

from foldback_core.cell import Cell
from foldback_core.space.self_filter import robot_distances, robot_mask
from foldback_core.space.watched import WATCH_WIDTH, in_box, watched_box
from foldback_core.types import Array, Cloud, Joints, Points, RobotState
from foldback_executor.workspace.obstacles import FITTINGS
from foldback_executor.workspace.point_sets import (
    NO_POINTS,
    Hull,
    Occupancy,
    heights_over,
    neighbour_counts,
)

CLOTH_MARGIN = 0.10
"""How far cloth may swing or spread beyond its estimated places, m."""
_LEAST_HEIGHT = 0.04
"""Over the table. What is lower is left to the looks between motions, m."""
_TALLEST_THING = 0.25
"""What an arm uncovers in the workspace is taken for a person if it is higher than this, m."""
_TIME_OFFSETS = (0.0, 0.1, -0.1, 0.2)
"""A frame's stamp is a guess, so it may show the arms as they were this much later, s."""
_PIXEL_ANGLE = 1.5 / WATCH_WIDTH
"""Of a camera that sees about 85 degrees across, rad."""
_LEAST_AREA = 0.0008
"""Around a point, of anything but stray pixels. A hand shows five times as much, m²."""
_HAND_TRAVEL = 0.13
"""Of a hand at 2 m/s, between two frames, m."""
_POSE_SECONDS = 0.02
"""Between two poses that are remembered."""
_SHADOW_POSES = 30
"""So many of them, evenly spread, tell whether the arms have always hidden a place."""
_SETTLING_SECONDS = 0.5
"""Cloth that was let go has fallen by then, and a place that was uncovered has been seen."""


class IntrusionDetector:
    """A point intrudes unless it is the table, the robot, cloth, or was there from the first."""

    def __init__(self, cell: Cell, hands: Array, known: Points) -> None:
        """`known` are things that the first look showed. `hands` only says how the fingers are."""
        self._cell, self._hands, self._eye = cell, hands, np.array(cell.camera.position)
        self._known = Occupancy(watched_box(cell))
        self._known.add(known)
        self._times: list[float] = []
        self._poses: list[Joints] = []
        self._has_seen = False
        self._cloth = Hull()
        self._former_cloth: list[tuple[float, Hull]] = []
        self.uncovered = NO_POINTS
        """Things in the workspace that were there from the first, and that no look had shown."""

    def note_pose(self, time: float, joints: Joints) -> None:
        if not self._times or time >= self._times[-1] + _POSE_SECONDS:
            self._times.append(time)
            self._poses.append(joints)

    def expect_cloth_in(self, space: Hull, time: float) -> None:
        """It was seen to lie there at that time. Whatever it had covered is no intruder."""
        self._former_cloth.append((time + _SETTLING_SECONDS, self._cloth))
        self._cloth = space

    def intruding(self, frame: Cloud) -> Points:
        """The points of a `watch_frame` that do. None of the first frame's do."""
        first, self._has_seen, points = not self._has_seen, True, frame.points
        points = points[heights_over(np.array(self._cell.table), points) > _LEAST_HEIGHT]
        points = self._without_robot(points[~self._known.holds(points)], frame.stamp)
        points = self._without_cloth(points, frame.stamp)
        if first:
            self._known.add(points)
        if not len(points := self._clustered(points)):
            return points
        old = np.full(len(points), True) if first else self._always_hidden(points, frame.stamp)
        box = self._cell.limits.workspace
        inside = in_box(points, np.array([box.low, box.high]))
        if not first:
            old &= ~inside | (heights_over(np.array(self._cell.table), points) < _TALLEST_THING)
        self._known.add(points[old])
        if (old & inside).any():
            self.uncovered = np.vstack([self.uncovered, points[old & inside]])
        return self._clustered(points[~old])

    def could_hide(self, points: Points, stamp: float) -> bool:
        """Whether a hand at these points could be too near an arm for the next frame to show."""
        reach, state = FITTINGS + _HAND_TRAVEL, self._state(self._index_at(stamp))
        return bool(robot_distances(points, state, self._cell, 2 * reach).min() < reach)

    def _state(self, index: int) -> RobotState:
        return RobotState(self._times[index], self._poses[index], self._hands)

    def _index_at(self, time: float) -> int:
        """The arms stood still in any gap between two poses."""
        return min(bisect_left(self._times, time), len(self._times) - 1)

    def _without_robot(self, points: Points, stamp: float) -> Points:
        indices = dict.fromkeys(self._index_at(stamp + offset) for offset in _TIME_OFFSETS)
        for index in indices:
            if len(points):
                gaps = robot_distances(points, self._state(index), self._cell, 2 * FITTINGS)
                points = points[gaps > FITTINGS]
        return points

    def _without_cloth(self, points: Points, stamp: float) -> Points:
        points = points[~self._cloth.holds(points, CLOTH_MARGIN)]
        for _, hull in self._former_cloth:
            if (left := hull.holds(points, CLOTH_MARGIN)).any():
                self._known.add(points[left])
                points = points[~left]
        self._former_cloth = [each for each in self._former_cloth if each[0] > stamp]
        return points

    def _clustered(self, points: Points) -> Points:
        if not len(points):
            return points
        areas = (np.linalg.norm(points - self._eye, axis=1) * _PIXEL_ANGLE) ** 2
        return points[neighbour_counts(points) * areas >= _LEAST_AREA]

    def _always_hidden(self, points: Points, stamp: float) -> Array:
        """(N,) which places were behind or beside an arm until just now."""
        hidden = np.ones(len(points), bool)
        last = self._index_at(stamp - _SETTLING_SECONDS)
        for index in np.unique(np.linspace(0, last, _SHADOW_POSES, dtype=int)):
            state = self._state(index)
            hidden &= robot_mask(points, self._eye, state, self._cell, FITTINGS)
            if not hidden.any():
                break
        return hidden
