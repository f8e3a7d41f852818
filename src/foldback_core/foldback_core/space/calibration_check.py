"""Whether the camera and the table are still where the calibration found them.

No one measure shows every way in which they can move, and each errs with the waves in depth. So
the table's height and tilt and the hands' shift are each taken over their usual error, and summed.
"""

from typing import NamedTuple

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.body import Body, body_of, piece_poses
from foldback_core.space.hand_eye import sight_hand
from foldback_core.space.surface_fit import facing, nearest_surface
from foldback_core.types import ARMS, GRIPPER, POSITION, Array, Observation

_MOST_DEVIATIONS = 5.2
_USUAL_HEIGHT_ERROR = 0.0014
_USUAL_TILT_ERRORS = np.array([0.0011, 0.0007])
"""What the tilt makes of the height, one standard deviation of the table along x and y away, m."""
_USUAL_AREA = 1.1
"""Of the table in view, for those errors. On a smaller one the waves cancel less, m²."""
_USUAL_SHIFT_ERROR = 0.0024
_USUAL_RANGE_ERROR = 0.0035
"""Of the mean of two hands' shifts, across the line of sight and along it, m."""
_SEARCH = 0.012
"""How far from its model a hand is looked for, m."""
_SLIDES = 0.03 * np.mgrid[-5:6, -5:6, :1].reshape(3, -1).T
"""Level shifts of the camera that are beyond that search, and one of zero, m."""
_ON_THE_ARMS = 0.012
"""m"""
_ALOFT = 0.15
"""A lower point may be of a thing on the table, m."""
_BETTER_SLIDE = 1.5
"""A slide must put so many times as many points on the arms as no slide does."""
_LEAST_ARM_POINTS = 30
_MOST_ARM_POINTS = 200
_PROUD_TRUST = 0.1
"""Fittings only add to a hand, so a point outside its model counts this much of one inside."""
_ON_THE_TABLE = 0.02
_SAMPLES = 2000


class Drift(NamedTuple):
    """How far what the camera sees is from where the cell file has it."""

    rise: float
    """Of the table's middle, m."""
    tilt: float
    """Of the table, degrees."""
    shift: float | None
    """Of the hands together, m. None if neither is in view."""

    def __str__(self) -> str:
        side = "above" if self.rise > 0 else "below"
        hands = f", and the hands {1000 * self.shift:.0f} mm from theirs" if self.shift else ""
        return (
            f"the camera sees the table {1000 * abs(self.rise):.0f} mm {side} its place "
            f"and tilted by {self.tilt:.1f} degrees{hands}"
        )


def _table_errors(view: Observation, cell: Cell) -> tuple[float, float, Array]:
    """How far the table's middle has risen, its tilt in degrees, and (3,) deviations."""
    points = view.points[~view.garment][:_SAMPLES]
    points = points[
        abs(points[:, 2] - points[:, :2] @ view.table[:2] - view.table[2]) < _ON_THE_TABLE
    ]
    if len(points) < 3:
        return 0.0, 0.0, np.zeros(3)
    change, spread = view.table - cell.table, points[:, :2].std(axis=0)
    rise = float(change @ (*points[:, :2].mean(axis=0), 1))
    errors = np.append(change[:2] * spread / _USUAL_TILT_ERRORS, rise / _USUAL_HEIGHT_ERROR)
    tilt = float(np.degrees(np.hypot(*change[:2])))
    return rise, tilt, errors * min(1, 12 * spread.prod() / _USUAL_AREA) ** 0.5


def _far_slide(view: Observation, cell: Cell, body: Body, poses: Array) -> Array | None:
    """(3,) a shift of the arms in the view that is too large for sighting them, if there is one."""
    points = np.vstack([view.robot, view.obstacles])
    points = points[points[:, 2] > max(view.state.hands[:, 2].min(), max(cell.floor_z) + _ALOFT)]
    points = points[:: 1 + len(points) // _MOST_ARM_POINTS]
    slid = (points - _SLIDES[:, None]).reshape(-1, 3)
    near = nearest_surface(slid, body, poses)
    on_arms = (abs(near.distance) < _ON_THE_ARMS) & (facing(near, slid, view.viewpoint) > 0)
    counts = on_arms.reshape(len(_SLIDES), len(points)).sum(axis=1)
    least = max(_BETTER_SLIDE * counts[len(counts) // 2], _LEAST_ARM_POINTS)
    return _SLIDES[counts.argmax()] if counts.max() > least else None


def _hand_errors(view: Observation, cell: Cell) -> tuple[float | None, Array]:
    """How far the hands in view have shifted together, and (2,) deviations."""
    state, body = view.state, body_of(cell.model, cell.fingertip_offset)
    poses = piece_poses(
        state.joints, 1 - state.hands[:, GRIPPER], cell.fingertip_offset, cell.model
    )
    sightings = (
        sight_hand(view.robot, view.viewpoint, body, poses, arm, _SEARCH, _PROUD_TRUST)
        for arm in ARMS
    )
    shifts = [sighting.shift for sighting in sightings if sighting]
    if (slide := _far_slide(view, cell, body, poses)) is not None:
        shifts = [slide] * len(ARMS)
    if not shifts:
        return None, np.zeros(2)
    shift, sight = np.mean(shifts, axis=0), state.hands[:, POSITION].mean(axis=0) - view.viewpoint
    along = shift @ sight / np.linalg.norm(sight)
    across = np.sqrt(max(shift @ shift - along**2, 0))
    errors = np.array([along / _USUAL_RANGE_ERROR, across / _USUAL_SHIFT_ERROR])
    return float(np.linalg.norm(shift)), errors * (len(shifts) / len(ARMS)) ** 0.5


def require_calibrated(view: Observation, cell: Cell) -> Drift:
    """Raise `NOT_CALIBRATED`, with what has moved, if the view does not fit the cell file."""
    (rise, tilt, of_table), (shift, of_hands) = _table_errors(view, cell), _hand_errors(view, cell)
    drift = Drift(rise, tilt, shift)
    if np.linalg.norm(np.append(of_table, of_hands)) > _MOST_DEVIATIONS:
        raise FoldBackError(
            ErrorCode.NOT_CALIBRATED,
            f"{drift}; the camera or the table has moved, so run `foldback calibrate`",
        )
    return drift
