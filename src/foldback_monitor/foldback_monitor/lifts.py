"""The monitor's examples from grasps whose outcomes are known, failures among them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from foldback_core.settings import Box
from foldback_core.types import Array, Observation, Points
from foldback_learn.manifest import read_arrays, write_arrays
from foldback_learn.model_files import best_device
from foldback_monitor.classifier import MonitorInfo
from foldback_monitor.crops import as_input, crop, in_gripper_frame, within

_KEPT = Box(low=(-0.07, -0.07, -0.04), high=(0.07, 0.07, 0.08))
"""In the gripper's frame. It is wider than a monitor's crop."""
_POSE_NOISE = 0.003
_DENSITY = (0.5, 1.5)
_MIRRORS = np.array([[1, 1, 1], [1, -1, 1], [-1, 1, 1], [-1, -1, 1]], np.float32)
"""The fingers are alike, and so are their two faces."""


class Lift(NamedTuple):
    """The surroundings of a hand, in its own frame, before it closed and after it lifted."""

    before: Points
    after: Points
    held: bool


def _surroundings(view: Observation, arm: int) -> Points:
    pose = view.state.hands[arm]
    return np.random.default_rng(0).permutation(
        in_gripper_frame(crop(view.dense, pose, _KEPT), pose)
    )


def lift_of(before: Observation, after: Observation, arm: int, held: bool) -> Lift:
    return Lift(_surroundings(before, arm), _surroundings(after, arm), held)


def write_lifts(path: Path, lifts: Sequence[Lift]) -> None:
    arrays = {"held": np.array([lift.held for lift in lifts], bool)}
    for index, lift in enumerate(lifts):
        arrays[f"{index}.before"] = lift.before.astype(np.float16)
        arrays[f"{index}.after"] = lift.after.astype(np.float16)
    write_arrays(path, arrays)


def read_lifts(path: Path) -> list[Lift]:
    arrays = read_arrays(path, "file of lifts")
    return [
        Lift(arrays[f"{index}.before"], arrays[f"{index}.after"], held)
        for index, held in enumerate(arrays["held"].tolist())
    ]


class Lifts:
    """Draws varied pairs of crops, as `Pairs` does."""

    def __init__(self, files: Iterable[Path]) -> None:
        lifts = [lift for file in files for lift in read_lifts(file)]
        self._by_outcome = [[lift for lift in lifts if lift.held == held] for held in (False, True)]

    def __len__(self) -> int:
        return sum(map(len, self._by_outcome))

    def draw(self, size: int, info: MonitorInfo, rng: np.random.Generator) -> tuple[Tensor, Array]:
        """The classifier's input, and whether each pair is a positive: every second one."""
        labels, pairs = np.arange(size) % 2 == 1, []
        for label in labels.tolist():
            lift = self._by_outcome[label][rng.integers(len(self._by_outcome[label]))]
            shift, mirror = rng.normal(0, _POSE_NOISE, 3), _MIRRORS[rng.integers(len(_MIRRORS))]
            density, pair = rng.uniform(*_DENSITY), []
            for points in (lift.before, lift.after):
                points = points[: int(density * len(points))] * mirror + shift
                pair.append(as_input(points[within(points, info.crop)], info.points, rng))
            pairs.append(pair)
        return torch.tensor(np.array(pairs), device=best_device()), labels
