"""The calibration, step by step. It only listens: the operator moves the arms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np
from scipy.spatial import KDTree

from foldback_camera.calibration import steps
from foldback_camera.calibration.bounds import table_edges, workspace_under
from foldback_camera.calibration.registration import Registration, register
from foldback_camera.calibration.steps import Step
from foldback_camera.calibration.views import View, averaged, valid_points, view_of
from foldback_camera.flying_pixels import without_flying_pixels
from foldback_camera.ingest import ingest
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.robot.camera_frames import OPTICAL_FROM_BODY
from foldback_core.robot.clearance import finger_heights
from foldback_core.robot.kinematics import hands_in, link_frames
from foldback_core.settings import IngestSettings
from foldback_core.space.calibration_check import require_calibrated
from foldback_core.types import ARM_NAMES, ARMS, Cloud, Joints, Observation, Points, RobotState

MAX_TOUCH_GAP = 0.03
"""A touch may differ this much from the table as the camera sees it, m."""

_Result = TypeVar("_Result")
_STILL = 0.005
_FRAMES = 4
_TRIES = 3
_SPARE_BOARD_POSES = 2
"""Of each hand's, so many may be left out because the board was not seen."""
_AGAIN = (ErrorCode.NOT_CALIBRATED, ErrorCode.NO_CLOUD, ErrorCode.STALE_STATE)


@dataclass(frozen=True)
class Station:
    """A cell and its operator."""

    ask: Callable[[Step], None]
    """Returns once the operator has done the step."""
    joints: Callable[[], Joints]
    cloud: Callable[[], Cloud]
    """Gives one that is captured after the call."""


@dataclass(frozen=True, eq=False)
class Calibration:
    cell: Cell
    empty_table: Cloud
    fingertips: int
    """How many sightings of a hand placed the camera."""


def observe(
    cloud: Cloud,
    joints: Joints,
    cell: Cell,
    settings: IngestSettings | None = None,
    empty_table: Cloud | None = None,
) -> Observation:
    """Ingest with both grippers open, and the default settings unless others are given."""
    state = RobotState(cloud.stamp, joints, hands_in(cell, joints))
    return ingest(cloud, cell, settings or IngestSettings(), state, empty_table=empty_table)


def _attempt(station: Station, step: Step, measure: Callable[[], _Result]) -> _Result:
    """Ask again after a slip, so that it does not cost the operator the earlier steps."""
    asked = step
    for _ in range(_TRIES - 1):
        station.ask(asked)
        try:
            return measure()
        except FoldBackError as error:
            if error.code not in _AGAIN:
                raise
            asked = replace(step, text=f"That did not work: {error}.\n{step.text}")
    station.ask(asked)
    return measure()


def _look(station: Station) -> tuple[Cloud, Joints]:
    before = np.array(station.joints())
    cloud = averaged([without_flying_pixels(station.cloud()) for _ in range(_FRAMES)])
    after = np.array(station.joints())
    if (moved := np.abs(after - before).max()) > _STILL:
        raise FoldBackError(
            ErrorCode.NOT_CALIBRATED, f"a joint turned {moved:.3f} rad while the camera looked"
        )
    if len(valid_points(cloud)) == 0:
        raise FoldBackError(ErrorCode.NO_CLOUD, "the cloud has no valid point")
    return cloud, (before + after) / 2


def _optical(cloud: Cloud) -> Points:
    if cloud.frame == "base":
        raise bad_input("these clouds are already in base; calibration needs the camera's own")
    points = valid_points(cloud)
    return points @ OPTICAL_FROM_BODY.T if cloud.frame == "body" else points


def _with(cell: Cell, **measured: object) -> Cell:
    return Cell.parse(cell.model_dump() | measured, "the calibration's result")


def _floor(station: Station, cell: Cell, arm: int) -> float:
    def measure() -> float:
        joints = np.array(station.joints())
        x, y = hands_in(cell, joints)[arm, :2]
        z = finger_heights(joints[None], cell.fingertip_offset, cell.model)[0, arm]
        if abs(gap := z - np.dot(cell.table, (x, y, 1))) > MAX_TOUCH_GAP:
            raise FoldBackError(
                ErrorCode.NOT_CALIBRATED,
                f"the {ARM_NAMES[arm]} fingertips are {100 * abs(gap):.1f} cm "
                f"{'above' if gap > 0 else 'below'} the table that the camera sees, "
                f"and a touch must be within {100 * MAX_TOUCH_GAP:.0f} cm",
            )
        return round(float(z), 4)

    return _attempt(station, steps.TOUCH[arm], measure)


def _views(station: Station, empty: Cloud, cell: Cell) -> list[View]:
    background = KDTree(_optical(empty), compact_nodes=False, balanced_tree=False)
    looks = (_attempt(station, step, lambda: _look(station)) for step in steps.SHOW)
    return [view_of(_optical(cloud), joints, cell, background) for cloud, joints in looks]


def _register_by_board(station: Station, empty: Cloud, cell: Cell) -> Registration:
    from foldback_camera.calibration.board import Lens, find_corners  # OpenCV is slow to import.
    from foldback_camera.calibration.board_fit import BoardView, register_board

    lens = Lens(empty)

    def view(arm: int) -> BoardView:
        cloud, joints = _look(station)
        if cloud.colors is None:
            raise FoldBackError(ErrorCode.NO_CLOUD, "the cloud has no colour")
        hand = link_frames(arm, joints[arm], cell.fingertip_offset, cell.model)[-1]
        return BoardView(arm, hand, lens.rays(find_corners(cloud.colors)))

    views, missed = [], [0, 0]
    for step in steps.BOARD:
        (arm,) = step.places
        try:
            views.append(_attempt(station, step, partial(view, arm)))
        except FoldBackError as error:
            missed[arm] += 1
            if error.code != ErrorCode.NOT_CALIBRATED or missed[arm] > _SPARE_BOARD_POSES:
                raise
    return register_board(views)


def calibrate_cell(
    station: Station, cell: Cell, board: bool = False, ceiling: float | None = None
) -> Calibration:
    """Measure the camera, the table and the floors. `cell` gives the robot, limits and `aside`.

    The camera is placed by the arms' own shape, or by a printed `board`. `ceiling` is how far over
    the table the fingertips may go, m.
    """
    empty, parked = _attempt(station, steps.CLEAR, lambda: _look(station))
    found = (
        _register_by_board(station, empty, cell)
        if board
        else register(_views(station, empty, cell))
    )
    camera = {
        "position": found.position.round(5).tolist(),
        "quaternion": found.rotation.as_quat().round(6).tolist(),
        "residual": round(found.residual, 5),
    }
    cell = _with(cell, camera=camera)
    cell = _with(cell, table=observe(empty, parked, cell).table.round(5).tolist())
    cell = _with(cell, edges=table_edges(empty, cell))
    cell = _with(cell, floor_z=[_floor(station, cell, arm) for arm in ARMS])
    limits = cell.limits.model_copy(update={"workspace": workspace_under(cell, ceiling)})
    return Calibration(_with(cell, limits=limits), empty, len(found.errors))


def record_table(station: Station, cell: Cell) -> Calibration:
    """Record the empty table again, after a change of light or cover. The camera has not moved."""
    empty, parked = _attempt(station, steps.CLEAR, lambda: _look(station))
    require_calibrated(observe(empty, parked, cell), cell)
    return Calibration(cell, empty, 0)
