"""What the camera saw of the arms in one pose, and where their surface should be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from foldback_core.robot.baxter import BAXTER
from foldback_core.robot.body import RADII, arm_axes
from foldback_core.robot.model import RobotModel
from foldback_core.types import ARMS, Array, Cloud, Joints, Points

_SAME_SURFACE = 0.025
_MAX_RANGE = 2.5
_NOISE_FLOOR, _NOISE_AT_A_METRE = 0.015, 0.008
"""Stereo's noise grows with the square of the range."""
_NEIGHBOUR_SEARCH = {"distance_upper_bound": 0.07, "eps": 0.3}
_MAX_POINTS = 30_000


@dataclass(frozen=True, eq=False)
class View:
    """One pose of the arms."""

    points: Points
    """What differs from the empty cell, in the optical frame and in random order."""
    axes: Array
    """(2, K, 2, 3) in `base`: the cylinders of both arms, as `arm_axes` gives them."""
    robot: RobotModel = BAXTER

    @property
    def fingertips(self) -> Array:
        """(2, 3) in `base`, by the encoders."""
        return self.axes[:, -2:, 1].mean(axis=1)


@dataclass(frozen=True, eq=False)
class Nearest:
    """For each of some points, the nearest place on the arms."""

    distance: Array
    """(N,) negative inside."""
    normal: Array
    """(N, 3) outward."""
    arm: Array
    link: Array
    side: Array
    """(N,) whether it is on a cylinder's side and not an end."""


def valid_points(cloud: Cloud) -> Points:
    """The (N, 3) finite points."""
    points = cloud.points.reshape(-1, 3)
    return points[np.isfinite(points).all(axis=1)].astype(float)


def averaged(clouds: Sequence[Cloud]) -> Cloud:
    """The last of some clouds of a still scene, with less noise if they are organised alike."""
    last = clouds[-1]
    if last.points.ndim != 3 or any(cloud.points.shape != last.points.shape for cloud in clouds):
        return last
    readings = np.stack([cloud.points for cloud in clouds])
    # A pixel on an edge may see now the near surface and now the far: those are not mixed.
    alike = np.linalg.norm(readings - last.points, axis=-1, keepdims=True) < _SAME_SURFACE
    with np.errstate(invalid="ignore"):
        points = np.where(alike, readings, 0).sum(axis=0) / alike.sum(axis=0, dtype=np.float32)
    return replace(last, points=points)


def view_of(
    points: Points,
    joints: Joints,
    fingertip_offset: float,
    empty: KDTree | None = None,
    robot: RobotModel = BAXTER,
) -> View:
    """Both grippers are open. Points that are also in `empty`, the bare cell, are left out."""
    points = np.random.default_rng(0).permutation(points)
    points = points[np.linalg.norm(points, axis=1) < _MAX_RANGE]
    if empty is not None:
        noise = _NOISE_FLOOR + _NOISE_AT_A_METRE * np.sum(points**2, axis=1)
        points = points[empty.query(points, **_NEIGHBOUR_SEARCH)[0] > noise]
    axes = [arm_axes(arm, joints[arm], 1.0, fingertip_offset, robot) for arm in ARMS]
    return View(points[:_MAX_POINTS], np.stack(axes), robot)


def nearest_surface(points: Points, axes: Array, radii: Array = RADII) -> Nearest:
    """`axes` is (N, 2, K, 2, 3): for each point, the arms of its view."""
    centres, spans = axes.mean(axis=3), axes[..., 1, :] - axes[..., 0, :]
    lengths = np.sqrt(np.einsum("...i,...i", spans, spans))
    directions, offsets = spans / lengths[..., None], points[:, None, None] - centres
    along = np.einsum("...i,...i", offsets, directions)
    across = offsets - along[..., None] * directions
    from_axis = np.sqrt(np.einsum("...i,...i", across, across)) + 1e-9
    past_side, past_end = from_axis - radii, np.abs(along) - lengths / 2
    outside = np.hypot(np.maximum(past_side, 0), np.maximum(past_end, 0))
    distance = outside + np.minimum(np.maximum(past_side, past_end), 0)

    arm, link = np.divmod(distance.reshape(len(points), 2 * len(radii)).argmin(axis=1), len(radii))
    at = (np.arange(len(points)), arm, link)
    side = past_side[at] > past_end[at]
    rim = (past_side[at] > 0) & (past_end[at] > 0)
    sideways = np.where(rim, past_side[at] / (outside[at] + 1e-12), side)
    endways = np.where(rim, past_end[at] / (outside[at] + 1e-12), ~side) * np.sign(along[at])
    normal = (sideways / from_axis[at])[:, None] * across[at] + endways[:, None] * directions[at]
    return Nearest(distance[at], normal, arm, link, side)
