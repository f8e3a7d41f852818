"""Forward and inverse kinematics of Baxter's arms, to the fingertips.

A repair solves some hundreds of poses while the arms wait, which takes ikpy seconds, so this is
a compiled damped least-squares solver. The tests compare it with ikpy on the vendor's URDF.
"""

import numpy as np
from numba import njit
from scipy.spatial.transform import Rotation

from foldback_core.robot.baxter import CHAINS, FINGERTIP_OFFSET, HOME, LOWER, UPPER
from foldback_core.types import ARMS, POSITION, QUATERNION, Array, Hands, Joints

POSITION_TOLERANCE = 0.001
ANGLE_TOLERANCE = 0.02
_LIMIT_MARGIN = 0.02


@njit(cache=True)
def _frames(chain: Array, angles: Array, offset: float) -> Array:
    frames = np.zeros((9, 4, 4))
    parent = np.eye(4)
    for link in range(8):
        frame = frames[link]
        for row in range(4):
            for column in range(4):
                for k in range(4):
                    frame[row, column] += parent[row, k] * chain[link, k, column]
        if link < 7:
            cos, sin = np.cos(angles[link]), np.sin(angles[link])
            for row in range(3):
                x, y = frame[row, 0], frame[row, 1]
                frame[row, 0], frame[row, 1] = cos * x + sin * y, cos * y - sin * x
        parent = frame
    frames[8] = frames[7]
    frames[8, :3, 3] += offset * frames[7, :3, 2]
    return frames


@njit(cache=True)
def _descend(chain: Array, target: Array, angles: Array, rest: Array, offset: float) -> bool:
    """Move `angles` to reach the (3, 4) `target`, and say whether they do."""
    jacobian, error = np.empty((6, 7)), np.empty(6)
    for iteration in range(80):
        frames = _frames(chain, angles, offset)
        tip = frames[8]
        error[:3] = target[:, 3] - tip[:3, 3]
        error[3:] = 0.0
        trace = 0.0
        for axis in range(3):
            error[3:] += 0.5 * np.cross(tip[:3, axis], target[:, axis])
            trace += np.sum(tip[:3, axis] * target[:, axis])
        distance = np.linalg.norm(error[:3])
        angle = np.arccos(min(1.0, max(-1.0, (trace - 1) / 2)))
        if (distance < 2e-5 and angle < 2e-4) or iteration == 79:
            break
        for joint in range(7):
            axis_of_joint = frames[joint, :3, 2]
            jacobian[:3, joint] = np.cross(axis_of_joint, tip[:3, 3] - frames[joint, :3, 3])
            jacobian[3:, joint] = axis_of_joint
        # The spare freedom leans toward `rest`, so that the elbow does not wander over a fold.
        lean = (rest - angles) * (0.04 if iteration < 2 else 0.0)
        damping = 1e-4 + 0.05 * distance**2
        gram = jacobian @ jacobian.T + damping * np.eye(6)
        step = lean + jacobian.T @ np.linalg.solve(gram, error - jacobian @ lean)
        angles += step * min(1.0, 0.3 / (np.abs(step).max() + 1e-12))
        angles[:] = np.minimum(np.maximum(angles, LOWER + _LIMIT_MARGIN), UPPER - _LIMIT_MARGIN)
    return bool(distance < POSITION_TOLERANCE and angle < ANGLE_TOLERANCE)


@njit(cache=True)
def _frames_along(chains: Array, path: Array, offset: float) -> Array:
    frames = np.empty((len(path), 2, 9, 4, 4))
    for step, arm in np.ndindex(len(path), 2):
        frames[step, arm] = _frames(chains[arm], path[step, arm], offset)
    return frames


def path_frames(path: Array, offset: float) -> Array:
    """(N, 2, 9, 4, 4) both arms' `link_frames` along (N, 2, 7) angles."""
    return _frames_along(CHAINS, np.ascontiguousarray(path, float), offset)


def link_frames(arm: int, angles: Array, offset: float = FINGERTIP_OFFSET) -> Array:
    """(9, 4, 4) in `base`: the seven moving links, the hand and the fingertips."""
    return _frames(CHAINS[arm], np.ascontiguousarray(angles, float), offset)


def hands_at(joints: Joints, closed: Array, offset: float = FINGERTIP_OFFSET) -> Hands:
    """Both fingertips' poses at `joints`, with the (2,) gripper values appended."""
    tips = np.stack([link_frames(arm, joints[arm], offset)[8] for arm in ARMS])
    quaternions = Rotation.from_matrix(tips[:, :3, :3]).as_quat()
    return np.column_stack([tips[:, :3, 3], quaternions, closed])


def solve_path(
    arm: int, poses: Array, seed: Array, offset: float = FINGERTIP_OFFSET
) -> tuple[Array, Array]:
    """Joint angles (T, 7) for fingertip poses (T, 7 or more), each seeded by the one before.

    Also returns (T,) whether forward kinematics confirms each answer. A seed just outside the
    joint limits, as real encoders give, is clipped.
    """
    targets = np.empty((len(poses), 3, 4))
    targets[:, :, :3] = Rotation.from_quat(poses[:, QUATERNION]).as_matrix()
    targets[:, :, 3] = poses[:, POSITION]
    angles = np.clip(np.asarray(seed, float), LOWER, UPPER)
    path, reached = np.empty((len(poses), 7)), np.empty(len(poses), bool)
    for step, target in enumerate(targets):
        reached[step] = _descend(CHAINS[arm], target, angles, HOME[arm], offset)
        path[step] = angles
    return path, reached


def reaching_orientation(arm: int, positions: Array) -> Rotation:
    """The hand's comfortable orientation at each of (T, 3) fingertip positions.

    Pointing straight down, Baxter reaches only 0.6 m ahead. So the hand tilts away from the
    shoulder as it reaches out, and leans a little so that the wrist stays on its own side.
    """
    outward = positions[:, :2] - CHAINS[arm, 0, :2, 3]
    reach = np.linalg.norm(outward, axis=1, keepdims=True)
    tilt = np.radians(np.interp(reach, [0.2, 0.4, 0.7, 0.9, 1.05], [-28, -2, 21, 42, 62]))
    z = np.column_stack([np.sin(tilt) * outward / np.maximum(reach, 1e-6), -np.cos(tilt)])
    z[:, 1] -= np.sign(CHAINS[arm, 0, 1, 3]) * np.interp(reach[:, 0], [0.6, 1.0], [0.22, 0.0])
    # Pitch about `base`'s y, then roll about the hand's x, so that the hand's z lies along `z`.
    pitch = np.arctan2(z[:, 0], z[:, 2]) % (2 * np.pi)
    roll = np.arctan2(-z[:, 1], np.hypot(z[:, 0], z[:, 2]))
    halves = np.stack([pitch, roll]) / 2
    (cp, cr), (sp, sr) = np.cos(halves), np.sin(halves)
    return Rotation.from_quat(np.column_stack([cp * sr, sp * cr, -sp * sr, cp * cr]))
