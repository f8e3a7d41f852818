"""A checked way from any pose to the home pose."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.robot.clearance import clearances
from foldback_core.robot.kinematics import hands_in, path_frames, solve_path
from foldback_core.robot.motion import check_joint_path, refusal
from foldback_core.types import ARM_NAMES, ARMS, POSITION, QUATERNION, Array, Joints, RobotState

_LIFT_HEIGHTS = (0.15, 0.1)  # m
_PARTING = 0.15  # m
_OWN_SIDES = (0, 0.3, 0), (0, -0.3, 0)
_KNOTS = 6
_INWARD_KNOTS = 20
_KNOT_ANGLE = 0.04  # rad
_INWARD = (0.5, 0.8)
"""Shares of the straight way from each hand to its place at home."""
_SLACK = 1e-3  # m
_ASTRAY = 0.05
"""A hand that is farther outside the workspace was put there by hand, m."""


def path_home(
    state: RobotState, cell: Cell, require_clear: Callable[[Array], None] = lambda path: None
) -> Array:
    """(N, 2, J) knots: lift low hands off the cloth, then go home together, or else in turn.

    Arms that are in each other's way first draw apart, or one of them aside, back or up. Hands
    that would swing out of the workspace first go straight toward home. `require_clear` refuses
    a way that meets an obstacle.
    """
    refused, home = [], cell.model.home
    for path, leeway in _ways(state, cell):
        try:
            check_joint_path(path, cell)
            _check_workspace(path, cell, leeway)
            require_clear(path)
        except FoldBackError as error:
            refused.append(error)
        else:
            return path if len(path) > 1 else np.stack([home, home])
    how = "by hand or from their pendants" if cell.controlled else "by their cuffs"
    raise refusal(
        f"none of {len(refused)} ways home is clear; guide the arms apart and up {how} "
        f"(the direct way: {refused[0]})"
    )


def _ways(state: RobotState, cell: Cell) -> Iterator[tuple[Array, bool]]:
    """Each path, and whether a hand that is astray may go farther out on it before it comes in."""
    home = cell.model.home
    astray = _beyond(state.hands[:, POSITION], cell).max() > _ASTRAY
    for leeway in (False, True) if astray else (False,):
        for start in _starts(state, cell):
            free = start[-1]
            for via in (free, np.stack([home[0], free[1]]), np.stack([free[0], home[1]])):
                yield np.concatenate([start, _line(free, via), _line(via, home)]), leeway


def _beyond(tips: Array, cell: Cell) -> Array:
    """(..., 6) how far (..., 3) fingertips are past each face of the workspace, or 0."""
    box = cell.limits.workspace
    return np.maximum(np.concatenate([box.low - tips, tips - box.high], axis=-1), 0)


def _check_workspace(path: Array, cell: Cell, leeway: bool) -> None:
    """A hand that starts outside may go no farther out, and once inside it must stay there."""
    tips = path_frames(path, cell.fingertip_offset, cell.model)[:, :, -1, :3, 3]
    beyond = _beyond(tips, cell)
    farthest = beyond.max(axis=2)
    entered = np.logical_or.accumulate(farthest == 0)
    free = leeway & (farthest[0] > _ASTRAY) & ~entered
    allowed = np.where(entered[..., None], 0, beyond[0]) + _SLACK
    if len(outside := np.argwhere((beyond > allowed).any(axis=2) & ~free)):
        knot, arm = outside[0]
        box = cell.limits.workspace
        raise refusal(
            f"the {ARM_NAMES[arm]} hand would leave the workspace {box.low} to {box.high}, "
            f"at {tips[knot, arm].round(2).tolist()}"
        )


def _starts(state: RobotState, cell: Cell) -> Iterator[Array]:
    """Ways of getting free, the simplest first. A hand under the other arm can rise only so far."""
    for height in _LIFT_HEIGHTS:
        heights = np.minimum(np.add(cell.floor_z, height), cell.limits.workspace.high[2])
        rises = np.maximum(heights - state.hands[:, 2], 0)
        yield (lift := _straight(state.joints, np.outer(rises, (0, 0, 1)), cell))
        # An arm that may be under the table's edge must not be swung about.
        if (clearances(lift[-1:], cell.fingertip_offset, cell.model)[1] > cell.floor_z).all():
            for shifts in _partings(state):
                yield np.concatenate([lift, _straight(lift[-1], shifts, cell)[1:]])
            for share in _INWARD:
                yield np.concatenate([lift, _inward(lift[-1], share, cell)[1:]])


def _inward(joints: Joints, share: float, cell: Cell) -> Array:
    """From `joints`, both hands go that share of the straight way home, and turn as much."""
    start, end = hands_in(cell, joints), hands_in(cell, cell.model.home)
    poses = np.tile(start, (_INWARD_KNOTS, 1, 1))
    shares = np.linspace(0, share, _INWARD_KNOTS + 1)[1:]
    poses[..., POSITION] += shares[:, None, None] * (end - start)[:, POSITION]
    for arm in ARMS:
        ends = Rotation.from_quat([start[arm, QUATERNION], end[arm, QUATERNION]])
        poses[:, arm, QUATERNION] = Slerp([0, 1], ends)(shares).as_quat()
    return np.stack([_through(arm, poses[:, arm], joints[arm], cell) for arm in ARMS], axis=1)


def _partings(state: RobotState) -> Iterator[Array]:
    """(2, 3) shifts of the hands."""
    apart = (state.hands[0, POSITION] - state.hands[1, POSITION]) * (1, 1, 0)
    apart /= np.linalg.norm(apart) + 1e-9
    yield _PARTING * np.array([apart, -apart])
    for way, moving in product((_OWN_SIDES, (-_PARTING, 0, 0), (0, 0, _PARTING)), np.eye(2)):
        yield moving[:, None] * way


def _straight(joints: Joints, shifts: Array, cell: Cell) -> Array:
    """From `joints`, each hand goes by its shift for as far as the arm can follow smoothly."""
    if not shifts.any():
        return joints[None]
    paths = []
    for arm, hand in zip(ARMS, hands_in(cell, joints), strict=True):
        poses = np.tile(hand, (_KNOTS, 1))
        poses[:, POSITION] += np.linspace(0, shifts[arm], _KNOTS + 1)[1:]
        still = np.tile(joints[arm], (_KNOTS + 1, 1))
        paths.append(_through(arm, poses, joints[arm], cell) if shifts[arm].any() else still)
    return np.stack(paths, axis=1)


def _through(arm: int, poses: Array, start: Array, cell: Cell) -> Array:
    """`start` and the angles of each pose. The arm stays at the last that it reaches smoothly."""
    angles, reached = solve_path(arm, poses, start, cell.fingertip_offset, cell.model)
    path = np.vstack([start, angles])
    smooth = np.abs(np.diff(path, axis=0)).max(axis=1) <= cell.limits.joint_jump
    return path[np.minimum(np.arange(len(path)), np.cumprod(reached & smooth).sum())]


def _line(start: Joints, end: Joints) -> Array:
    count = int(np.ceil(np.abs(end - start).max() / _KNOT_ANGLE))
    return np.linspace(start, end, count + 1)[1:]
