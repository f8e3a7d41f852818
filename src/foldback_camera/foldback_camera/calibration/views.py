"""What the camera saw of the arms in one pose, and where their surface should be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from foldback_core.cell import Cell
from foldback_core.robot.body import Body, body_of, piece_poses
from foldback_core.robot.kinematics import hands_in
from foldback_core.types import POSITION, Array, Cloud, Joints, Points

_SAME_SURFACE = 0.025
"""m"""
_MAX_RANGE = 2.5
"""m"""
_NOISE_FLOOR = 0.015
"""m"""
_NOISE_AT_A_METRE = 0.008
"""m. Stereo's noise grows with the square of the range."""
_NEIGHBOUR_SEARCH = {"distance_upper_bound": 0.07, "eps": 0.3}
_MAX_POINTS = 30_000


@dataclass(frozen=True, eq=False)
class View:
    """One pose of the arms."""

    points: Points
    """What differs from the empty cell, in the optical frame and in random order."""
    body: Body
    poses: Array
    """(K, 4, 4) of the body's pieces in `base`, by the encoders."""
    fingertips: Array
    """(2, 3) likewise."""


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


def view_of(points: Points, joints: Joints, cell: Cell, empty: KDTree | None = None) -> View:
    """Both grippers are open. Points that are also in `empty`, the bare cell, are left out."""
    points = np.random.default_rng(0).permutation(points)
    points = points[np.linalg.norm(points, axis=1) < _MAX_RANGE]
    if empty is not None:
        noise = _NOISE_FLOOR + _NOISE_AT_A_METRE * np.sum(points**2, axis=1)
        points = points[empty.query(points, **_NEIGHBOUR_SEARCH)[0] > noise]
    body = body_of(cell.model, cell.fingertip_offset)
    poses = piece_poses(joints, np.ones(2), cell.fingertip_offset, cell.model)
    return View(points[:_MAX_POINTS], body, poses, hands_in(cell, joints)[:, POSITION])
