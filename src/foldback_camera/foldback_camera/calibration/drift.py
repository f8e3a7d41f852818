"""Whether a calibration still fits what the camera sees."""

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_camera.calibration.registration import fingertip_errors
from foldback_camera.calibration.views import view_of
from foldback_camera.ingest import ingest
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.kinematics import hands_in
from foldback_core.settings import IngestSettings
from foldback_core.types import Cloud, Joints, Observation, RobotState

MAX_TABLE_DRIFT = 0.01
MAX_HAND_DRIFT = 0.015

_CORNERS = np.array([(x, y, 1.0) for x in (0.45, 0.95) for y in (-0.35, 0.35)])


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


def _checked(drift: float, limit: float, what: str) -> float:
    if drift > limit:
        raise FoldBackError(
            ErrorCode.NOT_CALIBRATED,
            f"the camera sees {what} {1000 * drift:.0f} mm from where the calibration puts it "
            f"(the limit is {1000 * limit:.0f}), so something has moved",
        )
    return drift


def table_drift(seen: Observation, cell: Cell) -> float:
    """The most that the table has moved under a garment, m. Too much is `NOT_CALIBRATED`."""
    drift = float(np.abs(_CORNERS @ (seen.table - cell.table)).max())
    return _checked(drift, MAX_TABLE_DRIFT, "the table")


def hand_drift(seen: Observation, cell: Cell) -> float | None:
    """Likewise for the hands, which show a sideways slide too. None if neither is in view."""
    rotation, position = Rotation.from_quat(cell.camera.quaternion), np.array(cell.camera.position)
    points = rotation.inv().apply(np.vstack([seen.robot, seen.dense]) - position)
    view = view_of(points, seen.state.joints, cell)
    errors = fingertip_errors(view, rotation, position)
    if not errors:
        return None
    return _checked(float(np.linalg.norm(errors, axis=1).max()), MAX_HAND_DRIFT, "a hand")
