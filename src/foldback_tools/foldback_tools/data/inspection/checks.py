"""Warnings about one episode. Each check yields the kind and the text of those that it finds.

- `chatter`: a gripper changes twice within 2 steps.
- `gripper`: a gripper is closed at the start or the end, or neither gripper ever closes.
- `pick`: a pick is over 6 cm from the cloth that the camera saw, is 15 cm above or 6 cm below the
  table, or points upward.
- `table`: the first cloud's table tilts by over 3 degrees.
- `garment`: the first cloud shows no garment.
- `units`: the hands or the cloud are not 0.1 to 2 m from the robot's base.
- `clouds`: a pick lacks a cloud at an end of its window, so the monitor cannot learn from it.

`inspect` gives two more kinds, of the whole data set:

- `spread`: over the episodes, a pick's positions on the garment span less than 4 cm, so the policy
  sees nowhere else to retry. It is judged for each strategy that has a tenth of the episodes or
  more, and names the first of them.
- `unreadable`: an episode fails the checks on reading. It is not counted, and `export` skips it.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_camera.table import tilt_degrees
from foldback_core.types import ARM_NAMES, ARMS, GRIPPER, POSITION, QUATERNION, KeyAction
from foldback_learn.dataset import Episode
from foldback_policy.network.frame import LEAST_GARMENT_POINTS
from foldback_tools.data.recordings import BEYOND_REACH, IN_THE_AIR

Warnings: TypeAlias = Iterator[tuple[str, str]]

_CHATTER_STEPS = 2
_OFF_CLOTH = 0.06
_STEEPEST_DEGREES = 3.0
_LEAST_REACH = 0.1


def _units(episode: Episode) -> Warnings:
    hands, points = episode.actions[..., POSITION], episode.observations[0].points
    for what, positions in (("hands", hands), ("first cloud", points)):
        reach = float(np.median(np.abs(positions).max(axis=-1)))
        if not _LEAST_REACH < reach < BEYOND_REACH:
            yield "units", f"the {what}: about {reach:.3g} from the robot's base, so not in metres"


def _scene(episode: Episode) -> Warnings:
    first = episode.observations[0]
    if (tilt := tilt_degrees(first.table)) > _STEEPEST_DEGREES:
        yield "table", f"the table is not level, by {tilt:.1f} degrees; check the calibration"
    if first.garment.sum() < LEAST_GARMENT_POINTS:
        yield "garment", "the first cloud shows no garment that differs from the table"


def _grippers(episode: Episode) -> Warnings:
    closed = episode.actions[..., GRIPPER] >= 0.5
    if not closed.any():
        yield "gripper", "neither gripper ever closes"
    for arm in ARMS:
        name = f"the {ARM_NAMES[arm]} gripper"
        changes = np.flatnonzero(np.diff(closed[:, arm], prepend=False))
        if len(quick := changes[:-1][np.diff(changes) <= _CHATTER_STEPS]):
            yield "chatter", f"{name} chatters: it changes at step {quick[0]}, and at once again"
        for step, when in ((0, "start"), (-1, "end")):
            if closed[step, arm]:
                yield "gripper", f"{name} is closed at the {when}"


def _picks(episode: Episode, key: KeyAction) -> Warnings:
    if key.start not in episode.observations or key.stop not in episode.observations:
        yield "clouds", f"the pick at step {min(key.steps)} lacks the two clouds for the monitor"
    view = episode.observations[max(step for step in episode.observations if step <= key.start)]
    for arm, step in zip(key.arms, key.steps, strict=True):
        name, hand = f"the {ARM_NAMES[arm]} pick at step {step}", episode.actions[step, arm]
        height = hand[2] - view.table_height(*hand[:2])
        distances = np.linalg.norm(view.garment_points[:, :2] - hand[:2], axis=1)
        if not -_OFF_CLOTH < height < IN_THE_AIR:
            side = "above" if height > 0 else "below"
            yield "pick", f"{name} is {abs(height):.2f} m {side} the table"
        elif len(distances) and distances.min() > _OFF_CLOTH:
            yield "pick", f"{name} is {distances.min():.2f} m away from the cloth"
        elif Rotation.from_quat(hand[QUATERNION]).as_matrix()[2, 2] > 0.5:
            yield "pick", f"{name} points upward; quaternions must be xyzw"


def warnings_of(episode: Episode, keys: tuple[KeyAction, ...]) -> list[tuple[str, str]]:
    """In the wrong units, nothing else is worth saying."""
    if wrong := list(_units(episode)):
        return wrong
    picks = [found for key in keys if key.kind == "pick" for found in _picks(episode, key)]
    return [*_scene(episode), *_grippers(episode), *picks]
