"""Ray casting of the table, the cloth and the arms."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import open3d as o3d

from foldback_core.cell import TABLE_Z
from foldback_core.robot.body import RADII, arm_axes
from foldback_core.types import ARMS, Array, Joints
from foldback_sim.cell.garment import Garment
from foldback_sim.physics.xpbd import THICKNESS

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
            arm_axes(a, snapshot.joints[a], snapshot.opening[a]) + snapshot.tip_errors[a]
            for a in ARMS
        ]
    )
    radii = np.tile(RADII, 2)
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


def render(
    snapshot: Snapshot, garment: Garment | None, table_color: Array, rays: Array
) -> tuple[Array, Array]:
    """For (H, W, 6) rays, how many ray lengths away each hit is, and its RGB colour 0..1."""
    parts = [
        _slab((0.2, 1.3), 0.7, TABLE_Z, table_color),
        _slab((-6, 6), 6, _FLOOR_Z, np.array(_FLOOR)),
        _arms(snapshot),
    ]
    if garment is not None:
        flat, triangles = garment.mesh
        top = snapshot.vertices + np.array([0, 0, THICKNESS / 2])
        parts.append((top, triangles, garment.color_at(flat[triangles].mean(axis=1))))
    starts = np.cumsum([0] + [len(part[0]) for part in parts])
    vertices = np.concatenate([part[0] for part in parts], dtype=np.float32)
    faces = np.concatenate([part[1] + start for part, start in zip(parts, starts, strict=False)])
    normals = np.cross(*(vertices[faces[:, 1:]] - vertices[faces[:, :1]]).transpose(1, 0, 2))
    lit = np.abs(normals @ _LIGHT) / (np.linalg.norm(normals, axis=1) + 1e-12)
    colors = np.concatenate([part[2] for part in parts]) * (0.6 + 0.4 * lit[:, None])
    colors = np.vstack([colors, _FLOOR], dtype=np.float32)

    scene = o3d.t.geometry.RaycastingScene(nthreads=1)
    scene.add_triangles(o3d.core.Tensor(vertices), o3d.core.Tensor(faces.astype(np.uint32)))
    hits = scene.cast_rays(o3d.core.Tensor.from_numpy(rays), nthreads=1)
    return hits["t_hit"].numpy(), colors.take(hits["primitive_ids"].numpy(), axis=0, mode="clip")


def pinhole_rays(pose: Array, width: int, height: int, intrinsics: Array) -> tuple[Array, Array]:
    """(H, W, 3) optical-frame directions of unit depth, and (H, W, 6) the same rays in `base`."""
    fx, fy, cx, cy = intrinsics
    u, v = np.meshgrid((np.arange(width) + 0.5 - cx) / fx, (np.arange(height) + 0.5 - cy) / fy)
    directions = np.stack([u, v, np.ones_like(u)], axis=-1)
    rays = [np.broadcast_to(pose[:3, 3], directions.shape), directions @ pose[:3, :3].T]
    return directions.astype(np.float32), np.concatenate(rays, axis=-1, dtype=np.float32)
