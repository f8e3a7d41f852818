"""`joint_trajectory_controller`, with the tolerances that the UR driver gives it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory
from rclpy.node import Node
from scipy.interpolate import CubicHermiteSpline, make_interp_spline
from trajectory_msgs.msg import JointTrajectory

from foldback_core.robot.arms import TICK_SECONDS
from foldback_core.types import Array
from foldback_ros.messages.conversions import time_from_msg
from foldback_sim.ros.control.serving import ServedAction

PATH_TOLERANCE, GOAL_TOLERANCE, STOPPED_SPEED = 0.2, 0.1, 0.2
_Result = FollowJointTrajectory.Result
_CANCELED = _Result()
"""Its code is that of success."""
_PREEMPTED = _Result(error_code=_Result.INVALID_GOAL, error_string="preempted by a new goal")


def is_valid(trajectory: JointTrajectory, names: list[str], now: float) -> bool:
    """Whether a running controller of these joints would accept it."""
    points, count = trajectory.points, len(names)
    if sorted(trajectory.joint_names) != sorted(names) or not points:
        return False
    times, start = [time_from_msg(p.time_from_start) for p in points], trajectory.header.stamp
    return (
        all(len(p.positions) == count and len(p.velocities) in (0, count) for p in points)
        and not any(point.effort for point in points)
        and np.abs(points[-1].velocities).max(initial=0) <= np.finfo(np.float32).eps
        and bool((np.diff(times) > 0).all())
        and not 0 < time_from_msg(start) < now - times[-1]
    )


class TrajectoryController:
    """Without a goal it holds its last setpoint. It reads no tolerance from a goal."""

    def __init__(
        self,
        node: Node,
        action: str,
        names: list[str],
        positions: Array,
        nearest: Callable[[Array], Array],
    ) -> None:
        """`nearest` puts continuous joints' angles in the turns that the joints are in."""
        self._nearest = nearest
        self._names, self._now, self._running = names, 0.0, True
        self.setpoint = positions
        self.action = ServedAction(node, FollowJointTrajectory, action, self._accepts)

    def update(self, now: float, positions: Array, speeds: Array, running: bool) -> bool:
        """Move the setpoint on. Returns whether this cycle followed a goal, or ended one."""
        self._now, self._running = now, running
        goal, canceled = self.action.update(now, _PREEMPTED, _CANCELED)
        if goal:
            self._begin(goal.trajectory, positions, speeds)
        if canceled:
            self.setpoint = positions
        if not self.action.active:
            return canceled
        error = np.abs(self._path(min(now, self._end)) - positions).max()
        if not running:
            self._abort(positions, _Result.INVALID_GOAL, "the controller was deactivated")
        elif now < self._end and error > PATH_TOLERANCE:
            self._abort(positions, _Result.PATH_TOLERANCE_VIOLATED, "path tolerance violated")
        else:
            self.setpoint = self._path(min(now + TICK_SECONDS, self._end))
            if (
                now >= self._end
                and error <= GOAL_TOLERANCE
                and np.abs(speeds).max() <= STOPPED_SPEED
            ):
                self.action.end(now, "succeed", _Result())
        return True

    def _accepts(self, goal: Any) -> bool:
        return self._running and is_valid(goal.trajectory, self._names, self._now)

    def _begin(self, trajectory: JointTrajectory, positions: Array, speeds: Array) -> None:
        """From the measured state, through the points that still lie ahead."""
        order = [trajectory.joint_names.index(name) for name in self._names]
        start, points = time_from_msg(trajectory.header.stamp) or self._now, trajectory.points
        times = np.array([start + time_from_msg(point.time_from_start) for point in points])
        times[-1] = self._end = max(times[-1], self._now + TICK_SECONDS)
        ahead = times > self._now
        angles = np.array([point.positions for point in points])[ahead][:, order]
        angles += self._nearest(angles[0]) - angles[0]
        times, angles = np.append(self._now, times[ahead]), np.vstack([positions, angles])
        if all(point.velocities for point in points):
            slopes = np.array([point.velocities for point in points])[ahead][:, order]
            self._path = CubicHermiteSpline(times, angles, np.vstack([speeds, slopes]))
        else:
            self._path = make_interp_spline(times, angles, k=1)

    def _abort(self, positions: Array, code: int, why: str) -> None:
        self.setpoint = positions
        self.action.end(self._now, "abort", _Result(error_code=code, error_string=why))
