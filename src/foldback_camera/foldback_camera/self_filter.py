"""Which points of a cloud are the robot's own arms, and how far the others are from them.

Neighbours in a frame are near in space, so points are taken in blocks, and the box around a block
rules out most pieces of the robot.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from foldback_core.cell import Cell
from foldback_core.robot.body import body_of, centres_at, piece_poses
from foldback_core.types import GRIPPER, Array, Points, RobotState

_LINK_MARGIN = 0.010
"""Added to the margin around all but the fingers, m."""
_FINGER_GRAZE = 0.006
"""A line of sight this near a finger may give a flying pixel, m."""
_LINK_GRAZE = 0.010
"""m"""
_BLOCK = 64
_SHORTFALL = np.float32(0.85)
"""A piece's planes give at least this share of the true distance."""
_ZERO: Any = np.float32(0)
_HALF = np.float32(0.5)
_ONE: Any = np.float32(1)
_TINY: Any = np.float32(1e-9)
_FAR = np.float32(1e9)
_Vector = tuple[Any, Any, Any]
_kernel = njit(cache=True, fastmath={"nnan", "nsz", "contract", "reassoc"}, error_model="numpy")
_inlined = njit(inline="always")


class _Solids(NamedTuple):
    """A `Body`'s pieces in one pose: in `base`, and in single precision."""

    planes: Array
    plane_counts: Array
    centres: Array
    radii: Array


@_inlined
def _load(xyz: Array, first: int, block: Array) -> None:
    """Fill (3, _BLOCK) with points from `first` on. What is over keeps the points before."""
    part = xyz[3 * first :]
    for i in range(min(len(part) // 3, _BLOCK)):
        block[0, i], block[1, i], block[2, i] = part[3 * i], part[3 * i + 1], part[3 * i + 2]


@_kernel
def _box(block: Array, scores: Array) -> tuple[_Vector, _Vector]:
    """The centre and half sizes of the box around the points that score over 0."""
    x0 = y0 = z0 = _FAR
    x1 = y1 = z1 = -_FAR
    for i in range(len(scores)):
        skip = _ZERO if scores[i] > 0 else _FAR + _FAR
        x, y, z = block[0, i], block[1, i], block[2, i]
        x0, y0, z0 = min(x0, x + skip), min(y0, y + skip), min(z0, z + skip)
        x1, y1, z1 = max(x1, x - skip), max(y1, y - skip), max(z1, z - skip)
    half = _HALF * (x1 - x0), _HALF * (y1 - y0), _HALF * (z1 - z0)
    return (x0 + half[0], y0 + half[1], z0 + half[2]), half


@_inlined
def _length(vector: _Vector) -> float:
    return np.sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2])


@_inlined
def _height(planes: Array, k: int, p: int, point: _Vector) -> float:
    height = planes[k, p, 0] * point[0] + planes[k, p, 1] * point[1]
    return height + planes[k, p, 2] * point[2] + planes[k, p, 3]


@_inlined
def _least_height(planes: Array, k: int, p: int, centre: _Vector, half: _Vector) -> float:
    depth = abs(planes[k, p, 0]) * half[0] + abs(planes[k, p, 1]) * half[1]
    return _height(planes, k, p, centre) - depth - abs(planes[k, p, 2]) * half[2]


@_inlined
def _is_near(planes: Array, k: int, count: int, centre: _Vector, half: _Vector, gap: float) -> bool:
    """Whether a box may be within `gap` of piece `k`."""
    p = 0
    while p < count and _least_height(planes, k, p, centre, half) < gap:
        p += 1
    return p == count


@_inlined
def _may_meet(
    planes: Array, k: int, count: int, eye: _Vector, centre: _Vector, half: _Vector, growth: float
) -> bool:
    """Whether a line from `eye` into a box may meet piece `k`, grown by so much."""
    come_in, leave = _ZERO, _ONE
    for p in range(count):
        before = _height(planes, k, p, eye) - growth
        after = _least_height(planes, k, p, centre, half) - growth
        if before > 0:
            come_in = max(come_in, before / max(before - after, _TINY))
        elif after > 0:
            leave = min(leave, before / (before - after))
        if come_in > leave:
            break
    return come_in <= leave


@_inlined
def _raise(
    highest: Array, block: Array, planes: Array, k: int, p: int, less: float, scale: float
) -> None:
    """Raise `highest` to each point's height over a plane, less `less` and times `scale`."""
    a, b, c = scale * planes[k, p, 0], scale * planes[k, p, 1], scale * planes[k, p, 2]
    d = scale * (planes[k, p, 3] - less)
    for i in range(len(highest)):
        highest[i] = max(highest[i], a * block[0, i] + b * block[1, i] + c * block[2, i] + d)


@_kernel
def _mask(points: Points, eye: _Vector, solids: _Solids, margins: Array, grazes: Array) -> Array:
    """A line of sight meets a piece if it has come in by every plane before it leaves by one.

    It crosses a plane at 1 / (1 - ratio) of its length, where the ratio is of the point's height
    over that plane to the eye's.
    """
    planes, counts, centres, radii = solids
    toward = (centres - np.array(eye)).T.copy()
    reaches = radii + np.maximum(margins, grazes) / _SHORTFALL
    ranges, room = (toward * toward).sum(axis=0), np.empty(len(radii), np.float32)
    kept, xyz = np.ones(len(points) + _BLOCK, np.float32), points.ravel()
    block = np.zeros((3, _BLOCK), np.float32)
    highest, leave = block[0].copy(), block[0].copy()
    for first in range(0, len(points), _BLOCK):
        _load(xyz, first, block)
        keep = kept[first : first + _BLOCK]
        centre, half = _box(block, keep)
        dx, dy, dz = centre[0] - eye[0], centre[1] - eye[1], centre[2] - eye[2]
        length, radius = dx * dx + dy * dy + dz * dz + _TINY, _length(half)
        for k in range(len(radii)):
            along = toward[0, k] * dx + toward[1, k] * dy + toward[2, k] * dz
            share, reach = min(max(along / length, _ZERO), _ONE), reaches[k] + radius
            room[k] = ranges[k] - share * (along + along - share * length) - reach * reach
        touched = False
        for k in range(len(radii)):
            if room[k] < 0 and _is_near(planes, k, counts[k], centre, half, margins[k]):
                highest[:] = -_FAR
                for p in range(counts[k]):
                    _raise(highest, block, planes, k, p, margins[k], _ONE)
                for i in range(len(keep)):
                    keep[i] = min(keep[i], highest[i])
                touched = True
        if touched:
            centre, half = _box(block, keep)
        for k in range(len(radii)):
            if room[k] < 0 <= half[0] and _may_meet(
                planes, k, counts[k], eye, centre, half, grazes[k]
            ):
                highest[:], leave[:] = -_FAR, _ZERO
                for p in range(counts[k]):
                    of_eye = _height(planes, k, p, eye) - grazes[k]
                    scale = _ONE / (abs(of_eye) + _TINY)
                    if of_eye > 0:
                        _raise(highest, block, planes, k, p, grazes[k], scale)
                    else:
                        _raise(leave, block, planes, k, p, grazes[k], scale)
                for i in range(len(keep) if highest[0] > -_FAR else 0):
                    keep[i] = min(keep[i], highest[i] + leave[i])
                centre, half = _box(block, keep)
    return kept[: len(points)] <= 0


@_kernel
def _distances(points: Points, solids: _Solids, within: float) -> Array:
    planes, counts, centres, radii = solids
    found, xyz = np.full(len(points) + _BLOCK, within, np.float32), points.ravel()
    block, highest = np.zeros((3, _BLOCK), np.float32), np.empty(_BLOCK, np.float32)
    for first in range(0, len(points), _BLOCK):
        _load(xyz, first, block)
        least = found[first : first + _BLOCK]
        centre, half = _box(block, least)
        (x, y, z), reach = centre, _length(half) + within
        for k in range(len(radii)):
            apart = (centres[k, 0] - x) ** 2 + (centres[k, 1] - y) ** 2 + (centres[k, 2] - z) ** 2
            if apart < (radii[k] + reach) ** 2 and _is_near(
                planes, k, counts[k], centre, half, within
            ):
                highest[:] = 0
                for p in range(counts[k]):
                    _raise(highest, block, planes, k, p, _ZERO, _ONE)
                for i in range(len(least)):
                    least[i] = min(least[i], highest[i])
    return found[: len(points)]


def _single(values: Array) -> Array:
    return np.ascontiguousarray(values, np.float32)


def _solids(state: RobotState, cell: Cell) -> _Solids:
    opening = np.clip(1 - state.hands[:, GRIPPER], 0, 1)
    body = body_of(cell.model, cell.fingertip_offset)
    poses = piece_poses(state.joints, opening, cell.fingertip_offset, cell.model)
    planes, centres = body.planes @ np.linalg.inv(poses), centres_at(body, poses)
    return _Solids(_single(planes), body.plane_counts, _single(centres), _single(body.radii))


def robot_mask(points: Points, eye: Array, state: RobotState, cell: Cell, margin: float) -> Array:
    """(N,) which finite points in `base` are the robot's. It is quickest in image order.

    They are within `margin` of a finger, or a little more of a link. Or the camera at `eye` saw
    them through the robot or just past its edge, where depth flies between robot and background.
    """
    is_finger = body_of(cell.model, cell.fingertip_offset).is_finger
    margins = _single(np.where(is_finger, margin, margin + _LINK_MARGIN))
    grazes = _single(np.where(is_finger, _FINGER_GRAZE, _LINK_GRAZE))
    return _mask(_single(points), tuple(_single(eye)), _solids(state, cell), margins, grazes)


def robot_distances(points: Points, state: RobotState, cell: Cell, within: float) -> Array:
    """(N,) float32, how far finite points in `base` are from the robot: from 0 inside to `within`.

    Off an edge or a corner it may be up to an eighth short.
    """
    return _distances(_single(points), _solids(state, cell), _ONE * within)
