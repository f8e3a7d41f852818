"""Varied batches for a diffusion policy: views, and the chunks that start near each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from foldback_core.types import Array
from foldback_learn.array_store import StoredArray
from foldback_learn.model_files import best_device
from foldback_policy.baselines.chunks import chunk_at, state_of
from foldback_policy.network.boxes import axes
from foldback_policy.training.step.examples import (
    DESCRIPTOR_NOISE,
    MIRROR_DESCRIPTORS,
    Example,
    mirrored,
)

CHUNKS_PER_VIEW = 4
"""Encoding a view costs more than denoising a chunk."""
_SHIFT, _WARP = 0.008, 0.02
_STATE_NOISE, _POINT_NOISE = 0.004, 0.002
_SIMILARITY_NOISE = 0.05
"""Exact similarities would tell SKIL which demonstration it is looking at."""


@dataclass(frozen=True, eq=False)
class EncodedEpisode:
    example: Example
    points: list[StoredArray]
    """(P, C) what the policy sees at each of the example's steps."""


def _suited_steps(example: Example) -> Array:
    """(T + 1, views) whether a chunk may start at each step under each view.

    The nearest view serves, or, if no carry is shown, any from before that stage's Pick.
    """
    steps = np.arange(len(example.features) + 1)
    if example.shows_held_cloth:
        nearest = np.abs(steps[:, None] - example.steps).argmin(axis=1)
        return nearest[:, None] == np.arange(len(example.steps))
    releases = [max(key.steps) for key in example.key_actions if key.kind == "place"]
    stages = np.searchsorted(releases[:-1], steps)
    return stages[:, None] == stages[example.steps]


def _draw(
    seen: EncodedEpisode, rng: np.random.Generator, mirror: bool
) -> tuple[Array, Array, Array]:
    example = seen.example
    suits = _suited_steps(example)
    view = rng.choice(np.nonzero(suits)[1])
    points, descriptors = seen.points[view]().astype(np.float32), example.descriptors
    features = np.concatenate([example.start[None], example.features])
    if mirror and rng.random() < 0.5:
        features, descriptors = mirrored(features), descriptors * MIRROR_DESCRIPTORS
        points[:, 1] *= -1
    warp = axes(rng.normal(0, _WARP)) * rng.normal(1, _WARP, 2)
    shift = rng.normal(0, _SHIFT, 2)
    features[..., :2] = features[..., :2] @ warp + shift
    points[:, :2] = points[:, :2] @ warp + shift + rng.normal(0, _POINT_NOISE, (len(points), 2))
    points[:, 3:] += rng.normal(0, _SIMILARITY_NOISE, points[:, 3:].shape)
    states, chunks = [], []
    for step in rng.choice(np.flatnonzero(suits[:, view]), CHUNKS_PER_VIEW):
        past = features[: step + 1].copy()
        past[..., :3] += rng.normal(0, _STATE_NOISE, (2, 3))
        states.append(state_of(past, rng.normal(descriptors, DESCRIPTOR_NOISE)))
        chunks.append(chunk_at(features[1:], step))
    return points, np.array(states), np.array(chunks)


def draw_batch(
    episodes: Sequence[EncodedEpisode], chunks: int, mirror: bool, rng: np.random.Generator
) -> list[Tensor]:
    """The arguments of `Diffusion.errors`."""
    chosen = rng.integers(len(episodes), size=-(-chunks // CHUNKS_PER_VIEW))
    parts = zip(*(_draw(episodes[index], rng, mirror) for index in chosen), strict=True)
    return [torch.tensor(np.array(part, np.float32), device=best_device()) for part in parts]
