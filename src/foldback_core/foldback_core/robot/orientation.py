"""How each hand is turned, chosen from the robot's own kinematics.

A rigid hand meets the table with both fingers only if they close along a level line. That leaves
two angles. The hand faces away from its own shoulder, which keeps the two wrists apart and needs no
more than five joints. Its tilt from straight down is the one nearest to `_PREFERRED_TILT` that the
arm reaches with room to spare.
"""

from functools import lru_cache

import numpy as np
from scipy.ndimage import distance_transform_edt, label, map_coordinates
from scipy.spatial.transform import Rotation

from foldback_core.cell import TABLE_MIDDLE, TABLE_Z, Cell
from foldback_core.robot.kinematics import link_frames, reaching_orientation, solve_path
from foldback_core.robot.model import RobotModel
from foldback_core.types import ARMS, POSITION, QUATERNION, Array

_PREFERRED_TILT = np.radians(25)
"""The wrists then clear each other, and a camera in front sees under the hands."""
_SPARE_TILT = np.radians(15)
"""Kept from either end of the range that the arm reaches."""
_TILTS = np.radians(np.arange(-30, 91, 7.5))
"""Of the folding area, m."""
_BEARINGS = np.linspace(-1.0, 1.0, 3)
"""From a shoulder, beside the bearing of `TABLE_MIDDLE`, rad."""
_REACHES = np.arange(0.1, 1.3, 0.05)
"""From a shoulder, over the table, m."""
_HEIGHTS = TABLE_Z + np.arange(0.0, 0.61, 0.1)
_MOST_SPLAY = 0.6
"""rad"""
_MOST_GEARING = 2.5
"""No joint of a wrist that turns freely turns more than this many times as far as its hand."""
_FREE_SHARE = 0.8
"""Of the places near the table, at which that must hold."""
_NEAR = 0.06
"""Hands begin to splay when they are this much more than their width apart, m."""
_SPLAY_SPAN = 0.12
"""And have done so once they are this much nearer, m."""
_SETTLING = 0.05
"""A hand that starts turned otherwise has e times less to turn after going this far, m."""
_LEVEL_BELOW = 0.02
"""Fingertips this near their floor are level, m."""
_FREE_ABOVE = 0.08
"""And from this height they are as the plan has them, m."""
_MOST_ROLL = 0.4
"""A hand that is rolled farther is meant to be, rad."""


def hand_orientation(
    arm: int, positions: Array, cell: Cell, others: Array | None = None
) -> Rotation:
    """The orientation that suits this cell's arm at each of (T, 3) fingertip positions.

    `others` are the other hand's positions meanwhile.
    """
    robot = cell.model
    if not robot.is_rigid:
        return reaching_orientation(arm, positions)
    shoulder, ahead = _shoulder(arm, robot)
    x, y = (positions[:, :2] - shoulder).T
    bearings = (np.arctan2(y, x) - ahead + np.pi) % (2 * np.pi) - np.pi
    places = zip(
        (bearings, np.hypot(x, y), positions[:, 2]), (_BEARINGS, _REACHES, _HEIGHTS), strict=True
    )
    indices = [np.interp(values, axis, range(len(axis))) for values, axis in places]
    tilts = map_coordinates(_tilt_table(arm, robot), indices, order=1, mode="nearest")
    bearings += ahead
    if others is not None and _turns_freely(arm, robot):
        bearings += _splay(bearings, others - positions, _hand_width(arm, robot))
    return _facing(bearings, tilts, arm, robot)


def oriented(poses: Array, cell: Cell) -> Array:
    """(N, 2, 7) poses as this cell's robot takes them. The first is the measured pose, and stays.

    Baxter keeps a plan's orientations. Any other robot takes its own, unless its section says
    `orientation: planned`.
    """
    if not cell.model.is_rigid:
        return poses
    if cell.model.settings.orientation == "planned":
        return np.concatenate([poses[:1], _levelled(poses[1:], cell.floor_z)])
    poses = poses.copy()
    for arm in ARMS:
        positions = poses[:, arm, POSITION]
        own = hand_orientation(arm, positions, cell, poses[:, 1 - arm, POSITION])
        astray = (own[0].inv() * Rotation.from_quat(poses[0, arm, QUATERNION])).as_rotvec()
        steps = np.linalg.norm(np.diff(positions, axis=0, prepend=positions[:1]), axis=1)
        left = np.exp(-np.cumsum(steps) / _SETTLING)
        poses[:, arm, QUATERNION] = (own * Rotation.from_rotvec(np.outer(left, astray))).as_quat()
    return poses


def _shoulder(arm: int, robot: RobotModel) -> tuple[Array, float]:
    """The x and y of the arm's first joint, and the bearing from there of the table's middle."""
    shoulder = robot.chains[arm, 0, :2, 3]
    x, y = TABLE_MIDDLE - shoulder
    return shoulder, float(np.arctan2(y, x))


def _place(shoulder: Array, bearing: float, reach: int, height: int) -> Array:
    """(3,) the position at these indices of `_REACHES` and `_HEIGHTS`."""
    outward = _REACHES[reach] * np.array([np.cos(bearing), np.sin(bearing)])
    return np.array([*(shoulder + outward), _HEIGHTS[height]])


def _splay(bearings: Array, to_other: Array, width: float) -> Array:
    """How far a hand turns to face the other, so that its wrist swings out of the other's way."""
    distances = np.linalg.norm(to_other, axis=1) + 1e-9
    beside = (to_other[:, 1] * np.cos(bearings) - to_other[:, 0] * np.sin(bearings)) / distances
    return _MOST_SPLAY * beside * np.clip((width + _NEAR - distances) / _SPLAY_SPAN, 0, 1)


@lru_cache(maxsize=16)
def _turns_freely(arm: int, robot: RobotModel) -> bool:
    """Whether the hand can splay near the table. A wrist that is almost straight there cannot."""
    shoulder, ahead = _shoulder(arm, robot)
    table, free = _tilt_table(arm, robot)[len(_BEARINGS) // 2], []
    bearings = ahead + np.array([0, _MOST_SPLAY / 4])
    for reach, height in np.ndindex(len(_REACHES), 2):
        turns = _facing(bearings, np.full(2, table[reach, height]), arm, robot).as_quat()
        poses = np.hstack([np.tile(_place(shoulder, ahead, reach, height), (2, 1)), turns])
        path, reached = solve_path(arm, poses, robot.home[arm], None, robot)
        if reached[0]:
            gearing = np.abs(path[1] - path[0]).max() / np.ptp(bearings)
            free.append(reached[1] and gearing <= _MOST_GEARING)
    return bool(free) and bool(np.mean(free) >= _FREE_SHARE)


@lru_cache(maxsize=16)
def _hand_width(arm: int, robot: RobotModel) -> float:
    """Along the line on which its fingers close, with them open, m."""
    own = [part for part in robot.parts[arm] if part.frame == robot.joint_count]
    return float(np.ptp(np.concatenate([p.shape.placed(p.opened).vertices[:, 1] for p in own])))


def _facing(bearings: Array, tilts: Array, arm: int, robot: RobotModel) -> Rotation:
    """Of the two ways round that the fingers can be, the one that is nearer to home's."""
    _, ahead = _shoulder(arm, robot)
    closing = link_frames(arm, robot.home[arm], None, robot)[-1, :2, 1]
    half_turn = np.pi * (closing @ (-np.sin(ahead), np.cos(ahead)) < 0)
    angles = np.column_stack([bearings, np.pi - tilts, np.full(len(tilts), half_turn)])
    return Rotation.from_euler("ZYZ", angles)


@lru_cache(maxsize=16)
def _tilt_table(arm: int, robot: RobotModel) -> Array:
    """The tilt by bearing, reach and height. A place out of reach takes that of the nearest."""
    shoulder, ahead = _shoulder(arm, robot)
    length = np.linalg.norm(robot.chains[arm, 1:, :3, 3], axis=1).sum() + robot.fingertip_offset
    table = np.full((len(_BEARINGS), len(_REACHES), len(_HEIGHTS)), np.nan)
    for index, bearing in enumerate(ahead + _BEARINGS):
        turns = _facing(np.full(len(_TILTS), bearing), _TILTS, arm, robot).as_quat()
        for reach, height in np.ndindex(table.shape[1:]):
            place = _place(shoulder, bearing, reach, height)
            if np.linalg.norm(place - robot.chains[arm, 0, :3, 3]) < length:
                table[index, reach, height] = _best_tilt(arm, place, turns, robot)
    if np.isnan(table).all():
        return np.full(table.shape, _PREFERRED_TILT)
    nearest = distance_transform_edt(np.isnan(table), (10, 1, 2), False, return_indices=True)
    return table[tuple(nearest)]


def _best_tilt(arm: int, place: Array, turns: Array, robot: RobotModel) -> float:
    """Within the widest range of `_TILTS`, whose quaternions are `turns`, that the arm reaches.

    NaN if it reaches the place in none.
    """
    poses = np.hstack([np.tile(place, (len(turns), 1)), turns])

    reached = [solve_path(arm, pose[None], robot.home[arm], None, robot)[1][0] for pose in poses]
    runs, count = label(reached)
    if not count:
        return np.nan
    low, high = _TILTS[runs == 1 + np.bincount(runs)[1:].argmax()][[0, -1]]
    room = min(_SPARE_TILT, (high - low) / 2)
    return float(np.clip(_PREFERRED_TILT, low + room, high - room))


def _levelled(poses: Array, floor_z: tuple[float, float]) -> Array:
    """(N, 2, 7) poses, with the direction in which the fingers close made level near the table."""
    turns = Rotation.from_quat(poses[..., QUATERNION].reshape(-1, 4))
    closing = turns.apply((0, 1, 0))
    shares = np.interp(poses[..., 2] - floor_z, (_LEVEL_BELOW, _FREE_ABOVE), (1, 0)).ravel()
    angles = shares * np.arcsin(np.clip(closing[:, 2], -np.sin(_MOST_ROLL), np.sin(_MOST_ROLL)))
    axes = np.cross((0, 0, 1), closing)
    axes /= np.linalg.norm(axes, axis=1, keepdims=True) + 1e-12
    quaternions = (Rotation.from_rotvec(angles[:, None] * axes) * turns).as_quat()
    return np.concatenate([poses[..., :3], quaternions.reshape(-1, 2, 4)], axis=2)
