"""The pieces that a simulated cell is drawn from."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from foldback_core.types import Array

_SIDES = 12


class Kind(IntEnum):
    """What a surface truly is. It is for teachers and scorers, never for a fold."""

    ROOM = 0
    TABLE = 1
    CLOTH = 2
    ROBOT = 3
    THING = 4


class Texture(NamedTuple):
    image: Array
    """(X, Y, 3) RGB 0..1."""
    corners: Array
    """(F, 3, 2) where each triangle's corners are in the image."""


class Part(NamedTuple):
    kind: Kind
    vertices: Array
    """(V, 3) in `base`."""
    faces: Array
    """(F, 3)"""
    colors: Array
    """(3,) or (F, 3) RGB 0..1. They multiply the texture, if there is one."""
    texture: Texture | None = None
    shiny: bool = False


def sheet(kind: Kind, low: Array, high: Array, z: float, image: Array) -> Part:
    """A level rectangle between two corners' x and y, over which an (X, Y, 3) image is spread."""
    shares, faces = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]), np.array([[0, 1, 2], [0, 2, 3]])
    vertices = np.column_stack([low + shares * (high - low), np.full(4, z)])
    texture = Texture(image, (shares * image.shape[:2])[faces].astype(float))
    return Part(kind, vertices, faces, np.ones(3), texture)


def _between_rings(first: Array, second: Array, color: Array) -> Part:
    """The closed solid between two (S, 3) convex rings."""
    count = len(first)
    here, ahead = np.arange(count), (np.arange(count) + 1) % count
    centre = np.full(count, 2 * count)
    faces = [
        (here, ahead, here + count),
        (ahead, ahead + count, here + count),
        (here, ahead, centre),
        (here + count, ahead + count, centre + 1),
    ]
    vertices = np.vstack([first, second, first.mean(axis=0), second.mean(axis=0)])
    return Part(Kind.THING, vertices, np.vstack([np.column_stack(f) for f in faces]), color)


def block(size: Array, bottom: float, color: Array) -> Part:
    """A box of this width, length and height, around the z axis."""
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * size / 2 + (0, 0, bottom)
    return _between_rings(corners, corners + np.array([0, 0, size[2]]), color)


def tube(ends: Array, radii: tuple[float, float], color: Array, flatness: float = 1.0) -> Part:
    """A tapering cylinder between (2, 3) ends, whose height is `flatness` times its width."""
    along = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
    level = np.cross(along, (1e-6, 0, 1))
    level /= np.linalg.norm(level)
    angles = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)[:, None]
    ring = np.cos(angles) * level + flatness * np.sin(angles) * np.cross(level, along)
    return _between_rings(ends[0] + radii[0] * ring, ends[1] + radii[1] * ring, color)


def joined(parts: list[Part]) -> Part:
    """One part of the first one's kind, without textures."""
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]])
    return Part(
        parts[0].kind,
        np.concatenate([part.vertices for part in parts], dtype=float),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([np.broadcast_to(part.colors, part.faces.shape) for part in parts]),
    )
