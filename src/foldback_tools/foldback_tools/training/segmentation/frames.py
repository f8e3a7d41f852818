"""Training frames: scenes as all sorts of cameras give them, each with its true labels."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from foldback_camera.cropping import to_base
from foldback_camera.segmentation.grid import Grid
from foldback_camera.segmentation.network import CLOTH, OTHER, TABLE, planes_of
from foldback_camera.segmentation.table_view import table_view
from foldback_core.cell import TABLE_Z, CameraPose, Cell
from foldback_core.errors import FoldBackError
from foldback_core.robot.camera_frames import camera_in_base
from foldback_core.robot.kinematics import hands_in
from foldback_core.settings import IngestSettings
from foldback_core.types import Array, Cloud, RobotState
from foldback_sim.cell.noise import blotches, white_noise
from foldback_sim.cell.optics.camera import CAMERA_POSES, StereoCamera
from foldback_sim.cell.optics.render import View, look
from foldback_sim.cell.scenery.parts import Kind, Part
from foldback_sim.scene import Scene
from foldback_tools.training.segmentation.scenes import Shot, Stager, play_episode

_LABELS = {Kind.ROOM: TABLE, Kind.TABLE: TABLE, Kind.CLOTH: CLOTH}
_LABEL_OF_KIND = np.array([_LABELS.get(kind, OTHER) for kind in Kind], np.uint8)
_POSE_SHARES = {"wide": 0.4, "overhead": 0.12, "usual": 0.1, "moved": 0.03, "drawn": 0.35}
_WIDTH_SHARES = {160: 0.03, 320: 0.06, 448: 0.39, 640: 0.52}
_DEPTH_STEPS = (0.001, 0.016)
"""Of a camera that rounds its depth, m."""
_COVER_WINDOW = 11
"""Cells across, in which cloth that covers a thing counts as that thing if some of it shows."""
_LEAST_SHOWING = 4
"""Cells."""
_COVER_THICKNESS = 0.015
"""Along the line of sight, m."""


@dataclass(frozen=True)
class _Shares:
    """Of a kind of frame, those that have each departure from the simulated camera."""

    clean_colors: float = 0.1
    white_noise: float = 0.14
    no_depth_on_dark: float = 0.1
    patch_of_light: float = 0.25
    as_a_file: float = 0.22
    unknown_camera: float = 0.2


_SIMULATED = _Shares()
_PHOTOGRAPHED = _Shares(clean_colors=0.5, as_a_file=0.5)
_PLAIN = _Shares(0.6, 0.6, 0.4, 0.55, 0.6, 0.45)


def _draw_pose(rng: np.random.Generator) -> CameraPose:
    name = rng.choice(list(_POSE_SHARES), p=list(_POSE_SHARES.values()))
    if name in CAMERA_POSES:
        return CAMERA_POSES[name]
    down, bearing, distance = rng.uniform((35, -70, 0.75), (90, 70, 1.4))
    turn = Rotation.from_euler("xz", [-90 - down, 90 + bearing], degrees=True)
    aim = np.array([0.68, 0, TABLE_Z]) + rng.normal(0, (0.08, 0.08, 0))
    position = aim - distance * turn.apply((0, 0, 1))
    return CameraPose(position=tuple(position), quaternion=tuple(turn.as_quat()))


def _smooth_field(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    rows, columns = (np.arange(side) / shape[1] * rng.normal(0, 20) for side in shape)
    return np.sin(rows[:, None] + columns + rng.uniform(0, 2 * np.pi))


def _patch_of_light(shape: tuple[int, ...], rng: np.random.Generator) -> tuple[Array, Array]:
    """(H, W) a hard rectangle and a soft spot, each from 0 to 1, and about a garment's size."""
    rows, columns = (np.arange(side) - side * rng.uniform(0.25, 0.75) for side in shape)
    places = (rows[:, None] + 1j * columns) * np.exp(1j * rng.normal(0, 0.5) * rng.integers(2))
    down, across = shape[1] * rng.uniform(0.03, 0.16, 2)
    down, across = abs(places.real) / down, abs(places.imag) / across
    return np.maximum(down, across) < 1, np.exp(-(down**2) - across**2)


def _varied_depth(cloud: Cloud, truth: View, shares: _Shares, rng: np.random.Generator) -> Array:
    """With more noise or less, wrinkles, coarse steps, or no depth at all on what is dark."""
    depth = measured = cloud.points[..., 2]
    if (white := rng.random() < shares.white_noise) or rng.random() < 0.35:
        true = 1 / np.maximum(truth.nearness, 0.01)
        errors = measured - true
        noise = rng.uniform(0.1, 1.6) * errors
        if white:
            noise = rng.uniform(0, 0.004) * white_noise(true.shape, rng)
            noise += rng.uniform(0, 0.008) * rng.integers(2) * _smooth_field(true.shape, rng)
        depth = true + np.where(abs(errors) < 0.02, noise, errors)
    if rng.random() < 0.3:
        wrinkles = np.abs(blotches(depth.shape, rng.uniform(4, 20), rng)) * rng.uniform(0, 0.005)
        depth = depth - wrinkles * (truth.kinds == Kind.CLOTH)
    if rng.random() < 0.06:
        step = rng.uniform(*_DEPTH_STEPS)
        depth = np.round(depth / step) * step
    if rng.random() < shares.no_depth_on_dark:
        dark = truth.colors.max(axis=2) < rng.uniform(0.1, 0.25)
        depth = np.where(dark & (truth.kinds != Kind.TABLE), np.nan, depth)
    return cloud.points * (depth / measured)[..., None].astype(np.float32)


def _varied_colors(
    cloud: Cloud, truth: View, shares: _Shares, rng: np.random.Generator
) -> Array | None:
    """Without the simulated light and grain, with more shade and glare, blurred, or with none."""
    colors = np.asarray(cloud.colors)
    if rng.random() < shares.clean_colors:
        colors = (255 * truth.colors.clip(0, 1)).astype(np.uint8)
    if rng.random() < shares.patch_of_light:
        shadow, spot = (each[..., None] for each in _patch_of_light(truth.kinds.shape, rng))
        shaded, pooled = colors * (1 - rng.uniform(0.1, 0.4) * shadow), colors * (1 + 0.4 * spot)
        glaring = colors + rng.uniform(40, 200) * spot * (truth.kinds == Kind.TABLE)[..., None]
        colors = (shaded, shaded, pooled, glaring)[rng.integers(4)].clip(0, 255)
    if rng.random() < 0.4:
        blur = rng.uniform(0.4, 0.9)
        colors = ndimage.gaussian_filter(colors + np.float32(0.49), (blur, blur, 0), truncate=2)
    return None if rng.random() < 0.04 else colors.astype(np.uint8)


def _as_a_file(cloud: Cloud, cell: Cell, rng: np.random.Generator) -> Cloud:
    """Unorganised, and at times sparse or cut to the table."""
    points = to_base(cloud, cell).points.reshape(-1, 3)
    kept = np.isfinite(points[:, 0])
    if rng.random() < 0.6:
        kept &= points[:, 2] > TABLE_Z - 0.05
    if rng.random() < 0.12:
        kept &= rng.random(len(points)) < rng.uniform(0.07, 0.6)
    colors = None if cloud.colors is None else cloud.colors.reshape(-1, 3)[kept]
    return Cloud(points[kept], colors, "base")


def _covers_a_thing(parts: list[Part], rays: Array, seen: View) -> Array:
    """(H, W) the cloth that lies on a thing, near a part of it that shows.

    That part may be too small to count as an obstacle. A bulge alone stays cloth, as real cloth has
    many.
    """
    showing = ndimage.uniform_filter(1.0 * (seen.kinds == Kind.THING), _COVER_WINDOW)
    covers = (seen.kinds == Kind.CLOTH) & (showing * _COVER_WINDOW**2 > _LEAST_SHOWING - 0.5)
    if covers.any():
        beneath = look([part for part in parts if part.kind == Kind.THING], rays).nearness
        covers &= seen.nearness - beneath < _COVER_THICKNESS * seen.nearness * beneath
    return covers


def _true_labels(parts: list[Part], grid: Grid, camera: StereoCamera, pose: CameraPose) -> Array:
    """(H, W) what the ray through each cell's middle meets. What is out of view is table."""
    hits = grid.points_in(np.arange(np.prod(grid.shape)))
    rays = np.hstack([np.broadcast_to(grid.eye, hits.shape), hits - grid.eye])
    plain = [part._replace(texture=None) for part in parts]
    seen = look(plain, rays := rays.reshape(*grid.shape, 6))
    labels = np.where(_covers_a_thing(plain, rays, seen), OTHER, _LABEL_OF_KIND[seen.kinds])
    optical = (hits - pose.position) @ camera_in_base(pose, "optical")[:3, :3]
    pixels = optical[:, :2] / optical[:, 2:] * camera.intrinsics[:2] + camera.intrinsics[2:]
    in_view = ((pixels > 0) & (pixels < camera.size)).all(axis=1)
    return np.where(in_view.reshape(grid.shape), labels, TABLE)


def _frame(
    shot: Shot, camera: StereoCamera, cell: Cell, shares: _Shares, rng: np.random.Generator
) -> Array:
    """(H, W, PLANES + 1) the network's input, and the labels."""
    pose, moment = cell.camera, shot.moment
    if rng.random() < 0.15:  # As in a file that was made without a robot.
        shot = replace(shot, parts=[part for part in shot.parts if part.kind != Kind.ROBOT])
    cloud, truth = camera.capture(shot.parts, rng.uniform(0, 300), shot.glossy)
    colors = _varied_colors(cloud, truth, shares, rng)
    cloud = replace(cloud, points=_varied_depth(cloud, truth, shares, rng), colors=colors)
    if rng.random() < shares.as_a_file:
        cloud = _as_a_file(cloud, cell, rng)
        if rng.random() < shares.unknown_camera:
            cell = cell.model_copy(update={"camera": CameraPose()})
    joints = cell.model.home if rng.random() < 0.04 else moment.joints
    state = RobotState(0.0, joints, hands_in(cell, joints, 1.0 * (moment.opening < 0.5)))
    view = table_view(cloud, cell, IngestSettings(), state)
    labels = _true_labels(shot.parts, view.grid, camera, pose)
    return np.dstack([planes_of(view), labels.astype(np.uint8)])


def episode_frames(photos: Path, count: int, seed: int) -> Array:
    """(count, H, W, PLANES + 1) bytes. They show one episode, photographs and staged scenes."""
    rng, world = np.random.default_rng(seed), play_episode(seed)
    stager = Stager(world, photos, rng)
    kinds = 2 * [(stager.simulated, _SIMULATED), (stager.photographed, _PHOTOGRAPHED)]
    kinds += 2 * [(stager.plain, _PLAIN), (stager.littered, _SIMULATED)]
    kinds.append((stager.piled, _SIMULATED))
    frames: list[Array] = []
    while len(frames) < count:
        room, pose = stager.room(), _draw_pose(rng)
        width = int(rng.choice(list(_WIDTH_SHARES), p=list(_WIDTH_SHARES.values())))
        camera = StereoCamera(Scene(seed=int(rng.integers(2**40, 2**62))), pose, width)
        cell = world.cell.model_copy(update={"camera": pose})
        for stage, shares in kinds:
            shot = stage(room)
            with suppress(FoldBackError):  # The camera sees too little of the table.
                frames.append(_frame(shot, camera, cell, shares, rng))
    return np.stack(frames[:count])
