"""How near the arms come to each other and to the table, along a path of joint angles."""

from functools import lru_cache

import numpy as np
from numba import njit

from foldback_core.robot.baxter import BAXTER
from foldback_core.robot.body import local_axes
from foldback_core.robot.kinematics import path_frames
from foldback_core.robot.model import RobotModel
from foldback_core.types import Array


@lru_cache(maxsize=16)
def open_axes(robot: RobotModel, offset: float) -> tuple[Array, Array]:
    """`local_axes` with the fingers open, and the ends as homogeneous columns: (2, K, 4, 2)."""
    frames, ends = local_axes(robot, offset)
    ends = np.insert(ends, 3, 1.0, axis=3)
    ends[:, -2:, :, 1] = np.array([[1], [-1]]) * (robot.radii[-1] + robot.finger_travel)
    return frames, np.ascontiguousarray(ends.swapaxes(2, 3))


@njit(cache=True)
def _distance(first: Array, second: Array) -> float:
    """Between two segments, each (2, 3)."""
    uu = uv = vv = uw = vw = ww = 0.0
    for axis in range(3):
        u, v = first[1, axis] - first[0, axis], second[1, axis] - second[0, axis]
        w = first[0, axis] - second[0, axis]
        uu, uv, vv = uu + u * u, uv + u * v, vv + v * v
        uw, vw, ww = uw + u * w, vw + v * w, ww + w * w
    s = min(1.0, max(0.0, (uv * vw - vv * uw) / max(uu * vv - uv * uv, 1e-18)))
    t = min(1.0, max(0.0, (uv * s + vw) / max(vv, 1e-18)))
    s = min(1.0, max(0.0, (uv * t - uw) / max(uu, 1e-18)))
    return np.sqrt(max(0.0, ww + s * s * uu + t * t * vv + 2 * (s * uw - t * vw - s * t * uv)))


@njit(cache=True)
def _gaps(axes: Array, radii: Array) -> Array:
    gaps = np.full(len(axes), np.inf)
    for step in range(len(axes)):
        for left in range(len(radii)):
            for right in range(len(radii)):
                apart = _distance(axes[step, 0, left], axes[step, 1, right])
                gaps[step] = min(gaps[step], apart - radii[left] - radii[right])
    return gaps


def clearances(path: Array, offset: float, robot: RobotModel = BAXTER) -> tuple[Array, Array]:
    """For (N, 2, J) angles: (N,) the gap between the arms, and (N, 2) each arm's lowest z.

    The gap treats links as capsules. The height is of the links' rims and the fingertips' centre.
    It leaves out the first link, which may stand beside the table and below it.
    """
    frames, (frame_of, ends) = path_frames(path, offset, robot), open_axes(robot, offset)
    axes = np.ascontiguousarray((frames[:, :, frame_of, :3] @ ends).swapaxes(-1, -2))
    along = axes[..., 1, :] - axes[..., 0, :]
    flat = along[..., 0] ** 2 + along[..., 1] ** 2
    rims = axes[..., 2].min(axis=-1) - robot.radii * np.sqrt(
        flat / (flat + along[..., 2] ** 2 + 1e-18)
    )
    lowest = rims[..., np.searchsorted(frame_of, 1) : -2].min(axis=-1, initial=np.inf)
    return _gaps(axes, robot.radii), np.minimum(lowest, frames[:, :, -1, 2, 3])
