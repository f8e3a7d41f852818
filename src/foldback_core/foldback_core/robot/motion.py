"""The checks that a whole motion passes before any of it runs."""

from dataclasses import dataclass

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.robot.clearance import clearances, finger_heights
from foldback_core.robot.kinematics import hands_in, solve_path
from foldback_core.robot.orientation import oriented
from foldback_core.types import (
    ARM_NAMES,
    ARMS,
    GRIPPER,
    POSE,
    POSITION,
    QUATERNION,
    Actions,
    Array,
    RobotState,
)

MAX_STEPS = 5000
_START_SLACK = 1e-3
_KNOT_DISTANCE = 0.04
_KNOT_ANGLE = 0.2


@dataclass(frozen=True, eq=False)
class Motion:
    """A checked motion, as knots at most 4 cm apart. Knot 0 is the measured pose."""

    joints: Array
    """(N, 2, J)"""
    steps: Array
    """(T,) the knot of each action."""


def refusal(cause: str) -> FoldBackError:
    """The error for a motion that will not be run."""
    return FoldBackError(ErrorCode.MOTION_REFUSED, f"motion refused: {cause}")


def check_motion(
    actions: Actions,
    state: RobotState,
    cell: Cell,
    grasp_span: float | None = None,
    flat_span: float = 0.0,
) -> Array:
    """The (T, 2, J) angles of `actions`, or `MOTION_REFUSED`. See `solve_motion`."""
    motion = solve_motion(actions, state, cell, grasp_span, flat_span)
    return motion.joints[motion.steps]


def solve_motion(
    actions: Actions,
    state: RobotState,
    cell: Cell,
    grasp_span: float | None = None,
    flat_span: float = 0.0,
) -> Motion:
    """Check `actions` and the straight lines between them, starting from `state`.

    If both hands already hold cloth, `grasp_span` is how far apart they were when they took it.
    By default it is how far apart they are now. Hands that took crumpled cloth may part to
    `flat_span`, the distance between their picks on the flat garment, if that is more.
    """
    actions = np.asarray(actions, float)
    _check_values(actions)
    _check_positions(actions[..., POSITION], state, cell)
    hands, robot = np.concatenate([state.hands[None], actions]), cell.model
    hands[1:, :, 2] = np.maximum(hands[1:, :, 2], np.subtract(cell.floor_z, robot.give))
    _check_stretch(hands, grasp_span, flat_span, cell.limits.stretch)
    _check_edges(hands, cell)
    poses, steps = _densify(oriented(hands[..., POSE], cell))
    path, reached = _solve(poses, state, cell)
    if robot.is_rigid:
        # The rim of a tilted finger is below the point between the fingertips.
        sunk = _floors(cell) - finger_heights(path, cell.fingertip_offset, robot)
        if sunk.max() > 0:
            poses[..., 2] += np.maximum(sunk, 0)
            path, reached = _solve(poses, state, cell)
    _refuse_any(~reached, "out of reach", steps)
    joints = np.concatenate([state.joints[None], path])
    jump = cell.limits.joint_jump
    jumps = np.abs(np.diff(joints, axis=0)).max(axis=2) > jump
    _refuse_any(jumps, f"asking a joint to jump over {jump} rad", steps)
    check_joint_path(joints, cell, steps)
    return Motion(joints, steps + 1)


def _floors(cell: Cell) -> Array:
    """(2,) the least height of any part of each arm."""
    return np.subtract(cell.floor_z, min(cell.limits.press_depth, cell.model.give))


def _solve(poses: Array, state: RobotState, cell: Cell) -> tuple[Array, Array]:
    """(N, 2, J) angles for (N, 2, 7) poses, and (N, 2) whether they reach."""
    offset, robot = cell.fingertip_offset, cell.model
    solved = [solve_path(a, poses[:, a], state.joints[a], offset, robot) for a in ARMS]
    paths, reached = zip(*solved, strict=True)
    return np.stack(paths, axis=1), np.column_stack(reached)


def check_joint_path(path: Array, cell: Cell, steps: Array | None = None) -> None:
    """Refuse (N, 2, J) knots that bring the arms too near each other, or into the table.

    Knot 0 is the measured pose: arms that start too near may leave, but come no nearer.
    """
    enough = cell.limits.arm_clearance + _START_SLACK
    gaps, heights = clearances(path, cell.fingertip_offset, cell.model, enough)
    least = min(cell.limits.arm_clearance, gaps[0] - _START_SLACK)
    cause = f"bringing the arms within {gaps.min():.3f} m of each other (the least is {least:.3f})"
    _refuse_any(gaps[1:] < least, cause, steps)
    lowest = np.minimum(_floors(cell), heights[0]) - _START_SLACK
    _refuse_any(heights[1:] < lowest, "taking a link below the table", steps)


def check_home(cell: Cell) -> None:
    """Raise `BAD_INPUT` unless a fold could start from the robot's home pose."""
    robot, box = cell.model, cell.limits.workspace
    tips = hands_in(cell, robot.home)[:, POSITION]
    (gap,), (heights,) = clearances(robot.home[None], cell.fingertip_offset, robot)
    for side, tip, height, floor in zip(ARM_NAMES, tips, heights, cell.floor_z, strict=True):
        if ((tip < box.low) | (tip > box.high)).any():
            raise bad_input(
                f"robot.{side}.home puts the fingertips at {tip.round(2).tolist()}, outside the "
                f"workspace {box.low} to {box.high}; check it and the mount"
            )
        if height < floor:
            raise bad_input(f"robot.{side}.home puts a link {floor - height:.3f} m into the table")
    if gap < cell.limits.arm_clearance:
        raise bad_input(
            f"robot.left.home and robot.right.home leave {gap:.3f} m between the arms, and the "
            f"least is {cell.limits.arm_clearance}; check them and the mounts"
        )


def hand_span(hands: Array) -> Array:
    """(...,) the distance between the fingertips of (..., 2, 8) hands."""
    return np.linalg.norm(hands[..., 0, POSITION] - hands[..., 1, POSITION], axis=-1)


def _refuse_any(bad: Array, cause: str, steps: Array | None = None) -> None:
    """`bad` is (N,) or (N, 2), per action or, given each action's index in `steps`, per knot."""
    if not bad.any():
        return
    rows, *arms = np.nonzero(bad)
    found = np.unique(rows if steps is None else np.searchsorted(steps, rows))
    whose = f", {ARM_NAMES[arms[0][0]]} arm" if arms else ""
    total = len(bad if steps is None else steps)
    raise refusal(f"{len(found)} of {total} steps are {cause}; the first is step {found[0]}{whose}")


def _check_values(actions: Actions) -> None:
    if actions.shape[1:] != (2, 8) or not 1 <= len(actions) <= MAX_STEPS:
        raise refusal(f"expected 1 to {MAX_STEPS} actions of shape (2, 8), got {actions.shape}")
    _refuse_any(np.count_nonzero(~np.isfinite(actions), axis=2), "not finite")
    size = np.abs(actions[..., QUATERNION]).max(axis=2)
    _refuse_any((size < 1e-3) | (size > 1e3), "without an orientation (a zero or huge quaternion)")


def _check_positions(positions: Array, state: RobotState, cell: Cell) -> None:
    limits, box = cell.limits, cell.limits.workspace
    outside = np.count_nonzero((positions < box.low) | (positions > box.high), axis=2)
    _refuse_any(outside, f"outside the workspace {box.low} to {box.high}")
    below = positions[..., 2] < np.subtract(cell.floor_z, limits.press_depth) - 1e-6
    _refuse_any(below, f"more than {limits.press_depth} m below the table")
    away = np.linalg.norm(positions[0] - state.hands[:, POSITION], axis=1)
    if away.max() > limits.start_distance:
        raise refusal(
            f"the first step is {away.max():.3f} m from the {ARM_NAMES[away.argmax()]} hand's "
            f"measured pose (the most is {limits.start_distance})"
        )


def _check_edges(hands: Array, cell: Cell) -> None:
    """A hand that starts past an edge with cloth may come back, or let go where it is."""
    holding, beyond = hands[..., GRIPPER] > 0.5, cell.beyond_edges(hands[..., :2])
    allowed = np.maximum(beyond[0], 0) * holding[0] + _START_SLACK
    past = (holding[1:] | holding[:-1]) & (beyond[1:] > allowed)
    _refuse_any(past, "taking cloth past the table's edge")


def _check_stretch(
    hands: Array, grasp_span: float | None, flat_span: float, stretch: float
) -> None:
    both = hands[..., GRIPPER].min(axis=1) > 0.5
    spans = hand_span(hands)
    if both[0] and grasp_span is not None:
        spans[0] = grasp_span
    grasps = both & ~np.concatenate([[False], both[:-1]])
    latest = np.maximum.accumulate(np.where(grasps, np.arange(len(both)), 0))
    # A gripper opens on arrival, so the way to a release is still travelled holding.
    pulled = both[:-1] & (
        spans[1:] > np.fmax(spans[latest[:-1]] + stretch, flat_span + _START_SLACK)
    )
    _refuse_any(pulled, f"pulling the held cloth over {stretch} m wider than it was grasped")


def _densify(poses: Array) -> tuple[Array, Array]:
    """Knots (N, 2, 7) along (T + 1, 2, 7) poses, less the first, and each later pose's index."""
    poses = poses.copy()
    poses[..., QUATERNION] /= np.linalg.norm(poses[..., QUATERNION], axis=2, keepdims=True)
    start, end = poses[:-1], poses[1:].copy()
    # q and -q are one orientation: take the short way round.
    cosines = np.sum(start[..., QUATERNION] * end[..., QUATERNION], axis=2)
    end[..., QUATERNION] *= np.where(cosines < 0, -1.0, 1.0)[..., None]
    turns = 2 * np.arccos(np.minimum(np.abs(cosines), 1.0))
    distances = np.linalg.norm(end[..., POSITION] - start[..., POSITION], axis=2)
    needed = np.maximum(distances / _KNOT_DISTANCE, turns / _KNOT_ANGLE).max(axis=1)
    counts = np.maximum(np.ceil(needed), 1).astype(int)
    steps = np.cumsum(counts) - 1
    owner = np.repeat(np.arange(len(counts)), counts)
    share = 1 - (steps[owner] - np.arange(len(owner))) / counts[owner]
    return start[owner] + share[:, None, None] * (end - start)[owner], steps
