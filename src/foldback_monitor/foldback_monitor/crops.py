"""The region at the fingertips that the monitor looks at."""

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Box
from foldback_core.types import ARM_NAMES, POSITION, QUATERNION, Array, Observation, Points

CROP = Box(low=(-0.04, -0.04, -0.03), high=(0.04, 0.04, 0.05))
"""In the gripper's frame, whose z runs out past the fingertips."""
_VIEW_RADIUS = 0.04
_LEAST_RAYS = 8
_MOST_HIDDEN = 0.7
_OCCLUDER_DISTANCE = 0.07


def in_gripper_frame(points: Points, pose: Array) -> Points:
    return (points - pose[POSITION]) @ Rotation.from_quat(pose[QUATERNION]).as_matrix()


def within(local: Points, box: Box) -> Array:
    """(N,) which points, in the gripper's frame, lie in `box`."""
    return np.all((local >= box.low) & (local <= box.high), axis=1)


def crop(points: Points, pose: Array, box: Box) -> Points:
    """Those of the points, still in `base`, that lie in `box` for a gripper at `pose`."""
    reach = np.linalg.norm(np.abs([box.low, box.high]).max(axis=0))
    for axis in (1, 0):
        points = points.take(np.flatnonzero(abs(points[:, axis] - float(pose[axis])) <= reach), 0)
    return points[within(in_gripper_frame(points, pose), box)]


def _between(points: Points, normals: Array, origin: Array) -> Points:
    """Those in front of both planes through `origin`, as seen from it."""
    for normal in normals:
        points = points.take(np.flatnonzero(points @ normal > float(origin @ normal)), 0)
    return points - origin


def require_view(observation: Observation, arm: int) -> None:
    """Refuse to judge unless the camera saw the fingertips' surroundings, or past them."""
    name, state = ARM_NAMES[arm], observation.state
    if observation.stamp < state.stamp:
        raise FoldBackError(
            ErrorCode.VIEW_BLOCKED,
            f"the view of the {name} hand is {state.stamp - observation.stamp:.2f} s older than "
            "the motion that it should show",
        )
    sight_line = state.hands[arm, POSITION] - observation.viewpoint
    distance = float(np.linalg.norm(sight_line))
    beside = np.cross(sight_line, (0.01, 0.0, 1.0))
    beside *= distance / np.linalg.norm(beside) / _VIEW_RADIUS
    # A wedge around the sight line holds the cone, and takes two products to find.
    planes = np.array([sight_line / distance + side * beside for side in (-1, 1)], np.float32)

    def depths(points: Points) -> Array:
        rays = _between(points, planes, observation.viewpoint)
        along = rays @ sight_line / distance
        across = np.einsum("ij,ij->i", rays, rays) - along**2
        return along[(along > 0) & (across < (along * _VIEW_RADIUS / distance) ** 2)]

    seen = depths(observation.dense), depths(observation.robot)
    by_others, by_robot = ((each < distance - _OCCLUDER_DISTANCE).sum() for each in seen)
    if (count := sum(map(len, seen))) < _LEAST_RAYS:
        why = "it gets no depth there, as when someone leans into its view"
    elif by_others + by_robot > _MOST_HIDDEN * count:
        why = f"{'an arm' if by_robot > by_others else 'cloth or something else'} is in the way"
    else:
        return
    raise FoldBackError(
        ErrorCode.VIEW_BLOCKED, f"the camera cannot see the {name} fingertips: {why}"
    )
