"""The one path from a raw cloud to an observation, for training and for running."""

import numpy as np

from foldback_camera.close_up import close_up
from foldback_camera.cropping import to_base
from foldback_camera.farthest_points import farthest_points
from foldback_camera.perception import Perception, perceive
from foldback_camera.photo import photo_of
from foldback_camera.segmentation.known_colors import colors_of
from foldback_camera.segmentation.network import load_segmenter
from foldback_core.cell import Cell
from foldback_core.roles import CloudSource
from foldback_core.settings import IngestSettings
from foldback_core.types import Array, Cloud, Observation, Points, RobotState


def _spread_out(points: Points, among: Array, count: int) -> Array:
    """The indices of a farthest-point sample of the masked points, repeated if they are too few."""
    indices = np.flatnonzero(among)
    if len(indices) <= count or count == 0:
        return np.resize(indices, count)
    # A few candidates for each kept point cover nearly as well as all, in a tenth of the time.
    indices = np.random.default_rng(0).choice(indices, min(5 * count, len(indices)), replace=False)
    return indices[farthest_points(points.take(indices, axis=0), count)]


def _sample(points: Points, garment: Array, settings: IngestSettings) -> Array:
    """The indices of the sampled cloud. The cloth comes first, and is sampled more densely."""
    count = min(int(np.count_nonzero(garment)), int(settings.garment_share * settings.points))
    if garment.all():
        count = settings.points
    parts = (
        _spread_out(points, garment, count),
        _spread_out(points, ~garment, settings.points - count),
    )
    return np.concatenate(parts)


def observation_of(
    seen: Perception, cloud: Cloud, cell: Cell, settings: IngestSettings, state: RobotState
) -> Observation:
    """With the sample, and the pictures that the settings ask for."""
    sample = _sample(seen.dense, seen.pieces > 0, settings)
    points, pieces, foreign = seen.dense[sample], seen.pieces[sample], seen.foreign[sample]
    garment = pieces == seen.garment
    return Observation(
        stamp=cloud.stamp,
        state=state,
        points=points,
        garment=garment,
        table=seen.table,
        dense=seen.dense,
        robot=seen.robot,
        viewpoint=np.array(cell.camera.position),
        image=cloud.colors if settings.image and cloud.points.ndim == 3 else None,
        close_up=close_up(to_base(cloud, cell), points[garment], settings.close_up)
        if settings.close_up
        else None,
        foreign=foreign if foreign.any() else None,
        pieces=pieces if pieces[~garment].any() else None,
        obstacles=seen.obstacles,
        no_depth=seen.no_depth,
        garment_colors=colors_of(seen.view, seen.cloth_cells == seen.garment),
        photo=photo_of(cloud, seen.view, cell),
    )


def ingest(
    cloud: Cloud,
    cell: Cell,
    settings: IngestSettings,
    state: RobotState,
    image: bool = False,
    empty_table: Cloud | None = None,
) -> Observation:
    """Remove the robot, label table, cloth and other things, level, and sample.

    `empty_table` is a cloud of the bare table from the same camera. Raises `EMPTY_CLOUD` if the
    crop holds no table. A table with no garment on it is no error here.
    """
    seen = perceive(cloud, cell, settings, state, empty_table)
    asked = settings.model_copy(update={"image": True}) if image else settings
    return observation_of(seen, cloud, cell, asked, state)


class IngestCamera:
    """The camera role, over any source of clouds."""

    def __init__(self, source: CloudSource, cell: Cell, empty_table: Cloud | None = None) -> None:
        self._source, self._cell, self._empty_table = source, cell, empty_table
        load_segmenter()

    def observe(
        self, settings: IngestSettings, state: RobotState, image: bool = False
    ) -> Observation:
        cloud = self._source.grab(state.stamp)
        return ingest(cloud, self._cell, settings, state, image, self._empty_table)
