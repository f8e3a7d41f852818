"""The one path from a raw cloud to an observation, for training and for running."""

from dataclasses import replace

import fpsample
import numpy as np

from foldback_camera.close_up import close_up
from foldback_camera.segmentation import segment
from foldback_camera.self_filter import robot_mask
from foldback_core.camera_frames import camera_in_base
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.roles import CloudSource
from foldback_core.settings import Box, IngestSettings
from foldback_core.types import Array, Cloud, Observation, Points, RobotState

_LEAST_POINTS = 200


def to_base(cloud: Cloud, cell: Cell) -> Cloud:
    """The same cloud in `base`, by the cell's calibration."""
    if cloud.frame == "base":
        return cloud
    transform = camera_in_base(cell.camera, cloud.frame).astype(np.float32)
    with np.errstate(invalid="ignore"):
        points = cloud.points.reshape(-1, 3) @ transform[:3, :3].T + transform[:3, 3]
    return replace(cloud, points=points.reshape(cloud.points.shape), frame="base")


def _select(cloud: Cloud, keep: Array) -> Cloud:
    """The points at these indices. `take` is several times as fast as indexing."""
    colors = None if cloud.colors is None else cloud.colors.reshape(-1, 3).take(keep, axis=0)
    points = cloud.points.reshape(-1, 3).take(keep, axis=0).astype(np.float32, copy=False)
    return replace(cloud, points=points, colors=colors)


def _crop(cloud: Cloud, box: Box, what: str = "cloud") -> Cloud:
    points = cloud.points.reshape(-1, 3)
    inside = np.ones(len(points), bool)
    for axis, low, high in zip(points.T, box.low, box.high, strict=True):
        inside &= (axis >= low) & (axis <= high)
    if inside.sum() >= _LEAST_POINTS:
        return _select(cloud, np.flatnonzero(inside))
    valid = points[np.isfinite(points).all(axis=1)]
    message = (
        f"the {what} has {len(points)} points, {len(valid)} of them valid, and {inside.sum()} in "
        f"the workspace crop from {box.low} to {box.high} m; at least {_LEAST_POINTS} are needed"
    )
    if len(valid) >= _LEAST_POINTS:
        centre = ", ".join(f"{value:.2f}" for value in np.median(valid, axis=0))
        message += f". They lie around ({centre}): check the units, frame and calibration"
    raise FoldBackError(ErrorCode.EMPTY_CLOUD, message)


def _spread_out(points: Points, count: int) -> Points:
    """Farthest-point sampling, which repeats points where there are too few."""
    if len(points) <= count or count == 0:
        return np.resize(points, (count, 3))
    # A few candidates for each kept point cover as well as all of them, in a tenth of the time.
    points = points[np.random.default_rng(0).permutation(len(points))[: 5 * count]]
    depth = int(np.clip(np.log2(len(points)) - 7, 1, 9))
    return points[fpsample.bucket_fps_kdline_sampling(points, count, h=depth, start_idx=0)]


def _sample(points: Points, garment: Array, settings: IngestSettings) -> tuple[Points, Array]:
    """The sampled cloud and its garment mask. The garment is sampled more densely."""
    count = min(int(garment.sum()), int(settings.garment_share * settings.points))
    if garment.all():
        count = settings.points
    parts = (
        _spread_out(points.compress(garment, axis=0), count),
        _spread_out(points.compress(~garment, axis=0), settings.points - count),
    )
    return np.concatenate(parts), np.arange(settings.points) < count


def ingest(
    cloud: Cloud,
    cell: Cell,
    settings: IngestSettings,
    state: RobotState,
    image: bool = False,
    empty_table: Cloud | None = None,
) -> Observation:
    """Transform, crop, remove the arms, tell garment from table, and sample.

    `empty_table` is a cloud of the bare table from the same camera. Raises `EMPTY_CLOUD` if the
    crop holds no table. A table with no garment on it is no error here.
    """
    cloud = to_base(cloud, cell)
    cropped = _crop(cloud, settings.crop)
    robot = robot_mask(cropped.points, state, settings.robot_margin, cell.fingertip_offset)
    scene = _crop(_select(cropped, np.flatnonzero(~robot)), settings.crop, "cloud, less the arms,")
    if empty_table is not None:
        empty_table = _crop(to_base(empty_table, cell), settings.crop, "empty table's cloud")
    garment, table = segment(scene, settings, empty_table)
    points, sampled_garment = _sample(scene.points, garment, settings)
    return Observation(
        stamp=cloud.stamp,
        state=state,
        points=points,
        garment=sampled_garment,
        table=table,
        dense=scene.points,
        robot=cropped.points[robot],
        viewpoint=np.array(cell.camera.position),
        image=cloud.colors if image and cloud.points.ndim == 3 else None,
        close_up=close_up(cloud, points[sampled_garment], settings.close_up)
        if settings.close_up
        else None,
    )


class IngestCamera:
    """The camera role, over any source of clouds."""

    def __init__(self, source: CloudSource, cell: Cell, empty_table: Cloud | None = None) -> None:
        self._source, self._cell, self._empty_table = source, cell, empty_table

    def observe(
        self, settings: IngestSettings, state: RobotState, image: bool = False
    ) -> Observation:
        cloud = self._source.grab(state.stamp)
        return ingest(cloud, self._cell, settings, state, image, self._empty_table)
