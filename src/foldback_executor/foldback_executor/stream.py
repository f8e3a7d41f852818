"""From knots in joint space to a smooth stream of position commands, one per tick."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator

from foldback_core.robot.arms import TICK_SECONDS
from foldback_core.robot.model import RobotModel
from foldback_core.types import Array, Joints
from foldback_executor.acceleration import sample_within

_PEAK_OVER_MEAN = 1.5
_KNOT_TICKS = 5


def peak_speed(robot: RobotModel) -> Array:
    """(2, J) rad/s at a speed scale of 1. The margin lets a lagging arm catch up."""
    return np.minimum(0.9 * robot.max_speed, 2.0)


def stream_through(
    knots: Array, seconds: Array | float, speed_scale: float, robot: RobotModel, acceleration: float
) -> Array:
    """(M, 2, J) commands through (N, 2, J) knots, from rest to rest.

    Each interval takes its `seconds`, or longer where a joint would be too fast, or would pass
    `acceleration`, in rad/s². The spline is monotone between knots, so no joint overshoots.
    """
    knots = np.clip(knots, robot.lower, robot.upper)
    needed = (_PEAK_OVER_MEAN * np.abs(np.diff(knots, axis=0)) / peak_speed(robot)).max(axis=(1, 2))
    times = np.concatenate([[0.0], np.cumsum(np.maximum(needed, seconds) / speed_scale)])
    slopes = PchipInterpolator(times, knots)(times, 1)
    slopes[[0, -1]] = 0.0
    return sample_within(CubicHermiteSpline(times, knots, slopes), acceleration)


def rest_of(stream: Array, start: Joints, robot: RobotModel, acceleration: float) -> Array:
    """`stream` for arms that stand at `start`, near its first row. It is nowhere faster."""
    rows = np.append(np.arange(_KNOT_TICKS, len(stream) - 1, _KNOT_TICKS), len(stream) - 1)
    knots = np.concatenate([start[None], stream[rows]])
    return stream_through(knots, _KNOT_TICKS * TICK_SECONDS, 1.0, robot, acceleration)
