"""Slows a joint path wherever it would accelerate too hard, by TOPP-RA. The path is unchanged."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.interpolate import PPoly
from toppra import ParametrizeConstAccel
from toppra.algorithm import TOPPRA
from toppra.constraint import JointAccelerationConstraint, JointVelocityConstraint
from toppra.interpolator import AbstractGeometricPath

from foldback_core.robot.arms import TICK_SECONDS
from foldback_core.types import Array

_GRID_STEPS = 6  # in each piece of the spline
_PIECE_END = 0.999  # of a piece: its curvature there differs from the next piece's
_GRID_MARGIN = 0.97  # of the limit, since TOPP-RA enforces it only at the grid's points
_UNLIMITED = 1e4


class _ClockedPath(AbstractGeometricPath):
    """A spline's joints, and last its own time, whose speed limit of 1 keeps it from hurrying."""

    def __init__(self, spline: PPoly) -> None:
        self._spline = spline

    def __call__(self, path_positions: Array, order: int = 0) -> Array:
        times = np.atleast_1d(path_positions)
        clock = times if order == 0 else np.full(len(times), float(order == 1))
        return np.column_stack([self._spline(times, order).reshape(len(times), -1), clock])

    @property
    def dof(self) -> int:
        return self._spline.c[0, 0].size + 1

    @property
    def path_interval(self) -> Array:
        return self._spline.x[[0, -1]]


def sample_within(spline: PPoly, limit: float) -> Array:
    """A position a tick along a cubic that starts and ends at rest, less the first.

    No joint accelerates by more than `limit`, in rad/s², and no part runs faster than the spline.
    """
    times_at, duration = (lambda times: times), spline.x[-1]
    if np.abs(spline(_grid(spline), 2)).max() > limit:
        times_at, duration = _retimed(spline, _GRID_MARGIN * limit)
    ticks = int(np.ceil(duration / TICK_SECONDS))
    while True:
        stream = spline(times_at(np.linspace(0, duration, ticks + 1)))
        at_rest = np.concatenate([stream[:1], stream, stream[-1:]])
        peak = np.abs(np.diff(at_rest, 2, axis=0)).max() / TICK_SECONDS**2
        if peak <= limit:
            return stream[1:]
        ticks = max(ticks + 1, int(ticks * np.sqrt(peak / limit)))


def _grid(spline: PPoly) -> Array:
    shares = np.append(np.arange(_GRID_STEPS) / _GRID_STEPS, _PIECE_END)
    pieces = [start + shares * (end - start) for start, end in pairwise(spline.x)]
    return np.append(pieces, spline.x[-1])


def _retimed(spline: PPoly, limit: float) -> tuple[Callable[[Array], Array], float]:
    """The spline's time as a function of the new time, and the new duration."""
    path, grid = _ClockedPath(spline), _grid(spline)
    joints = np.ones(path.dof - 1)
    constraints = [
        JointVelocityConstraint(np.append(_UNLIMITED * joints, 1.0)),
        JointAccelerationConstraint(np.append(limit * joints, _UNLIMITED)),
    ]
    _, speeds, _ = TOPPRA(constraints, path, grid, "seidel").compute_parameterization(0, 0)
    if speeds is None or not (speeds[1:] + speeds[:-1] > 0).all():
        return (lambda times: times), spline.x[-1]  # The caller then slows the whole of it.
    timing = ParametrizeConstAccel(path, grid, speeds)
    return (lambda times: np.minimum(timing(times)[:, -1], spline.x[-1])), timing.duration
