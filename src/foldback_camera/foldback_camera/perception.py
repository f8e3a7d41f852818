"""What each point of a frame is: table, a piece of cloth, the robot or an obstacle."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from foldback_camera.cropping import rows_where
from foldback_camera.segmentation.holes import blind_spots, cloth_in_holes, table_in_holes
from foldback_camera.segmentation.known_colors import favouring_cloth
from foldback_camera.segmentation.labels import UNKNOWN, Labels, label
from foldback_camera.segmentation.levelling import level_of, levelled
from foldback_camera.segmentation.masks import dilated, eroded
from foldback_camera.segmentation.network import CLOTH, TABLE, logits_of, reconsidered
from foldback_camera.segmentation.obstacles import find_obstacles, lying_on
from foldback_camera.segmentation.pieces import find_pieces, garment_among, hangs_by_a_thread
from foldback_camera.segmentation.recorded import Recording, recording_of
from foldback_camera.segmentation.table_view import LEAST_POINTS, TableView, table_view
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.kinematics import hands_in
from foldback_core.settings import IngestSettings
from foldback_core.types import GRIPPER, Array, Cloud, Points, RobotState

_HIDDEN_THINNING = 3


@dataclass(frozen=True, eq=False)
class Perception:
    """The points are levelled, and in `base`. See `Observation` for the fields that it shares."""

    dense: Points
    pieces: Array
    """(N,) for each of `dense`, the number of its piece of cloth, or 0."""
    foreign: Array
    """(N,) which show a thing on the garment. They have the garment's number."""
    garment: int | None
    """The number of the piece to fold."""
    robot: Points
    obstacles: Points
    no_depth: Points
    table: Array
    view: TableView
    labels: Labels
    cloth_cells: Array
    obstacle_cells: Array
    """(H, W) as numbers from 1, or 0."""


@lru_cache(maxsize=2)
def _recording(empty_table: Cloud, cell: Cell, settings: IngestSettings) -> Recording:
    at_home = RobotState(0.0, cell.model.home, hands_in(cell, cell.model.home))
    try:
        return recording_of(table_view(empty_table, cell, settings, at_home), settings)
    except FoldBackError as error:
        raise FoldBackError(error.code, f"in the recording of the empty table, {error}") from None


def perceive(
    cloud: Cloud,
    cell: Cell,
    settings: IngestSettings,
    state: RobotState,
    empty_table: Cloud | None = None,
) -> Perception:
    """Raises `EMPTY_CLOUD` if the crop holds no table."""
    view = table_view(cloud, cell, settings, state)
    if (count := np.count_nonzero(view.cropped & ~view.robot)) < LEAST_POINTS:
        raise FoldBackError(
            ErrorCode.EMPTY_CLOUD,
            f"the arms hide all but {count} points of the crop; at least {LEAST_POINTS} are needed",
        )
    recording = _recording(empty_table, cell, settings) if empty_table else None
    labels = label(view, logits := logits_of(view), recording)
    things = find_obstacles(view, labels, state, cell)
    cloth = labels.cells == CLOTH
    if things.parts[dilated(cloth, 2)].any() or hangs_by_a_thread(cloth, view.grid.pitch):
        # A thing by the cloth may end a fold, and a few cells may make one garment of two.
        labels = label(view, logits := reconsidered(view, logits), recording)
        things = find_obstacles(view, labels, state, cell)
        if (known := settings.garment_colors) and things.parts.any():
            logits = favouring_cloth(view, logits, things.parts, labels.cells == CLOTH, known)
            labels = label(view, logits, recording)
            things = find_obstacles(view, labels, state, cell)
    pieces = find_pieces(view, labels)
    robot = view.robot | things.fittings
    scene = view.cropped & ~robot
    garment = garment_among(pieces, view, cell.aside)
    on_garment = lying_on(pieces == garment, things.parts, view) & ~state.hands[:, GRIPPER].any()

    # Holes in the depth get points of their own, which follow the measured ones.
    cloth_holes, cloth_points = cloth_in_holes(view, pieces > 0)
    table_holes = table_in_holes(view, labels)
    filled = np.concatenate([cloth_holes, np.flatnonzero(table_holes)])
    points = [
        rows_where(view.points, scene),
        cloth_points,
        view.grid.points_in(filled[len(cloth_holes) :]),
    ]
    sources = labels.sources[scene]
    numbers = np.concatenate(
        [pieces.take(sources) * (labels.points[scene] == CLOTH), pieces.take(filled)]
    )
    foreign = np.pad(on_garment.take(sources) & things.measured[scene], (0, len(filled)))
    numbers[foreign] = garment or 0

    level, eye = level_of(view, eroded((labels.cells == TABLE) & ~view.hidden)), view.grid.eye

    def level_among(among: Array) -> Points:
        """The table tells nothing of the waves along a ray that misses it."""
        points, missing = rows_where(view.points, among), labels.points[among, None] == UNKNOWN
        return np.where(missing, points, levelled(points, labels.sources[among], level, eye))

    # Where the robot gives no depth, the table that it hides stands for it.
    unseen_robot = np.flatnonzero(view.hidden & ~view.has_depth)[::_HIDDEN_THINNING]
    return Perception(
        dense=levelled(np.concatenate(points), np.concatenate([sources, filled]), level, eye),
        pieces=numbers,
        foreign=foreign,
        garment=garment,
        robot=np.concatenate([level_among(robot), view.grid.points_in(unseen_robot)]),
        obstacles=np.concatenate([level_among(things.measured), things.unmeasured]),
        no_depth=blind_spots(view, labels, table_holes | (pieces > 0), pieces == garment),
        table=level.table,
        view=view,
        labels=labels,
        cloth_cells=pieces,
        obstacle_cells=things.parts,
    )
