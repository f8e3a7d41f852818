"""The monitor's examples, from successful demonstrations alone.

A positive is a real pair of crops, the second after the lift or during the carry. A negative swaps
the second for the same place in the frame before the pick, when the cloth still lay on the table,
or for a place beside the lifted cloth.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import torch
from torch import Tensor

from foldback_core.key_actions import find_key_actions
from foldback_core.retry import is_raised
from foldback_core.settings import KeyActionSettings
from foldback_core.types import Array, Observation
from foldback_learn.array_store import ArrayStore, StoredArray
from foldback_learn.dataset import Dataset, Episode
from foldback_learn.model_files import best_device
from foldback_monitor.classifier import MonitorInfo
from foldback_monitor.surroundings import Surroundings

_POSE_NOISE = 0.006
_CLEAR = 0.035
"""No cloth comes this near the fingertips in a negative."""
_STRAY_POINTS = 3
_UNLIFTED_RISE = (0, 0.05)  # m nearer to cloth that stayed down, in a made-up failure
_BESIDE = (0.04, 0.08)  # m beside lifted cloth, in another
_BESIDE_SPREAD = 0.7  # of that direction about the vertical
_DENSITY = (0.3, 1.5)


@dataclass(frozen=True, eq=False)
class _Stored:
    """`Surroundings`, whose points wait on disk."""

    points: StoredArray
    rest: Surroundings

    @classmethod
    def of(cls, view: Observation, pose: Array, store: ArrayStore) -> "_Stored":
        found = Surroundings.of(view, pose)
        return cls(store.put(found.points), found._replace(points=np.zeros((0, 3))))

    def __call__(self) -> Surroundings:
        return self.rest._replace(points=self.points())


@dataclass(frozen=True, eq=False)
class _Grasp:
    before: _Stored
    after: _Stored
    unlifted: _Stored
    """The frame before the pick, seen from the lifted gripper."""


def _grasps(episode: Episode, store: ArrayStore) -> Iterator[_Grasp]:
    views = episode.observations
    keys = find_key_actions(episode.actions, KeyActionSettings())
    for key, following in pairwise(keys):
        if key.kind != "pick" or key.start not in views:
            continue
        before = views[key.start]
        for step, arm in product(views, key.arms):
            after = views[step]
            carried = key.stop < step <= following.start and is_raised(after, arm)
            if step == key.stop or carried:
                lifted = after.state.hands[arm]
                yield _Grasp(
                    _Stored.of(before, before.state.hands[arm], store),
                    _Stored.of(after, lifted, store),
                    _Stored.of(before, lifted, store),
                )


def _negative(grasp: _Grasp, rng: np.random.Generator) -> Surroundings:
    """The swap of the module's docstring, at any height of lift or any distance beside."""
    up = grasp.after.rest.up
    if rng.random() < 0.5:
        made = grasp.unlifted().moved(rng.uniform(*_UNLIFTED_RISE) * up)
    else:
        away = up + rng.normal(0, _BESIDE_SPREAD, 3)
        made = grasp.after().moved(-rng.uniform(*_BESIDE) * away / np.linalg.norm(away))
    if (np.linalg.norm(made.points, axis=1) < _CLEAR).sum() > _STRAY_POINTS:
        return grasp.unlifted()
    return made


def _sampled(seen: Surroundings, info: MonitorInfo, rng: np.random.Generator) -> Array:
    """A crop as another camera might give it: offset, sparser, and with a few stray points."""
    seen = seen.thinned(rng.uniform(*_DENSITY)).moved(rng.normal(0, _POSE_NOISE, 3))
    strays = rng.uniform(
        info.crop.low, info.crop.high, (max(0, int(rng.integers(-3, _STRAY_POINTS + 1))), 3)
    )
    return seen._replace(points=np.concatenate([seen.points, strays])).as_input(info, rng)


class Pairs:
    """Draws varied pairs of crops from the grasps of some data sets."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        store, episodes = ArrayStore(), (episode for dataset in datasets for episode in dataset)
        self._grasps = [grasp for episode in episodes for grasp in _grasps(episode, store)]

    def __len__(self) -> int:
        return len(self._grasps)

    def draw(self, size: int, info: MonitorInfo, rng: np.random.Generator) -> tuple[Tensor, Array]:
        """The classifier's input, and whether each pair is a positive: every second one."""
        labels, pairs = np.arange(size) % 2 == 1, []
        for label in labels:
            grasp = self._grasps[rng.integers(len(self._grasps))]
            after = grasp.after() if label else _negative(grasp, rng)
            pairs.append([_sampled(points, info, rng) for points in (grasp.before(), after)])
        return torch.tensor(np.array(pairs), device=best_device()), labels
