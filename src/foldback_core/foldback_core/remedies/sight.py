"""What one view shows of the garment, of the places to be picked, and of what is in the way."""

import numpy as np
from scipy.spatial import KDTree

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Array, Observation, Points, place_among

_CLOTH_REACH = 0.02  # m from a pick to the nearest cloth
_HIDDEN_REACH = 0.06  # m, likewise where the camera cannot see the pick's place
_SEEN = 0.012  # m; a place this near a point is in view
_REFUSING_SLACK = 2.0  # times those reaches; a pick that is nearer is worth its try
_FINGER_ROOM = 0.05  # m around a pick, for the open fingers
_SIGHT_MARGIN = 0.025  # rad around a line of sight
LEAST_OBSTACLE_POINTS = 10


def _distances(pick: Array, points: Points) -> Array:
    return np.hypot(points[:, 0] - float(pick[0]), points[:, 1] - float(pick[1]))


def off_cloth(picks: Points, view: Observation, slack: float = 1.0) -> bool:
    """Whether any pick that is not NaN would miss the garment.

    A place that the camera cannot see, such as behind a ridge, may be farther from cloth.
    """
    return any(
        (apart := _distances(pick, view.garment_points).min(initial=1.0) / slack) > _CLOTH_REACH
        and (apart > _HIDDEN_REACH or _distances(pick, view.dense).min(initial=1.0) < _SEEN)
        for pick in picks[~np.isnan(picks[:, 0])]
    )


def place_text(points: Points) -> str:
    x, y = place_among(points)
    return f"({x:.2f}, {y:.2f}) m"


def require_garment(view: Observation) -> None:
    """Raise if something lies on the garment, or if the table shows none."""
    view.require_nothing_on_garment()
    if len(view.dense) and not view.garment.any():
        raise FoldBackError(ErrorCode.NO_GARMENT, "the garment is no longer on the table")


def require_room(view: Observation, picks: Points) -> None:
    """Raise `FOREIGN_OBJECT` if the fingers could close on anything but cloth."""
    for pick in picks:
        near = view.obstacles[_distances(pick, view.obstacles) < _FINGER_ROOM]
        if len(near) >= LEAST_OBSTACLE_POINTS:
            raise FoldBackError(
                ErrorCode.FOREIGN_OBJECT,
                f"something that is not cloth is at {place_text(near)}, where a hand is to pick; "
                "take it away",
            )


def require_cloth(view: Observation, picks: Points) -> None:
    """Raise `NO_GARMENT` if a pick is well off the garment, at a place that no arm hides."""
    for pick in picks[:, None] if len(view.dense) else ():
        if off_cloth(pick, view, _REFUSING_SLACK) and not len(_before(view.robot, view, pick)):
            raise FoldBackError(
                ErrorCode.NO_GARMENT,
                f"no cloth lies at {place_text(pick)}, where a hand is to pick; "
                "the garment has moved",
            )


def _before(points: Points, view: Observation, places: Points) -> Points:
    if not (len(points) and len(places)):
        return points[:0]
    rays = [each - view.viewpoint for each in (places, points)]
    ranges = [np.linalg.norm(each, axis=1) for each in rays]
    angles, nearest = KDTree(rays[0] / ranges[0][:, None]).query(rays[1] / ranges[1][:, None])
    hiding = (angles < _SIGHT_MARGIN) & (ranges[1] < ranges[0][nearest])
    return points[hiding & (hiding.sum() >= LEAST_OBSTACLE_POINTS)]


def obstacles_before(view: Observation, places: Points) -> Points:
    """The obstacles' points that hide any of these places from the camera, or nearly do."""
    return _before(view.obstacles, view, places)


def require_unhidden(view: Observation, places: Points, what: str) -> None:
    """Raise `VIEW_BLOCKED` if a person or a thing is between the camera and these places."""
    if len(hiding := obstacles_before(view, places)):
        raise FoldBackError(
            ErrorCode.VIEW_BLOCKED,
            f"someone or something at {place_text(hiding)} hides {what} from the camera",
        )
