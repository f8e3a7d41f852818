"""Forward and inverse kinematics of the arms, to the fingertips.

A repair solves some hundreds of poses while the arms wait, which takes ikpy seconds, so this is
a compiled damped least-squares solver. The tests compare it with ikpy on the vendor's URDF.
"""

import numpy as np
from numba import njit
from scipy.spatial.transform import Rotation

from foldback_core.cell import Cell
from foldback_core.errors import bad_input
from foldback_core.robot.baxter import BAXTER, CHAINS
from foldback_core.robot.model import ANGLE_TOLERANCE, RobotModel
from foldback_core.types import ARMS, POSITION, QUATERNION, Array, Hands, Joints

POSITION_TOLERANCE = 0.001
_LIMIT_MARGIN = 0.02
_ITERATIONS = 80
_LOOSE_WEIGHT = 0.01
"""Of an angle against a distance, for an arm that cannot hold every orientation."""
_CONVERGED_DISTANCE, _CONVERGED_ANGLE = 2e-5, 2e-4
_REST_GAIN, _REST_ITERATIONS = 0.04, 2
_LEAST_DAMPING, _DAMPING_GAIN = 1e-4, 0.05
_MOST_JOINT_STEP = 0.3
_TILT_BY_REACH = (0.2, 0.4, 0.7, 0.9, 1.05), (-28, -2, 21, 42, 62)
"""Distances from the shoulder in metres, and the hand's tilt away from it there, in degrees."""
_RAISED_BY_HEIGHT, _RAISED_TILT = ((0.3, 0.7), (0.0, 1.0)), 88
_LEAN_BY_REACH = (0.6, 1.0), (0.22, 0.0)


@njit(cache=True)
def _place_links(chain: Array, angles: Array, offset: float, frames: Array) -> None:
    """Fill the top three rows of (J + 2, 4, 4) `frames`."""
    hand = len(angles)
    for link in range(hand + 1):
        for row in range(3):
            for column in range(4):
                total = chain[0, row, column] if link == 0 else 0.0
                for k in range(4 if link else 0):
                    total += frames[link - 1, row, k] * chain[link, k, column]
                frames[link, row, column] = total
        if link < hand:
            cos, sin = np.cos(angles[link]), np.sin(angles[link])
            for row in range(3):
                x, y = frames[link, row, 0], frames[link, row, 1]
                frames[link, row, 0], frames[link, row, 1] = cos * x + sin * y, cos * y - sin * x
    for row in range(3):
        for column in range(4):
            frames[hand + 1, row, column] = frames[hand, row, column]
        frames[hand + 1, row, 3] += offset * frames[hand, row, 2]


@njit(cache=True)
def _frames(chain: Array, angles: Array, offset: float) -> Array:
    frames = np.zeros((len(angles) + 2, 4, 4))
    frames[:, 3, 3] = 1.0
    _place_links(chain, angles, offset, frames)
    return frames


@njit(cache=True)
def _pose_error(tip: Array, target: Array, error: Array) -> tuple[float, float]:
    """Fill the (6,) twist from `tip` toward `target`. Returns their distance and angle."""
    squared = trace = 0.0
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        error[i], error[3 + i] = target[i, 3] - tip[i, 3], 0.0
        squared += error[i] ** 2
        for axis in range(3):
            error[3 + i] += 0.5 * (tip[j, axis] * target[k, axis] - tip[k, axis] * target[j, axis])
            trace += tip[i, axis] * target[i, axis]
    return np.sqrt(squared), np.arccos(min(1.0, max(-1.0, (trace - 1) / 2)))


@njit(cache=True)
def _fill_jacobian(frames: Array, jacobian: Array) -> None:
    tip = len(frames) - 1
    for joint in range(tip - 1):
        for i in range(3):
            j, k = (i + 1) % 3, (i + 2) % 3
            jacobian[i, joint] = frames[joint, j, 2] * (frames[tip, k, 3] - frames[joint, k, 3])
            jacobian[i, joint] -= frames[joint, k, 2] * (frames[tip, j, 3] - frames[joint, j, 3])
            jacobian[3 + i, joint] = frames[joint, i, 2]


@njit(cache=True)
def _add_damped_step(
    jacobian: Array, error: Array, damping: float, system: Array, step: Array
) -> None:
    """Add to `step` what makes it cancel `error`. `system` is (6, 7) room for the elimination.

    LAPACK's overhead on a system this small is several times the arithmetic.
    """
    for i in range(6):
        system[i, 6] = error[i]
        for j in range(6):
            system[i, j] = damping * (i == j)
        for joint in range(len(step)):
            system[i, 6] -= jacobian[i, joint] * step[joint]
            for j in range(i, 6):
                system[i, j] += jacobian[i, joint] * jacobian[j, joint]
    for i in range(6):
        for j in range(i + 1, 6):
            factor = system[i, j] / system[i, i]
            for k in range(j, 7):
                system[j, k] -= factor * system[i, k]
    for i in range(5, -1, -1):
        for j in range(i + 1, 6):
            system[i, 6] -= system[i, j] * system[j, 6]
        system[i, 6] /= system[i, i]
        for joint in range(len(step)):
            step[joint] += jacobian[i, joint] * system[i, 6]


@njit(cache=True)
def _descend(
    chain: Array,
    targets: Array,
    angles: Array,
    rest: Array,
    offset: float,
    lower: Array,
    upper: Array,
    tolerance: float,
) -> tuple[Array, Array]:
    """From `angles` to each of (T, 3, 4) `targets` in turn: the angles, and whether they reach."""
    count = len(angles)
    path, reached = np.empty((len(targets), count)), np.empty(len(targets), np.bool_)
    frames, error, step = _frames(chain, angles, offset), np.empty(6), np.empty(count)
    jacobian, system = np.empty((6, count)), np.empty((6, 7))
    for index, target in enumerate(targets):
        for iteration in range(_ITERATIONS):
            distance, angle = _pose_error(frames[count + 1], target, error)
            converged = distance < _CONVERGED_DISTANCE and angle < _CONVERGED_ANGLE
            if converged or iteration == _ITERATIONS - 1:
                break
            _fill_jacobian(frames, jacobian)
            if tolerance > ANGLE_TOLERANCE:
                jacobian[3:] *= _LOOSE_WEIGHT
                error[3:] *= _LOOSE_WEIGHT
            # The spare freedom leans toward `rest`, so that the elbow does not wander over a fold.
            gain = _REST_GAIN if iteration < _REST_ITERATIONS else 0.0
            for joint in range(count):
                step[joint] = (rest[joint] - angles[joint]) * gain
            damping = _LEAST_DAMPING + _DAMPING_GAIN * distance**2
            _add_damped_step(jacobian, error, damping, system, step)
            scale = min(1.0, _MOST_JOINT_STEP / (max(step.max(), -step.min()) + 1e-12))
            for joint in range(count):
                moved = max(angles[joint] + scale * step[joint], lower[joint] + _LIMIT_MARGIN)
                angles[joint] = min(moved, upper[joint] - _LIMIT_MARGIN)
            _place_links(chain, angles, offset, frames)
        path[index] = angles
        reached[index] = distance < POSITION_TOLERANCE and angle < tolerance
    return path, reached


@njit(cache=True)
def _frames_along(chains: Array, path: Array, offset: float) -> Array:
    frames = np.zeros((len(path), 2, path.shape[2] + 2, 4, 4))
    frames[..., 3, 3] = 1.0
    for step, arm in np.ndindex(len(path), 2):
        _place_links(chains[arm], path[step, arm], offset, frames[step, arm])
    return frames


def _angles(values: Array, robot: RobotModel) -> Array:
    """The kernels check no bounds."""
    if (angles := np.ascontiguousarray(values, float)).shape[-1] != robot.joint_count:
        raise bad_input(
            f"got {angles.shape[-1]} angles an arm, and {robot.name} has {robot.joint_count}"
        )
    return angles


def path_frames(path: Array, offset: float, robot: RobotModel = BAXTER) -> Array:
    """(N, 2, J + 2, 4, 4) both arms' `link_frames` along (N, 2, J) angles."""
    return _frames_along(robot.chains, _angles(path, robot), offset)


def link_frames(
    arm: int, angles: Array, offset: float | None = None, robot: RobotModel = BAXTER
) -> Array:
    """(J + 2, 4, 4) in `base`: the moving links, the hand and the fingertips.

    `offset` is from the hand to the fingertips, if that is not the robot's usual.
    """
    return _frames(robot.chains[arm], _angles(angles, robot), offset or robot.fingertip_offset)


def hands_at(
    joints: Joints, closed: Array, offset: float | None = None, robot: RobotModel = BAXTER
) -> Hands:
    """Both fingertips' poses at `joints`, with the (2,) gripper values appended."""
    tips = np.stack([link_frames(arm, joints[arm], offset, robot)[-1] for arm in ARMS])
    quaternions = Rotation.from_matrix(tips[:, :3, :3]).as_quat()
    return np.column_stack([tips[:, :3, 3], quaternions, closed])


def hands_in(cell: Cell, joints: Joints, closed: Array | None = None) -> Hands:
    """`hands_at` for a cell's robot and fingers. The grippers are open unless `closed` says."""
    closed = np.zeros(2) if closed is None else closed
    return hands_at(joints, closed, cell.fingertip_offset, cell.model)


def solve_path(
    arm: int, poses: Array, seed: Array, offset: float | None = None, robot: RobotModel = BAXTER
) -> tuple[Array, Array]:
    """Joint angles (T, J) for fingertip poses (T, 7 or more), each seeded by the one before.

    Also returns (T,) whether forward kinematics confirms each answer. A seed just outside the
    joint limits, as real encoders give, is clipped.
    """
    targets = np.empty((len(poses), 3, 4))
    targets[:, :, :3] = Rotation.from_quat(poses[:, QUATERNION]).as_matrix()
    targets[:, :, 3] = poses[:, POSITION]
    limits, offset = (robot.lower[arm], robot.upper[arm]), offset or robot.fingertip_offset
    angles, rest = np.clip(_angles(seed, robot), *limits), robot.posture[arm]
    return _descend(
        robot.chains[arm], targets, angles, rest, offset, *limits, robot.angle_tolerance
    )


def reaching_orientation(arm: int, positions: Array) -> Rotation:
    """The hand's comfortable orientation at each of (T, 3) fingertip positions.

    Pointing straight down, Baxter reaches only 0.6 m ahead. So the hand tilts away from the
    shoulder as it reaches out, and leans a little so that the wrist stays on its own side.
    High above the table it comes nearly level. That suits other arms that stand
    about where Baxter's do.
    """
    outward = positions[:, :2] - CHAINS[arm, 0, :2, 3]
    reach = np.linalg.norm(outward, axis=1, keepdims=True)
    tilt = np.interp(reach, *_TILT_BY_REACH)
    tilt = np.radians(
        tilt + (_RAISED_TILT - tilt) * np.interp(positions[:, 2:], *_RAISED_BY_HEIGHT)
    )
    z = np.column_stack([np.sin(tilt) * outward / np.maximum(reach, 1e-6), -np.cos(tilt)])
    z[:, 1] -= np.sign(CHAINS[arm, 0, 1, 3]) * np.interp(reach[:, 0], *_LEAN_BY_REACH)
    # Pitch about `base`'s y, then roll about the hand's x, so that the hand's z lies along `z`.
    pitch = np.arctan2(z[:, 0], z[:, 2]) % (2 * np.pi)
    roll = np.arctan2(-z[:, 1], np.hypot(z[:, 0], z[:, 2]))
    halves = np.stack([pitch, roll]) / 2
    (cp, cr), (sp, sr) = np.cos(halves), np.sin(halves)
    return Rotation.from_quat(np.column_stack([cp * sr, sp * cr, -sp * sr, cp * cr]))
