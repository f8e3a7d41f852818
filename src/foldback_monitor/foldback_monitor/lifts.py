"""The monitor's examples from grasps whose outcomes are known, failures among them."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from foldback_core.types import Array, Observation
from foldback_learn.manifest import read_arrays, write_arrays
from foldback_learn.model_files import best_device
from foldback_monitor.classifier import MonitorInfo
from foldback_monitor.surroundings import Surroundings

_POSE_NOISE = 0.003  # m
_DENSITY = (0.3, 1.5)
_MIRRORS = np.array([[1, 1, 1], [1, -1, 1], [-1, 1, 1], [-1, -1, 1]], np.float32)
"""The fingers are alike, and so are their two faces."""
_VIEWS = ("before", "after")


class Lift(NamedTuple):
    """The surroundings of a hand before it closed and after it lifted."""

    before: Surroundings
    after: Surroundings
    held: bool


def lift_of(before: Observation, after: Observation, arm: int, held: bool) -> Lift:
    first, second = (Surroundings.of(view, view.state.hands[arm]) for view in (before, after))
    return Lift(first, second, held)


def write_lifts(path: Path, lifts: Sequence[Lift]) -> None:
    arrays = {"held": np.array([lift.held for lift in lifts], bool)}
    for (index, lift), view in product(enumerate(lifts), _VIEWS):
        parts = getattr(lift, view)._asdict().items()
        arrays |= {f"{index}.{view}.{name}": part.astype(np.float16) for name, part in parts}
    write_arrays(path, arrays)


def read_lifts(path: Path) -> list[Lift]:
    arrays = read_arrays(path, "file of lifts")

    def surroundings(index: int, view: str) -> Surroundings:
        parts = (arrays[f"{index}.{view}.{name}"] for name in Surroundings._fields)
        return Surroundings._make(part.astype(np.float32) for part in parts)

    return [
        Lift(surroundings(index, "before"), surroundings(index, "after"), held)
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
            density = rng.uniform(*_DENSITY)
            varied = (each.thinned(density).mirrored(mirror).moved(shift) for each in lift[:2])
            pairs.append([each.as_input(info, rng) for each in varied])
        return torch.tensor(np.array(pairs), device=best_device()), labels
