"""From a demonstration as it was recorded to an episode as it is stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from foldback_camera.ingest import ingest as observe
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.key_actions import find_key_actions, window_ends
from foldback_core.robot.kinematics import link_frames, solve_path
from foldback_core.robot.motion import MAX_STEPS
from foldback_core.settings import IngestSettings, KeyActionSettings
from foldback_core.types import (
    ARMS,
    GRIPPER,
    POSITION,
    QUATERNION,
    STEP_SECONDS,
    Actions,
    Array,
    Cloud,
    RobotState,
)
from foldback_learn.dataset import Episode
from foldback_learn.video import Video

BEYOND_REACH = 2.0
"""No coordinate of a hand in metres is larger."""
IN_THE_AIR = 0.15
"""A pick this far above the table is of hanging cloth, m."""
_LONGEST_SILENCE = 3.0
"""Seconds without a pose. Across more, a straight line would be an invention."""
_FARTHEST_CLOUD = 0.5
"""Seconds between a step and the cloud that stands for it."""


@dataclass(frozen=True, eq=False)
class Recording:
    """One demonstration, at whatever rates it came. All times are seconds on one clock."""

    times: Array
    """(N,) never decreasing."""
    hands: Array
    """(N, 2, 8)"""
    cloud_times: Array
    """(M,) when each cloud was captured."""
    cloud: Callable[[int], Cloud]
    """Reads one of the M clouds. Only a few are ever asked for."""
    joints: Array | None = None
    """(N, 2, J). Without them, inverse kinematics guesses where the elbows were."""
    images: Sequence[tuple[float, bytes]] = ()
    """JPEG files, each with the time of its capture."""


def episode_of(
    recording: Recording, cell: Cell, ingest: IngestSettings, empty_table: Cloud | None = None
) -> Episode:
    """Resample to `STEP_SECONDS`, and ingest the clouds that training reads.

    The recording's first pose is where the episode starts, and its first action comes a step later.
    Raises `BAD_INPUT` for a recording that cannot be used, and `EMPTY_CLOUD` if its first cloud is.
    """
    _check(recording)
    rows = _step_rows(recording.times, recording.hands[:, :, GRIPPER])
    hands = hands_between(recording.hands, rows)
    times = _between(recording.times, rows)
    joints = (
        _solve_joints(hands, cell) if recording.joints is None else _between(recording.joints, rows)
    )
    observations = {}
    for step, index in _clouds_to_read(recording, hands[1:], times).items():
        state = _state_at(recording, recording.cloud_times[index], cell, joints[step])
        try:
            observations[step] = observe(
                recording.cloud(index), cell, ingest, state, empty_table=empty_table
            )
        except FoldBackError as error:
            if step == 0 or error.code != ErrorCode.EMPTY_CLOUD:
                raise
    video = None
    if recording.images:
        stamps, jpegs = zip(*recording.images, strict=True)
        video = Video(np.interp(stamps, times, np.arange(len(times))), jpegs)
    return Episode(hands[1:], observations, video)


def _step_rows(times: Array, grippers: Array) -> Array:
    """(T + 1,) the fractional row of the start and of each step, given (N, 2) gripper values.

    A row at which a gripper changes replaces the nearest step, so a pick keeps its exact pose.
    Changes that crowd one step get a step each.
    """
    elapsed = (times - times[0]) / STEP_SECONDS
    if (count := round(elapsed[-1])) > MAX_STEPS:
        raise bad_input(
            f"it lasts {times[-1] - times[0]:.0f} s; the limit is {MAX_STEPS * STEP_SECONDS:.0f} s"
        )
    events = np.flatnonzero(np.diff((grippers >= 0.5).astype(int), axis=0, prepend=0).any(axis=1))
    steps = np.setdiff1d(np.arange(1, count + 1), np.round(elapsed[events]))
    if not 1 <= (total := len(steps) + len(events)) <= MAX_STEPS:
        raise bad_input(f"it has {total} steps, and must have 1 to {MAX_STEPS}")
    rows = np.concatenate([[0], events, np.interp(steps, elapsed, np.arange(len(times)))])
    return np.sort(rows)


def hands_between(hands: Array, rows: Array) -> Array:
    """(K, 2, 8) at fractional rows of (N, 2, 8). A gripper keeps its last value, as 0 or 1."""
    found = np.empty((len(rows), 2, 8))
    found[..., POSITION] = _between(hands[..., POSITION], rows)
    found[..., GRIPPER] = hands[rows.astype(int), :, GRIPPER] >= 0.5
    near = np.unique(np.concatenate([[0, len(hands) - 1], np.floor(rows), np.ceil(rows)]))
    for arm in ARMS:
        turns = Rotation.from_quat(hands[near.astype(int), arm, QUATERNION])
        found[:, arm, QUATERNION] = Slerp(near, turns)(rows).as_quat()
    return found


def _solve_joints(hands: Array, cell: Cell) -> Array:
    """(N, 2, J) angles that follow (N, 2, 8) hands from home, as nearly as the arms can."""
    offset, robot = cell.fingertip_offset, cell.model
    paths = [solve_path(a, hands[:, a], robot.posture[a], offset, robot)[0] for a in ARMS]
    return np.stack(paths, axis=1)


def check_hands(hands: Array) -> None:
    """Refuse (N, 2, 8) hands that are not poses."""
    if hands.shape[1:] != (2, 8):
        raise bad_input(f"its poses have the shape {hands.shape}, not (N, 2, 8)")
    if not np.isfinite(hands).all():
        raise bad_input(f"pose {np.argwhere(~np.isfinite(hands))[0, 0]} is not finite")
    lengths = np.linalg.norm(hands[..., QUATERNION], axis=2)
    if len(bad := np.argwhere(np.abs(lengths - 1) > 0.1)):
        raise bad_input(
            f"the quaternion of pose {bad[0, 0]} has length {lengths[tuple(bad[0])]:.3g}, not 1"
        )


def check_times(times: Array, what: str = "pose") -> None:
    """Refuse the times of two or more poses if they run backward or fall silent."""
    gaps = np.diff(times)
    if not (gaps >= 0).all():
        raise bad_input(f"its time runs backward at pose {np.argmin(gaps >= 0) + 1}")
    if gaps.max() > _LONGEST_SILENCE:
        raise bad_input(
            f"it has no {what} for {gaps.max():.1f} s, from {gaps[: gaps.argmax()].sum():.1f} s "
            f"on; the most is {_LONGEST_SILENCE} s"
        )


def _check(recording: Recording) -> None:
    if len(recording.times) < 2:
        raise bad_input(f"it has {len(recording.times)} poses of both hands; at least 2 are needed")
    if not len(recording.cloud_times):
        raise bad_input("it has no cloud")
    check_hands(recording.hands)
    if (reach := np.abs(recording.hands[..., POSITION]).max()) > BEYOND_REACH:
        raise bad_input(
            f"a hand is {reach:,.1f} from the robot's base: the poses are not in metres"
        )
    check_times(recording.times)


def _between(values: Array, rows: Array) -> Array:
    low, high = np.floor(rows).astype(int), np.ceil(rows).astype(int)
    return values[low] + ((values[high] - values[low]).T * (rows - low)).T


def _stops(actions: Actions) -> list[int]:
    """Where to look: at both ends of each window, as a fold does, and midway between windows."""
    keys = find_key_actions(actions, KeyActionSettings())
    ends = {0, len(actions), *window_ends(keys)}
    middles = {(first + second) // 2 for first, second in pairwise(sorted(ends))}
    return sorted(ends | {s for s in middles if not any(k.start < s < k.stop for k in keys)})


def _clouds_to_read(recording: Recording, actions: Actions, times: Array) -> dict[int, int]:
    """By step, the nearest cloud, if one is near. Step 0 takes any from before the first pick."""
    nearest = {s: int(np.abs(recording.cloud_times - times[s]).argmin()) for s in _stops(actions)}
    late = {s: recording.cloud_times[index] - times[s] for s, index in nearest.items()}
    closed = np.flatnonzero(actions[:, :, GRIPPER].any(axis=1))
    first_pick = times[closed[0] + 1 if len(closed) else -1] - times[0]
    if not -_LONGEST_SILENCE <= late[0] <= max(first_pick, _FARTHEST_CLOUD):
        raise bad_input(
            f"no cloud shows the garment before the first pick; the nearest is {late[0]:+.1f} s "
            "from the start"
        )
    return {s: index for s, index in nearest.items() if s == 0 or abs(late[s]) <= _FARTHEST_CLOUD}


def _state_at(recording: Recording, time: float, cell: Cell, seed: Array) -> RobotState:
    row = np.interp([time], recording.times, np.arange(len(recording.times)))
    hands = hands_between(recording.hands, row)
    if recording.joints is not None:
        return RobotState(float(time), _between(recording.joints, row)[0], hands[0])
    joints = [_guess_angles(arm, hands[0, arm], seed[arm], cell) for arm in ARMS]
    return RobotState(float(time), np.stack(joints), hands[0])


def _guess_angles(arm: int, hand: Array, seed: Array, cell: Cell) -> Array:
    """(J,) angles that put the arm where ingest must remove it.

    People turn the wrist farther than a solver follows, but the gripper looks the same half a turn
    round. Where no attempt reaches the hand, the nearest does.
    """
    turned = Rotation.from_quat(hand[QUATERNION]) * Rotation.from_euler("z", np.pi)
    poses, attempts = (hand, np.concatenate([hand[POSITION], turned.as_quat()])), []
    offset, robot = cell.fingertip_offset, cell.model
    for start, pose in product((seed, robot.posture[arm]), poses):
        (angles,), (reached,) = solve_path(arm, pose[None], start, offset, robot)
        if reached:
            return angles
        attempts.append(angles)
    tips = np.array([link_frames(arm, angles, offset, robot)[-1, :3, 3] for angles in attempts])
    return attempts[np.linalg.norm(tips - hand[POSITION], axis=1).argmin()]
