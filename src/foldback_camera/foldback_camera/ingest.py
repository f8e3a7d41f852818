"""The one path from a raw cloud to an observation, for training and for running."""

from functools import lru_cache

import numpy as np

from foldback_camera.close_up import close_up
from foldback_camera.cropping import crop, rows_where, to_base, without
from foldback_camera.farthest_points import farthest_points
from foldback_camera.segmentation import Segmentation, find_garment
from foldback_camera.segmentation.foreign import foreign_cells
from foldback_camera.segmentation.levelling import levelled
from foldback_camera.segmentation.recorded import Marks, marks_of
from foldback_camera.self_filter import robot_mask
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.roles import CloudSource
from foldback_core.settings import Box, IngestSettings
from foldback_core.types import GRIPPER, Array, Cloud, Observation, Points, RobotState

_LEAST_POINTS = 200


def _require_enough(cloud: Cloud, cropped: Cloud, cell: Cell, box: Box, what: str) -> None:
    if (inside := len(cropped.points)) >= _LEAST_POINTS:
        return
    points = to_base(cloud, cell).points.reshape(-1, 3)
    valid = points[np.isfinite(points).all(axis=1)]
    message = (
        f"the {what} has {len(points)} points, {len(valid)} of them valid, and {inside} in "
        f"the workspace crop from {box.low} to {box.high} m; at least {_LEAST_POINTS} are needed"
    )
    if len(valid) >= _LEAST_POINTS:
        centre = ", ".join(f"{value:.2f}" for value in np.median(valid, axis=0))
        message += f". They lie around ({centre}): check the units, frame and calibration"
    raise FoldBackError(ErrorCode.EMPTY_CLOUD, message)


def _crop(cloud: Cloud, cell: Cell, box: Box, what: str) -> Cloud:
    cropped = crop(cloud, cell, box)
    _require_enough(cloud, cropped, cell, box, what)
    return cropped


def _spread_out(points: Points, among: Array, count: int) -> Array:
    """The indices of a farthest-point sample of the masked points, repeated if they are too few."""
    indices = np.flatnonzero(among)
    if len(indices) <= count or count == 0:
        return np.resize(indices, count)
    # A few candidates for each kept point cover nearly as well as all, in a tenth of the time.
    indices = np.random.default_rng(0).choice(indices, min(5 * count, len(indices)), replace=False)
    return indices[farthest_points(points.take(indices, axis=0), count)]


def _sample(points: Points, garment: Array, settings: IngestSettings) -> Array:
    """The indices of the sampled cloud. The garment comes first, and is sampled more densely."""
    count = min(int(np.count_nonzero(garment)), int(settings.garment_share * settings.points))
    if garment.all():
        count = settings.points
    parts = (
        _spread_out(points, garment, count),
        _spread_out(points, ~garment, settings.points - count),
    )
    return np.concatenate(parts)


@lru_cache(maxsize=2)
def _marks(empty_table: Cloud, cell: Cell, settings: IngestSettings) -> Marks:
    return marks_of(_crop(empty_table, cell, settings.crop, "empty table's cloud"), settings)


def _foreign(seen: Segmentation, sample: Array) -> Array | None:
    things = foreign_cells(seen.view, seen.found, seen.patch)
    foreign = things.take(seen.view.grid.cells[sample]) & seen.garment[sample]
    return foreign if foreign.any() else None


def scene_and_arms(
    cloud: Cloud, cell: Cell, settings: IngestSettings, state: RobotState
) -> tuple[Cloud, Points]:
    """The crop in `base`, split into what is not the robot and what is."""
    cropped = _crop(cloud, cell, settings.crop, "cloud")
    eye = np.array(cell.camera.position)
    robot = robot_mask(cropped.points, eye, state, cell, settings.robot_margin)
    arms = rows_where(cropped.points, robot)
    scene = without(cropped, robot)
    _require_enough(scene, scene, cell, settings.crop, "cloud, less the arms,")
    return scene, arms


def ingest(
    cloud: Cloud,
    cell: Cell,
    settings: IngestSettings,
    state: RobotState,
    image: bool = False,
    empty_table: Cloud | None = None,
) -> Observation:
    """Transform, crop, remove the arms, tell garment from table, level, and sample.

    `empty_table` is a cloud of the bare table from the same camera. Raises `EMPTY_CLOUD` if the
    crop holds no table. A table with no garment on it is no error here. Foreign objects are
    looked for only while both grippers are open.
    """
    scene, robot = scene_and_arms(cloud, cell, settings, state)
    marks = None if empty_table is None else _marks(empty_table, cell, settings)
    seen, viewpoint = find_garment(scene, settings, marks), np.array(cell.camera.position)
    eye = None if cloud.frame == "base" else viewpoint
    dense = levelled(scene.points, seen.view, seen.waves, seen.table, eye)
    sample = _sample(dense, seen.garment, settings)
    garment = seen.garment[sample]
    return Observation(
        stamp=cloud.stamp,
        state=state,
        points=dense[sample],
        garment=garment,
        table=seen.table,
        dense=dense,
        robot=robot if eye is None else levelled(robot, seen.view, seen.waves, seen.table, eye),
        viewpoint=viewpoint,
        image=cloud.colors if (image or settings.image) and cloud.points.ndim == 3 else None,
        close_up=close_up(to_base(cloud, cell), scene.points[sample[garment]], settings.close_up)
        if settings.close_up
        else None,
        foreign=None if state.hands[:, GRIPPER].any() else _foreign(seen, sample),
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
