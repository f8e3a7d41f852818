"""The camera's pose from views of a board that is fixed to each hand in turn.

OpenCV's hand-eye solver gives a first guess. The pose is then fitted to every corner, together with
the board's place on each hand, its printed size, and how far the arms are from their model.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from foldback_camera.calibration.board import CORNERS
from foldback_camera.calibration.registration import (
    APART_SPREAD,
    MAX_UNCERTAINTY,
    SIDES,
    Registration,
    check_residual,
    refusal,
)
from foldback_core.types import ARMS, Array

_LEAST_TURN = 0.08
"""The standard deviation of the board's turns, about the axis on which they tell least, rad."""
_CORNER_ERROR = 0.001
"""m"""
_SCALE_SPREAD = 0.05
_HOLD_STILL = "Keep the board flat, and fixed to the hand"
_TURN_MORE = "Tilt and turn the hand by 20 degrees or more between poses, each time another way"


class BoardView(NamedTuple):
    arm: int
    hand: Array
    """(4, 4) the fingertips' pose in `base`, by the encoders."""
    rays: Array
    """(28, 2) of the board's corners."""


def _matrix(pose: Array) -> Array:
    """(4, 4) of a rotation vector and a position."""
    turn = Rotation.from_rotvec(pose[:3]).as_matrix()
    return np.vstack([np.column_stack([turn, pose[3:]]), (0, 0, 0, 1)])


def _vector(matrix: Array) -> Array:
    return np.append(Rotation.from_matrix(matrix[:3, :3]).as_rotvec(), matrix[:3, 3])


def _board_in_camera(view: BoardView) -> Array:
    _, turn, position = cv2.solvePnP(CORNERS, view.rays, np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP)
    return _matrix(np.append(turn, position))


def _turn_spread(views: Sequence[BoardView]) -> float:
    """Only by turning does a hand show how far from it the board is."""
    turns = [np.array([view.hand[:3, :3] for view in views if view.arm == arm]) for arm in ARMS]
    changes = np.concatenate([each - each.mean(axis=0) for each in turns])
    return float(np.linalg.svd(changes.reshape(-1, 3), compute_uv=False)[-1] / len(views) ** 0.5)


def _first_guess(views: Sequence[BoardView], boards: Array) -> Array:
    """The camera's pose, the board's on each hand, the arms' offset and the error of scale."""
    by_arm = [[index for index, view in enumerate(views) if view.arm == arm] for arm in ARMS]
    bases, guesses = np.linalg.inv([view.hand for view in views]), []
    for own in by_arm:
        turn, position = cv2.calibrateHandEye(
            list(bases[own, :3, :3]),
            list(bases[own, :3, 3]),
            list(boards[own, :3, :3]),
            list(boards[own, :3, 3]),
            method=cv2.CALIB_HAND_EYE_PARK,
        )
        if np.isfinite(turn).all() and np.linalg.det(turn) > 0:
            camera = _matrix(np.append(Rotation.from_matrix(turn).as_rotvec(), position))
            on_hands = bases @ camera @ boards
            scatter = sum(on_hands[each, :3, 3].var(axis=0).sum() for each in by_arm)
            poses_on_hands = [_vector(on_hands[each[0]]) for each in by_arm]
            guesses.append(
                (scatter, np.concatenate([_vector(camera), *poses_on_hands, np.zeros(4)]))
            )
    if not guesses:
        raise refusal(f"the board's poses do not fit the hands'. {_TURN_MORE}")
    return min(guesses, key=lambda guess: guess[0])[1]


def _corners_in_base(values: Array, views: Sequence[BoardView]) -> Array:
    """(V, 28, 3) by the encoders."""
    on_hands, apart, scale = values[6:18].reshape(2, 6), values[18:21], 1 + values[21]
    arms = [view.arm for view in views]
    poses = np.array([view.hand for view in views]) @ np.array([*map(_matrix, on_hands)])[arms]
    origins = poses[:, :3, 3] + np.outer(SIDES[arms], apart)
    return scale * CORNERS @ poses[:, :3, :3].swapaxes(1, 2) + origins[:, None]


def register_board(views: Sequence[BoardView]) -> Registration:
    """Find the camera from three or more views with each hand, or raise `NOT_CALIBRATED`."""
    if (spread := _turn_spread(views)) < _LEAST_TURN:
        raise refusal(f"the board was hardly turned. {_TURN_MORE}")
    boards, rays = np.array([*map(_board_in_camera, views)]), np.array([v.rays for v in views])

    def misses(values: Array) -> Array:
        camera = _matrix(values[:6])
        seen = (_corners_in_base(values, views) - camera[:3, 3]) @ camera[:3, :3]
        across = (seen[..., :2] / seen[..., 2:] - rays) * boards[:, None, 2, 3:]
        priors = values[18:21] / APART_SPREAD, values[21:] / _SCALE_SPREAD
        return np.concatenate([across.ravel() / _CORNER_ERROR, *priors])

    values = least_squares(misses, _first_guess(views, boards), loss="soft_l1", x_scale="jac").x
    rotation, position = Rotation.from_rotvec(values[:3]), values[3:6]
    seen = rotation.apply((1 + values[21]) * boards[:, :3, 3]) + position
    fitted = seen - _corners_in_base(values, views).mean(axis=1)
    errors = fitted + np.outer(SIDES[[view.arm for view in views]], values[18:21])
    uncertainty = float(fitted.std() / (spread * len(views) ** 0.5))
    check_residual(found := Registration(rotation, position, errors, uncertainty), _HOLD_STILL)
    if uncertainty > MAX_UNCERTAINTY:
        raise refusal(
            f"the board leaves its position uncertain by {1000 * uncertainty:.1f} mm, and the "
            f"limit is {1000 * MAX_UNCERTAINTY:.1f} mm. {_HOLD_STILL}. {_TURN_MORE}"
        )
    return found
