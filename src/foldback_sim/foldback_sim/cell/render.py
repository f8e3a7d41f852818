"""The table, the cloth and the arms as triangles, and what a pinhole sees of them."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_core.robot.baxter import BAXTER
from foldback_core.robot.body import arm_axes
from foldback_core.robot.model import RobotModel
from foldback_core.types import ARMS, Array, Joints
from foldback_sim.cell.garment import Garment
from foldback_sim.cell.raster import corner_weights, rasterise
from foldback_sim.cell.texture import NO_TEXTURE, Texture, paint, texture_of

TABLE_X, TABLE_Y = (0.15, 1.3), 0.8
"""The table's near and far edges, and its half width."""
_SIDES = 10
_LIGHT = np.array([0.3, -0.2, 0.93], np.float32)
_FLOOR_Z = -0.93
_RED, _DARK, _FLOOR = (0.72, 0.12, 0.12), (0.16, 0.16, 0.18), (0.45, 0.45, 0.47)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that can be seen of the cell at one time."""

    time: float
    vertices: Array
    joints: Joints
    opening: Array
    tip_errors: Array
    """(2, 3) each arm's true position less its model's."""
    robot: RobotModel = BAXTER


@cache
def _tube_triangles() -> Array:
    """A closed tube: two rings of vertices, then the centres of its two ends."""
    here, ahead = np.arange(_SIDES), (np.arange(_SIDES) + 1) % _SIDES
    centre = np.full(_SIDES, 2 * _SIDES)
    faces = [
        (here, ahead, here + _SIDES),
        (ahead, ahead + _SIDES, here + _SIDES),
        (here, ahead, centre),
        (here + _SIDES, ahead + _SIDES, centre + 1),
    ]
    return np.concatenate([np.column_stack(face) for face in faces])


def _arms(snapshot: Snapshot) -> tuple[Array, Array, Array]:
    """Vertices, triangles and the triangles' colours."""
    axes = np.concatenate(
        [
            arm_axes(a, snapshot.joints[a], snapshot.opening[a], None, snapshot.robot)
            + snapshot.tip_errors[a]
            for a in ARMS
        ]
    )
    radii = np.tile(snapshot.robot.radii, 2)
    across = np.linalg.svd((axes[:, 1] - axes[:, 0])[:, None])[2][:, 1:]
    angles = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) @ across * radii[:, None, None]
    vertices = np.concatenate([ring + axes[:, :1], ring + axes[:, 1:], axes], axis=1)
    triangles = _tube_triangles() + vertices.shape[1] * np.arange(len(axes))[:, None, None]
    is_long = (np.linalg.norm(axes[:, 1] - axes[:, 0], axis=1) > 0.15)[:, None]
    colors = np.repeat(np.where(is_long, _RED, _DARK), triangles.shape[1], axis=0)
    return vertices.reshape(-1, 3), triangles.reshape(-1, 3), colors


def _slab(x: tuple[float, float], y: float, z: float, color: Array) -> tuple[Array, Array, Array]:
    corners = np.array([[x[0], -y, z], [x[1], -y, z], [x[1], y, z], [x[0], y, z]])
    return corners, np.array([[0, 1, 2], [0, 2, 3]]), np.array([color, color])


class Surfaces(NamedTuple):
    """Every triangle in the cell, the cloth's first."""

    vertices: Array
    faces: Array
    colors: Array
    """(F, 3) RGB 0..1, shaded by each face's slope. The cloth's multiply its texture."""
    texture: Texture


class GBuffer(NamedTuple):
    """What each pixel sees."""

    nearness: Array
    """(H, W) one over the depth, or 0 where there is nothing."""
    colors: Array
    """(H, W, 3) RGB 0..1."""
    faces: Array
    """(H, W) indices into the `Surfaces`, or -1."""


def surfaces(snapshot: Snapshot, garment: Garment | None, table_color: Array) -> Surfaces:
    parts = [
        _arms(snapshot),
        _slab(TABLE_X, TABLE_Y, TABLE_Z, table_color),
        _slab((-6, 6), 6, _FLOOR_Z, np.array(_FLOOR)),
    ]
    if garment is not None:
        triangles = garment.mesh[1]
        top = snapshot.vertices + np.array([0, 0, garment.material.thickness / 2])
        parts.insert(0, (top, triangles, np.ones((len(triangles), 3))))
    starts = np.cumsum([0] + [len(part[0]) for part in parts])
    vertices = np.concatenate([part[0] for part in parts], dtype=float)
    faces = np.concatenate([part[1] + start for part, start in zip(parts, starts, strict=False)])
    first, second, third = vertices.take(faces.T, axis=0)
    normals = np.cross(second - first, third - first)
    lit = np.abs(normals @ _LIGHT) / (np.linalg.norm(normals, axis=1) + 1e-12)
    colors = np.concatenate([part[2] for part in parts]) * (0.6 + 0.4 * lit[:, None])
    texture = texture_of(garment, tuple(table_color)) if garment else NO_TEXTURE
    return Surfaces(vertices, faces, colors, texture)


def _in_pixels(points: Array, rays: Array) -> Array:
    """Homogeneous pixel coordinates, for the pinhole whose rays these are."""
    height, width = rays.shape[:2]
    first, right, bottom = rays[[0, 0, -1], [0, -1, 0], 3:].astype(float)
    steps = np.array([(right - first) / (width - 1), (bottom - first) / (height - 1), first])
    return (points - rays[0, 0, :3]) @ np.linalg.inv(steps)


def look(scene: Surfaces, rays: Array) -> GBuffer:
    """What the (H, W, 6) `pinhole_rays` meet."""
    vertices = _in_pixels(scene.vertices, rays)
    weights = corner_weights(vertices, scene.faces)
    nearness, faces = rasterise(vertices, scene.faces, weights, *rays.shape[:2])
    palette = np.vstack([scene.colors, _FLOOR], dtype=np.float32)
    return GBuffer(nearness, paint(faces, weights, palette, *scene.texture), faces)


def render(
    snapshot: Snapshot, garment: Garment | None, table_color: Array, rays: Array
) -> tuple[Array, Array]:
    """For (H, W, 6) rays, how many ray lengths away each hit is, and its RGB colour 0..1."""
    view = look(surfaces(snapshot, garment, table_color), rays)
    with np.errstate(divide="ignore"):
        return 1 / view.nearness, view.colors


def pinhole_rays(pose: Array, width: int, height: int, intrinsics: Array) -> tuple[Array, Array]:
    """(H, W, 3) optical-frame directions of unit depth, and (H, W, 6) the same rays in `base`."""
    fx, fy, cx, cy = intrinsics
    u, v = np.meshgrid((np.arange(width) + 0.5 - cx) / fx, (np.arange(height) + 0.5 - cy) / fy)
    directions = np.stack([u, v, np.ones_like(u)], axis=-1)
    rays = [np.broadcast_to(pose[:3, 3], directions.shape), directions @ pose[:3, :3].T]
    return directions.astype(np.float32), np.concatenate(rays, axis=-1, dtype=np.float32)
