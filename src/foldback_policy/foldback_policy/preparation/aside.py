"""Putting a finished fold aside, and asking before anything moves whether that could be done."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import shapely

from foldback_core.cell import TABLE_MIDDLE, Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.remedies.sight import LEAST_OBSTACLE_POINTS, place_text
from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.types import (
    ARM_NAMES,
    ARMS,
    POSITION,
    QUATERNION,
    Array,
    Observation,
    Preparation,
    RobotState,
)
from foldback_garments.outline import turned
from foldback_garments.recognition.silhouette import Silhouette
from foldback_policy.inference.screening import motion_problem
from foldback_policy.network.frame import LEAST_GARMENT_POINTS
from foldback_policy.preparation.grips import inside
from foldback_policy.preparation.motions import (
    HANDS_APART,
    LIFT,
    LOW,
    PRESS,
    Carry,
    at_height,
    first_safe,
)

_LEAD = 0.04  # m; cloth is pulled and not pushed, so the hand ends beyond the place
_ROOM = 0.15  # m around `aside` that any fold needs
_MARGIN = 0.03  # m beside a fold on its way
_NEAR = 0.08  # m from the fold's middle to `aside`, for it to lie there
_SHORTFALLS = (0.06, 0.09)  # m; it stops so far short, where the far arm still reaches
_VEERS = np.radians([0, -60, 60])  # of the shortfall from straight back along the way
_TURNS = np.radians([0, -15, 15, -30, 30])  # of the fold, to keep both hands within reach
_INSET = 0.03  # m; nearer to the edge a pinch misses layers, and farther in the edge curls under
_SLIDES = (0.07, 0.0, 0.11)  # m from the corners, at which the layers are least in line
_LEAST_SPAN = HANDS_APART + 0.005  # m
_PROFILE = (0.0, PRESS), (0.0, LIFT), (0.3, 0.03), (0.65, 0.03), (1.0, 0.03), (1.0, 0.0)
"""Shares of the way, and heights in metres. A fold that is pushed buckles, so it is lifted straight
up, from where it can be put back. It is set straight down, or its leading edge would tuck under."""
_TRIES = 4


def require_aside(cell: Cell, view: Observation) -> None:
    """Raise unless the cell has a place `aside` that is within reach, and free."""
    _require_reach(cell, view.state)
    _require_free(view, shapely.Point(_place(cell)).buffer(_ROOM), "at `aside`")


def _place(cell: Cell) -> Array:
    if cell.aside is None:
        raise bad_input("to put a garment aside, give its place as `aside` in the cell file")
    return np.array(cell.aside)


def _require_free(view: Observation, area: shapely.Geometry, where: str) -> None:
    found = {"something": view.obstacles}
    if view.pieces is not None:
        found["other cloth"] = view.points[(view.pieces > 0) & ~view.garment]
    for what, points in found.items():
        within = points[shapely.contains_xy(area, *points[:, :2].T)]
        if len(within) >= LEAST_OBSTACLE_POINTS:
            message = f"{what} lies {where}, around {place_text(within)}; take it away"
            raise FoldBackError(ErrorCode.FOREIGN_OBJECT, message)


def _require_reach(cell: Cell, state: RobotState) -> None:
    way = (place := _place(cell)) - TABLE_MIDDLE
    end = place + _LEAD * way / max(float(np.linalg.norm(way)), _LEAD)
    problems = []
    for arm in ARMS:
        actions = state.hands[None].copy()
        actions[:, arm, POSITION] = *end, cell.floor_z[arm] + LOW
        actions[:, arm, QUATERNION] = reaching_orientation(arm, actions[:, arm, POSITION]).as_quat()
        if (problem := motion_problem(actions, state, cell)) is None:
            return
        problems.append(problem)
    nearer = int(np.linalg.norm(state.hands[:, :2] - end, axis=1).argmin())
    raise bad_input(
        f"neither arm can drag a fold to `aside`, ({place[0]:.2f}, {place[1]:.2f}); move "
        f"that place nearer in the cell file. For the {ARM_NAMES[nearer]} arm, {problems[nearer]}"
    )


def _grips(shape: shapely.Polygon, way: Array) -> Iterator[Array]:
    """(hands, 2) picks, the best first. A wide fold buckles behind one hand."""
    middle = shapely.get_coordinates(shape.centroid)[0]
    corners = shapely.get_coordinates(shape.oriented_envelope)[:-1]
    sides = np.stack([corners, np.roll(corners, 1, axis=0)], axis=1)
    widths = np.ptp(sides @ turned(way, np.pi / 2), axis=1)
    leading = sides[np.argmax(widths * ((sides.mean(axis=1) - middle) @ way > 0))]
    ahead = shapely.get_coordinates(shape.convex_hull & shapely.LineString([middle, middle + way]))
    front = ahead[[(ahead @ way).argmax()]]
    centre, width = leading.mean(axis=0), np.linalg.norm(leading[1] - leading[0])
    for slide in _SLIDES:
        span = max(width - 2 * slide, _LEAST_SPAN)
        picks = inside(shape, centre + (leading - centre) * span / width, _INSET)
        if np.linalg.norm(picks[1] - picks[0]) > HANDS_APART:
            yield picks
    for places in (front, *leading[:, None]):
        yield inside(shape, places, _INSET)


def _drags(shape: shapely.Polygon, shift: Array) -> Iterator[Carry]:
    """Those that bring its middle near to where `shift` would. A long fold need only cover that."""
    way, middle = shift / np.linalg.norm(shift), shapely.get_coordinates(shape.centroid)[0]
    shortfalls = [far * turned(way, veer) for far, veer in product(_SHORTFALLS, _VEERS)]
    for picks in _grips(shape, way):
        if len(picks) == 1:
            options = product([0.0], [*shortfalls, picks[0] - middle])
        else:
            options = product(_TURNS, shortfalls)
        for turn, shortfall in options:
            move = shift - shortfall
            path = [
                at_height(turned(picks - middle, share * turn) + middle + share * move, height)
                for share, height in _PROFILE
            ]
            yield Carry(np.array(path), f"dragging it {np.linalg.norm(move):.2f} m, aside")


def step_aside(
    cell: Cell, garment: str, view: Observation, done: Sequence[Preparation]
) -> Preparation:
    """The next drag of a finished fold toward `aside`, or `ready` once it lies there."""
    if view.garment.sum() < LEAST_GARMENT_POINTS:
        return Preparation("ready", garment, "it is out of view")
    shape, goal = Silhouette.of(view).shape, _place(cell)
    shift = goal - shapely.get_coordinates(shape.centroid)[0]
    if (left := np.linalg.norm(shift)) < _NEAR or shapely.contains_xy(shape, *goal):
        return Preparation("ready", garment, "it lies aside")
    edge = shapely.get_coordinates(shape)
    swept = shapely.multipoints(np.vstack([edge, edge + shift])).convex_hull.buffer(_MARGIN)
    _require_free(view, swept, "in the fold's way to `aside`")
    tries = sum(step.cost for step in done if step.kind == "aside")
    if tries < _TRIES and (motion := first_safe(_drags(shape, shift), view, cell, done)):
        return Preparation("aside", garment, motion[1].message, shape.area, motion[0])
    raise FoldBackError(
        ErrorCode.NO_PLAN,
        f"it is folded, but no drag brings it the last {left:.2f} m to `aside`, "
        f"({goal[0]:.2f}, {goal[1]:.2f}); check that an arm can reach beyond that place",
    )
