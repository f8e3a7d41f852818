"""A checked way from any pose to the home pose."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.robot.clearance import clearances
from foldback_core.robot.kinematics import hands_in, solve_path
from foldback_core.robot.motion import check_joint_path, refusal
from foldback_core.types import ARMS, POSITION, Array, Joints, RobotState

_LIFT_HEIGHTS, _PARTING = (0.15, 0.1), 0.15
_OWN_SIDES = (0, 0.3, 0), (0, -0.3, 0)
_KNOTS = 6
_KNOT_ANGLE = 0.04


def path_home(state: RobotState, cell: Cell) -> Array:
    """(N, 2, J) knots: lift low hands off the cloth, then go home together, or else in turn.

    Arms that are in each other's way first draw apart, or one of them aside, back or up.
    """
    refused, home = [], cell.model.home
    for start in _starts(state, cell):
        free = start[-1]
        for via in (free, np.stack([home[0], free[1]]), np.stack([free[0], home[1]])):
            path = np.concatenate([start, _line(free, via), _line(via, home)])
            try:
                check_joint_path(path, cell)
            except FoldBackError as error:
                refused.append(error)
            else:
                return path if len(path) > 1 else np.stack([home, home])
    how = "by hand or from their pendants" if cell.controlled else "by their cuffs"
    raise refusal(
        f"none of {len(refused)} ways home is clear; guide the arms apart and up {how} "
        f"(the direct way: {refused[0]})"
    )


def _starts(state: RobotState, cell: Cell) -> Iterator[Array]:
    """Ways of getting free, the simplest first. A hand under the other arm can rise only so far."""
    for height in _LIFT_HEIGHTS:
        rises = np.maximum(np.add(cell.floor_z, height) - state.hands[:, 2], 0)
        yield (lift := _straight(state.joints, np.outer(rises, (0, 0, 1)), cell))
        # An arm that may be under the table's edge must not be swung about.
        if (clearances(lift[-1:], cell.fingertip_offset, cell.model)[1] > cell.floor_z).all():
            for shifts in _partings(state):
                yield np.concatenate([lift, _straight(lift[-1], shifts, cell)[1:]])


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
        angles, reached = solve_path(arm, poses, joints[arm], cell.fingertip_offset, cell.model)
        path = np.vstack([joints[arm], angles])
        smooth = np.abs(np.diff(path, axis=0)).max(axis=1) <= cell.limits.joint_jump
        usable = np.cumprod(reached & smooth).sum() if shifts[arm].any() else 0
        paths.append(path[np.minimum(np.arange(len(path)), usable)])
    return np.stack(paths, axis=1)


def _line(start: Joints, end: Joints) -> Array:
    count = int(np.ceil(np.abs(end - start).max() / _KNOT_ANGLE))
    return np.linspace(start, end, count + 1)[1:]
