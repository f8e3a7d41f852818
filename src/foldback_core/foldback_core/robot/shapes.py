"""Solids as triangle meshes, and the parts of an arm that are made of them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from foldback_core.types import Array

BASE = -1
"""The frame of a part that stands still."""
GREY = (0.7, 0.7, 0.72)
_SIDES = 20
_SPHERE_POINTS = 60


@dataclass(frozen=True, eq=False)
class Shape:
    vertices: Array
    """(V, 3)"""
    faces: Array
    """(F, 3)"""
    color: tuple[float, ...] = GREY
    """RGB 0..1."""
    geometry: tuple[str, dict[str, Any]] = ("mesh", {})
    """The tag and the attributes by which a URDF gives it."""
    origin: Array = field(default_factory=lambda: np.eye(4))
    """(4, 4) where that geometry has been placed."""

    @property
    def is_convex(self) -> bool:
        return self.geometry[0] != "mesh"

    def placed(self, pose: Array) -> "Shape":
        """Moved by a (4, 4) transform."""
        vertices = self.vertices @ pose[:3, :3].T + pose[:3, 3]
        return replace(self, vertices=vertices, origin=pose @ self.origin)


@dataclass(frozen=True, eq=False)
class Part:
    """One rigid piece of an arm."""

    frame: int
    """Which of `link_frames` it moves with, or `BASE`."""
    shape: Shape
    """In that frame, with the gripper closed."""
    opened: Array = field(default_factory=lambda: np.eye(4))
    """(4, 4) how it moves in that frame as the gripper opens."""

    @cached_property
    def is_finger(self) -> bool:
        return not np.allclose(self.opened, np.eye(4))


def transform(xyz: Array | tuple[float, ...], rpy: Array | tuple[float, ...] = (0, 0, 0)) -> Array:
    """The (4, 4) matrix of a position, and of a roll, pitch and yaw as in a URDF."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler("xyz", rpy).as_matrix(), xyz
    return matrix


def z_along(direction: Array) -> Array:
    """The (4, 4) shortest turn that takes z to `direction`."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.align_vectors([direction], [[0, 0, 1]])[0].as_matrix()
    return matrix


def _hull(points: Array, tag: str, **sizes: Any) -> Shape:
    """The least convex solid that holds (N, 3) points."""
    used, faces = np.unique(ConvexHull(points).simplices, return_inverse=True)
    return Shape(points[used], faces.reshape(-1, 3), geometry=(tag, sizes))


def box(size: Array | tuple[float, ...]) -> Shape:
    """About the origin, as are the cylinder and the sphere."""
    return _hull(np.array(list(product((-0.5, 0.5), repeat=3))) * size, "box", size=size)


def cylinder(radius: float, length: float) -> Shape:
    """Along z. Its corners stand out of the true cylinder as far as its sides fall short."""
    angles = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * 2 / (1 + np.cos(np.pi / _SIDES))
    rims = np.vstack([np.insert(radius * ring, 2, z, 1) for z in (-length / 2, length / 2)])
    return _hull(rims, "cylinder", radius=radius, length=length)


def rod(start: Array, end: Array, radius: float) -> Shape:
    """A cylinder between two points."""
    pose = transform((start + end) / 2) @ z_along(end - start)
    return cylinder(radius, float(np.linalg.norm(end - start))).placed(pose)


def spread_directions(count: int) -> Array:
    """(count, 3) unit vectors, evenly spread."""
    z = np.linspace(-1, 1, 2 * count + 1)[1::2]
    angles, across = np.arange(count) * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - z**2)
    return np.column_stack([across * np.cos(angles), across * np.sin(angles), z])


def sphere(radius: float) -> Shape:
    return _hull(radius * spread_directions(_SPHERE_POINTS), "sphere", radius=radius)
