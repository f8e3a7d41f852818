"""How near the arms come to each other and to the table, along a path of joint angles."""

from functools import cache

import numpy as np
from numba import njit

from foldback_core.robot.baxter import HOME
from foldback_core.robot.body import RADII, arm_axes
from foldback_core.robot.kinematics import link_frames, path_frames
from foldback_core.types import LEFT, Array

_FRAME_OF = np.minimum(np.arange(len(RADII)), 7)
"""The palm and the fingers move with the hand."""


@cache
def _local_axes(offset: float) -> Array:
    """(11, 4, 2): each cylinder's ends in its own frame, as columns, with the fingers open."""
    ends = np.insert(arm_axes(LEFT, HOME[LEFT], 1.0, offset), 3, 1.0, axis=2)
    return np.linalg.solve(link_frames(LEFT, HOME[LEFT], offset)[_FRAME_OF], ends.swapaxes(1, 2))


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


def clearances(path: Array, offset: float) -> tuple[Array, Array]:
    """For (N, 2, 7) angles: (N,) the gap between the arms, and (N, 2) each arm's lowest z.

    The gap treats links as capsules. The height is of the links' rims and the fingertips' centre.
    """
    frames = path_frames(path, offset)
    links = frames[:, :, _FRAME_OF, :3]
    axes = np.ascontiguousarray((links @ _local_axes(offset)).swapaxes(-1, -2))
    rims = axes[..., 2].min(axis=-1) - RADII * np.hypot(links[..., 0, 2], links[..., 1, 2])
    return _gaps(axes, RADII), np.minimum(rims[..., :-2].min(axis=-1), frames[:, :, 8, 2, 3])
