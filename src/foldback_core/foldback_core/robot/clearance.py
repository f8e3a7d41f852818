"""How near the arms come to each other and to the table, along a path of joint angles."""

import numpy as np
from numba import njit

from foldback_core.robot.baxter import BAXTER
from foldback_core.robot.body import Body, body_of, part_frames
from foldback_core.robot.model import RobotModel
from foldback_core.robot.separation import separation, separation_along
from foldback_core.types import Array


@njit(cache=True, inline="always")
def _moved(pose: Array, point: Array, row: int) -> float:
    return (
        pose[row, 0] * point[0] + pose[row, 1] * point[1] + pose[row, 2] * point[2] + pose[row, 3]
    )


@njit(cache=True)
def _place(pose: Array, points: Array, placed: Array) -> None:
    for i in range(len(points)):
        for row in range(3):
            placed[i, row] = _moved(pose, points[i], row)


@njit(cache=True)
def _with_open_fingers(body: Body) -> tuple[Array, Array]:
    """The corners and the centres."""
    corners, centres = body.corners.copy(), body.centres.copy()
    for k in np.flatnonzero(body.is_finger):
        _place(body.opened[k], body.corners[k], corners[k])
        _place(body.opened[k], body.centres[k : k + 1], centres[k : k + 1])
    return corners, centres


@njit(cache=True)
def _overlap(body: Body, frames: Array, k: int, own: Array, other: Array) -> float:
    """Minus how far `other` must move, along a normal of piece `k`, to be clear of it."""
    turn = np.zeros((3, 4))
    for row, column, inner in np.ndindex(3, 3, 3):
        turn[row, column] += (
            frames[body.arm[k], body.frame[k], row, inner] * body.opened[k, inner, column]
        )
    normals = np.empty((body.plane_counts[k], 3))
    _place(turn, body.planes[k, : len(normals)], normals)
    return separation_along(other, own, normals)


@njit(cache=True)
def _gaps(body: Body, path: Array, enough: float) -> Array:
    """Balls rule out most pairs of pieces, and only the rest have their corners placed."""
    local, local_centres = _with_open_fingers(body)
    corners, centres = np.empty_like(local), np.empty_like(local_centres)
    count, split, radii = len(local), np.searchsorted(body.arm, 1), body.radii
    gaps, placed_at = np.full(len(path), enough), np.full(count, -1)
    for step, frames in enumerate(path):
        for k in range(count):
            for row in range(3):
                centres[k, row] = _moved(frames[body.arm[k], body.frame[k]], local_centres[k], row)
        gap = enough
        for i in range(split - 1, -1, -1):
            for j in range(count - 1, split - 1, -1):
                apart = (centres[i, 0] - centres[j, 0]) ** 2 + (centres[i, 1] - centres[j, 1]) ** 2
                apart += (centres[i, 2] - centres[j, 2]) ** 2
                if apart > (max(gap, 0.0) + radii[i] + radii[j]) ** 2:
                    continue
                for k in (i, j):
                    if placed_at[k] != step:
                        pose, placed_at[k] = frames[body.arm[k], body.frame[k]], step
                        _place(pose, local[k, : body.corner_counts[k]], corners[k])
                left, right = (
                    corners[i, : body.corner_counts[i]],
                    corners[j, : body.corner_counts[j]],
                )
                found = separation(left, right, gap)
                if found < min(gap, 0.0):
                    found = max(found, _overlap(body, frames, i, left, right))
                    found = max(found, _overlap(body, frames, j, right, left))
                gap = min(gap, found)
        gaps[step] = gap
    return gaps


@njit(cache=True)
def _heights(body: Body, path: Array, among: Array) -> Array:
    """(N, 2) the least z of the pieces in the mask `among`, with the fingers open or closed."""
    heights = np.full((len(path), 2), np.inf)
    for corners, centres in ((body.corners, body.centres), _with_open_fingers(body)):
        for k in np.flatnonzero(among)[::-1]:
            for step in range(len(path)):
                pose, least = path[step, body.arm[k], body.frame[k]], heights[step, body.arm[k]]
                if _moved(pose, centres[k], 2) - body.radii[k] < least:
                    for i in range(body.corner_counts[k]):
                        least = min(least, _moved(pose, corners[k, i], 2))
                    heights[step, body.arm[k]] = least
        among = among & body.is_finger
    return heights


def _finger_heights(body: Body, frames: Array, offset: float, robot: RobotModel) -> Array:
    if robot.is_rigid:
        return _heights(body, frames, body.is_finger)
    return frames[:, :, robot.joint_count, 2] @ (0, 0, offset, 1)


def finger_heights(path: Array, offset: float, robot: RobotModel) -> Array:
    """(N, 2) for (N, 2, J) angles: the z that counts against each arm's floor.

    On a rigid arm that is the lowest point of either finger, open or closed. An arm with springs
    gives way, and there it is the point between the fingertips.
    """
    return _finger_heights(body_of(robot, offset), part_frames(path, offset, robot), offset, robot)


def clearances(
    path: Array, offset: float, robot: RobotModel = BAXTER, enough: float = np.inf
) -> tuple[Array, Array]:
    """For (N, 2, J) angles: (N,) the gap between the arms, and (N, 2) each arm's lowest z.

    The gap is with the fingers open, negative if the arms overlap, and at most `enough`. The height
    leaves out the stand and the first link, which may be beside the table and below it.
    """
    body, frames = body_of(robot, offset), part_frames(path, offset, robot)
    links = _heights(body, frames, (body.frame > 0) & ~body.is_finger)
    fingers = _finger_heights(body, frames, offset, robot)
    return _gaps(body, frames, float(enough)), np.minimum(links, fingers)
