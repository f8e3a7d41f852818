"""The space that the arms take up, as convex pieces packed for compiled code."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from foldback_core.robot.convex import Piece, convex_pieces
from foldback_core.robot.kinematics import path_frames
from foldback_core.robot.model import RobotModel
from foldback_core.robot.shapes import BASE, Part
from foldback_core.types import Array, Joints

_LEAST_STRETCH = 0.1


class Body(NamedTuple):
    """K pieces, the left arm's first. Each is in its frame, with the gripper closed."""

    arm: Array
    frame: Array
    is_finger: Array
    opened: Array
    """(K, 4, 4) as a `Part`'s."""
    corners: Array
    """(K, V, 3) of which `corner_counts` are used."""
    corner_counts: Array
    planes: Array
    """(K, P, 4) as a `Piece`'s, of which `plane_counts` are used."""
    plane_counts: Array
    centres: Array
    radii: Array
    """Of a ball that holds each."""


def _with_fingers_to(offset: float, robot: RobotModel, parts: list[Part]) -> list[Part]:
    """Baxter's fingers come in several lengths, and it reports which it has."""
    root = min(part.shape.vertices[:, 2].min() for part in parts if part.is_finger)
    stretch = np.eye(4)
    stretch[2, 2] = max((offset - root) / (robot.fingertip_offset - root), _LEAST_STRETCH)
    stretch[2, 3] = offset - robot.fingertip_offset * stretch[2, 2]
    return [replace(p, shape=p.shape.placed(stretch)) if p.is_finger else p for p in parts]


def _padded(arrays: list[Array]) -> tuple[Array, Array]:
    counts = np.array([len(each) for each in arrays])
    return np.array([np.resize(each, (counts.max(), each.shape[1])) for each in arrays]), counts


@lru_cache(maxsize=16)
def body_of(robot: RobotModel, offset: float) -> Body:
    """`offset` is from the hand to the fingertips."""
    known: dict[bytes, list[Piece]] = {}
    rows = []
    for arm, parts in enumerate(robot.parts):
        usual = offset == robot.fingertip_offset
        for part in parts if usual else _with_fingers_to(offset, robot, parts):
            if (key := part.shape.vertices.tobytes()) not in known:
                known[key] = convex_pieces(part.shape)
            rows += [(arm, part.frame, part.is_finger, part.opened, *each) for each in known[key]]
    arms, frames, is_finger, opened, corner_lists, plane_lists = map(list, zip(*rows, strict=True))
    corners, corner_counts = _padded(corner_lists)
    planes, plane_counts = _padded(plane_lists)
    centres = (corners.min(axis=1) + corners.max(axis=1)) / 2
    return Body(
        np.array(arms),
        np.array(frames),
        np.array(is_finger),
        np.array(opened),
        corners,
        corner_counts,
        planes,
        plane_counts,
        centres,
        np.linalg.norm(corners - centres[:, None], axis=2).max(axis=1),
    )


def part_frames(path: Array, offset: float, robot: RobotModel) -> Array:
    """`path_frames`, with `base` in place of the fingertips, so that a part's frame indexes it."""
    frames = path_frames(path, offset, robot)
    frames[:, :, BASE] = np.eye(4)
    return frames


def opened_by(opened: Array, opening: Array) -> Array:
    """(K, 4, 4) the motions of parts whose grippers are (K,) open, from 0 to 1."""
    return np.eye(4) + opening[:, None, None] * (opened - np.eye(4))


def piece_poses(joints: Joints, opening: Array, offset: float, robot: RobotModel) -> Array:
    """(K, 4, 4) in `base`, of the pieces of `body_of`. `opening` is (2,), from 0 to 1."""
    body = body_of(robot, offset)
    frames = part_frames(np.asarray(joints)[None], offset, robot)[0, body.arm, body.frame]
    return frames @ opened_by(body.opened, opening[body.arm])


def centres_at(body: Body, poses: Array) -> Array:
    """(K, 3) in `base`."""
    return np.einsum("kij,kj->ki", poses[:, :3, :3], body.centres) + poses[:, :3, 3]
