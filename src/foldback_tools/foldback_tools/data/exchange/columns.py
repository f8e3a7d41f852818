"""Finding a demonstration in the columns of a DP3 or LeRobot set, ours or another's.

A set needs clouds and arms, and the error lists whichever it lacks. Images and videos are not read.

The clouds are a column of shape (N, 3), or (N, 6) with colours that run to 1 or to 255. They must
be in metres and show the table. They are in `base`, unless `--frame` says otherwise.

The arms come from `state`, or else from `action`. Unnamed values must be x, y, z, qx, qy, qz, qw
and the gripper of the left hand, and then of the right. If a LeRobot set names its values, the
names decide and the order is free. They may be poses, with names such as `left_x`, `right_quat_w`
or `left.ee.orientation.x`; poses with `roll`, `pitch` and `yaw` about fixed axes, in radians or
degrees; or the joints of the cell's robot in radians, such as `left_s0` to `right_gripper`. Names
that are only numbered, such as `motor_3`, count as no names. A column whose names are not
understood is never read by position.

A gripper runs from 0, open, to 1, closed. `--invert-grippers` reads the opposite, and
`--gripper-range 0.04 0` reads a width in metres. Beside joint angles, it may also be in the units
of the robot's own gripper. Here and in bags, a gripper between 0.45 and 0.55 of its travel stays as
it was.

DP3 stores no time, so give `--fps`, or each frame is taken for one step. LeRobot's frames are put
in the order of `frame_index`, and timed by `--fps`, or else by `timestamp`, or else by the set's
`fps`. Missing frames get a note, and so do timestamps that contradict `fps`. An episode is skipped
if a frame is there twice, or if its timestamps do not rise.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError, bad_input
from foldback_core.robot.kinematics import hands_in
from foldback_core.settings import IngestSettings
from foldback_core.types import ARMS, GRIPPER, Array, Cloud
from foldback_learn.dataset import DatasetInfo, Episode
from foldback_tools.data.exchange.arm_names import (
    EULER_NAMES,
    joint_namings,
    named_order,
    numbered_order,
)
from foldback_tools.data.exchange.frames import (
    OWN_COLUMNS,
    POSE_NAMES,
    check_episode_size,
    from_frames,
)
from foldback_tools.data.exchange.grippers import closed_at
from foldback_tools.data.exchange.source import Request
from foldback_tools.data.recordings import Recording, check_hands

_OWN = ("action", "point_cloud", *OWN_COLUMNS)
_ARM_COLUMNS = ("state", "agent_pos", "action")
_FEWEST_POINTS = 64
_GRIPPER_OVERSHOOT = 0.1
"""How far a value may lie beyond open or closed, as a share of the range."""
_MOST_RADIANS = 6.5  # a whole turn, and a little
_POSES = "x, y, z, qx, qy, qz, qw and gripper of the left hand, then of the right"

_Form = Literal["quaternions", "euler angles", "joints"]


class Column(NamedTuple):
    shape: tuple[int, ...]
    """Of one frame."""
    names: Sequence[str] = ()


def _is_cloud(column: Column) -> bool:
    return (
        len(column.shape) == 2 and column.shape[0] >= _FEWEST_POINTS and column.shape[1] in (3, 6)
    )


def _order(column: Column, wanted: Sequence[str]) -> list[int] | None:
    """Where each of the wanted values is in a column, if all are."""
    whole = math.prod(column.shape) == len(column.names)
    return named_order(column.names, wanted) if whole else None


@dataclass(frozen=True)
class ColumnLayout:
    """Which columns hold the arms and the clouds. The own columns of an export need no guessing."""

    columns: dict[str, Column]
    cloud: str = "point_cloud"
    arms: str = "action"
    order: Sequence[int] = range(16)
    form: _Form = "quaternions"
    notes: tuple[str, ...] = ()

    @property
    def is_own(self) -> bool:
        return all(name in self.columns for name in _OWN)

    def exported(self, info: DatasetInfo | None) -> DatasetInfo | None:
        """What an export came from, also where another tool has dropped its `info`."""
        if not self.is_own:
            return None
        points = {"points": self.columns["point_cloud"].shape[0]}
        return info or DatasetInfo(
            garment="", source="unknown", ingest=IngestSettings.parse(points)
        )

    def check_size(self, frames: int) -> None:
        check_episode_size(frames, sum(math.prod(self.columns[n].shape) for n in self._needed))

    @property
    def _needed(self) -> tuple[str, ...]:
        return _OWN if self.is_own else (self.arms, self.cloud)

    def episode(self, read: Callable[[str], Array], times: Array, request: Request) -> Episode:
        """One episode, given how to read a column's rows of it, and their (N,) seconds."""
        values = read(self.arms).reshape(len(times), -1)[:, list(self.order)].astype(float)
        if self.is_own:
            frames = {name: values if name == self.arms else read(name) for name in self._needed}
            return from_frames(frames, self.columns["point_cloud"].shape[0])
        values = values.reshape(len(times), len(ARMS), -1)
        joints = values[..., :-1] if self.form == "joints" else None
        if joints is not None:
            hands, joints = _hands(joints, request.cell), np.unwrap(joints, axis=0)
        else:
            hands = _with_quaternions(values, request) if self.form == "euler angles" else values
            _check_poses(hands, self.arms)
        hands[..., GRIPPER] = _closed(values[..., -1], request, joints is not None)
        clouds = read(self.cloud)
        recording = Recording(
            times, hands, times, lambda i: _cloud(clouds[i], times[i], request), joints
        )
        return request.episode(recording)


def find_layout(columns: dict[str, Column], path: Path, cell: Cell) -> ColumnLayout:
    """The layout of a set, or an error that says all that it lacks."""
    if (own := ColumnLayout(columns)).is_own:
        return replace(own, order=_order(columns[own.arms], POSE_NAMES) or own.order)
    clouds = sorted((n for n in columns if _is_cloud(columns[n])), key=lambda n: n != own.cloud)
    arms = _find_arms(columns, cell)
    if clouds and arms:
        name, order, form, names = arms
        listed = ", ".join(names[: len(names) // 2])
        note = f"read the clouds from {clouds[0]}, and {name} as {listed}, then the right arm's"
        return ColumnLayout(columns, clouds[0], name, order, form, (note,))
    lacks = [] if clouds else ["a point cloud, of shape (N, 3) or (N, 6)"]
    if not arms:
        lacks.append(
            f"both arms in its state or action: {_POSES}, unnamed or named left_x to "
            "right_gripper; the same named with roll, pitch and yaw; or the joints of "
            f"{cell.model.name}, named {cell.model.joint_names[0][0]} to right_gripper, or with "
            "--cell those of another robot"
        )
    has = ", ".join(_described(name, column) for name, column in list(columns.items())[:20])
    raise bad_input(f"{path} lacks {'; and '.join(lacks)}. It has {has or 'no columns'}")


def _find_arms(
    columns: dict[str, Column], cell: Cell
) -> tuple[str, Sequence[int], _Form, Sequence[str]] | None:
    """The state comes first, since an action may be a change of pose."""
    namings: list[tuple[_Form, Sequence[str]]] = [("quaternions", POSE_NAMES)]
    namings += [("joints", names) for names in joint_namings(cell.model.settings)]
    namings += [("euler angles", EULER_NAMES)]
    for name in _ARM_COLUMNS:
        if column := columns.get(name):
            for form, wanted in namings:
                if order := _order(column, wanted):
                    return name, order, form, wanted
            # The names of a column with two axes may be those of its axes.
            names = column.names if len(column.names) > len(column.shape) else ()
            if column.shape in ((16,), (2, 8)) and (order := numbered_order(names)):
                return name, order, "quaternions", POSE_NAMES
    return None


def _described(name: str, column: Column) -> str:
    named = f" named {' '.join(column.names)[:300]}" if name in _ARM_COLUMNS else ""
    return f"{name} {column.shape}{named if column.names else ''}"


def _check_poses(values: Array, column: str) -> None:
    try:
        check_hands(values)
    except FoldBackError as error:
        raise bad_input(f"its {column} is not {_POSES}: {error}") from None


def _gripper_range(values: Array, request: Request, of_joints: bool) -> tuple[float, float]:
    """Open and closed: as the user says, or in the units of the robot's own gripper, or 0 and 1."""
    if request.gripper_range or request.invert_grippers:
        return request.gripper_range or (1, 0)
    gripper = request.cell.model.settings.gripper
    openings = np.array([gripper.opening(values.min()), gripper.opening(values.max())])
    if of_joints and np.ptp(values) < 0.5 and _within_range(openings):
        return gripper.open, gripper.closed
    return 0, 1


def _within_range(shares: Array) -> bool:
    return bool((np.abs(shares - 0.5) < 0.5 + _GRIPPER_OVERSHOOT).all())


def _closed(values: Array, request: Request, of_joints: bool) -> Array:
    """Values that move but stay to one side of the middle are in other units, such as metres."""
    if not np.isfinite(values).all():
        raise bad_input(
            f"a gripper is not finite in frame {np.argwhere(~np.isfinite(values))[0, 0]}"
        )
    opened, shut = _gripper_range(values, request, of_joints)
    shares = (values - opened) / (shut - opened)
    closed = shares >= 0.5
    one_sided = np.ptp(shares) > 0 and closed.all() == closed.any()
    if one_sided or not _within_range(shares):
        raise bad_input(
            f"its gripper values run from {values.min():.3g} to {values.max():.3g}, not "
            f"{min(opened, shut):g} to {max(opened, shut):g}; give their range, such as "
            "--gripper-range 0.04 0 for a width in metres"
        )
    if closed[0].all():
        hint = "leave out" if request.invert_grippers else "if 1 means open, add"
        hint = "swap --gripper-range" if request.gripper_range else f"{hint} --invert-grippers"
        raise bad_input(f"both grippers are closed at the start; {hint}")
    return np.column_stack([closed_at(1 - shares[:, arm]) for arm in ARMS])


def _hands(joints: Array, cell: Cell) -> Array:
    if not (np.abs(joints) < _MOST_RADIANS).all():
        raise bad_input(f"a joint is at {np.abs(joints).max():.3g}, so its angles are not radians")
    return np.array([hands_in(cell, row) for row in joints])


def _with_quaternions(values: Array, request: Request) -> Array:
    """(N, 2, 8) from (N, 2, 7), whose roll, pitch and yaw are about fixed axes, as in a URDF."""
    positions, angles, grippers = np.split(values, [3, 6], axis=2)
    if not np.isfinite(angles).all():
        raise bad_input(f"pose {np.argwhere(~np.isfinite(angles))[0, 0]} is not finite")
    if degrees := bool(np.abs(angles).max() > _MOST_RADIANS):
        request.note("read roll, pitch and yaw as degrees")
    quaternions = Rotation.from_euler("xyz", angles.reshape(-1, 3), degrees).as_quat()
    return np.dstack([positions, quaternions.reshape(len(values), len(ARMS), 4), grippers])


def _cloud(values: Array, stamp: float, request: Request) -> Cloud:
    """Rows of zeros are padding. Colours may run to 1 or to 255."""
    values = values[values[:, :3].any(axis=1)].astype(np.float32)
    if values.shape[1] == 3:
        return Cloud(values, None, request.frame, stamp)
    colors = np.nan_to_num(values[:, 3:])
    colors = colors * (255 if colors.max(initial=0) <= 1 else 1)
    return Cloud(values[:, :3], colors.round().clip(0, 255).astype(np.uint8), request.frame, stamp)
