"""Demonstrations in their garments' frames, and varied batches of them for training."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from foldback_core.key_actions import find_key_actions, order_of, stages_of
from foldback_core.settings import KeyActionSettings
from foldback_core.types import POSITION, Array, KeyAction
from foldback_learn.array_store import ArrayStore, StoredArray
from foldback_learn.dataset import Episode
from foldback_policy.network.basics import STEPS_PER_TOKEN
from foldback_policy.network.familiarity import ShapeDescriptor
from foldback_policy.network.frame import CLOSED, FEATURES, SIZE, GarmentFrame
from foldback_policy.network.step.model import cloud_in_frame
from foldback_policy.network.step.perception import StepInput
from foldback_policy.network.step.tokenizer import to_chunks
from foldback_policy.training.step.carries import Carry, find_carries
from foldback_policy.training.step.sliding import possible_slides, slid

MOST_DELAY = STEPS_PER_TOKEN - 1
"""Steps added to each approach, so that key actions fall at every place within a token."""
_MIRROR_FEATURES = np.array([1, -1, 1, -1, 1, -1, 1], np.float32)
MIRROR_DESCRIPTORS = np.array([1, -1, -1, 1, 1, 1], np.float32)
DESCRIPTOR_NOISE = np.array([0.3, 0.3, 0.08, 0.08, 0.08, 0.05], np.float32)
_STATE_NOISE = 0.04
"""Large, or a retry would follow the hand back to the pick that failed."""
_FIRST_CLOUD_CHANCE, _REWIND_CHANCE = 0.25, 0.4

# Disturbances of the cloth. Sizes and radii are metres in the garment's frame.
_SHIFT = 0.009
_DRAG, _DRAG_RADIUS = 0.025, 0.16
_TUG, _TUG_RADIUS = 0.025, 0.1
_LIFT, _LIFT_RADIUS, _LIFT_CHANCE = 0.09, 0.1, 0.3
_OCCLUSION_RADIUS, _OCCLUSION_THRESHOLD = 0.04, 0.3
_STRENGTH_AT_START = 0.15
_SPREAD_POINTS = 24
"""A cloud's first points, which cover the garment evenly, are the disturbances' centres."""


@dataclass(frozen=True, eq=False)
class Example:
    frame: GarmentFrame
    start: Array
    """The features of the hands before the first action."""
    features: Array
    key_actions: tuple[KeyAction, ...]
    approaches: tuple[range, ...]
    """The steps before each stage's first window."""
    descriptors: Array
    shape: ShapeDescriptor
    carries: list[Carry]
    steps: Array
    clouds: list[StoredArray]

    @classmethod
    def of(cls, episode: Episode, store: ArrayStore) -> "Example":
        frame = GarmentFrame.around(episode.observations[0])
        keys = find_key_actions(episode.actions, KeyActionSettings())
        ends = [0, *(keys[stage[-1]].stop for stage in stages_of(keys))]
        steps = [step for step in episode.observations if step < len(episode.actions)]
        features = frame.to_features(episode.actions)
        clouds = {s: frame.to_frame(episode.observations[s].garment_points) for s in steps}
        return cls(
            frame,
            frame.to_features(episode.observations[0].state.hands[None])[0],
            features,
            keys,
            tuple(
                range(end, keys[s[0]].start) for end, s in zip(ends, stages_of(keys), strict=False)
            ),
            frame.describe().astype(np.float32),
            ShapeDescriptor.of(episode.observations[0], frame),
            find_carries(features, keys, clouds),
            np.array(steps),
            [
                store.put(cloud_in_frame(episode.observations[s], frame).astype(np.float16))
                for s in steps
            ],
        )

    @property
    def shows_held_cloth(self) -> bool:
        return bool((self.features[self.steps[self.steps > 0] - 1, :, CLOSED] > 0.5).any())


class Batch(NamedTuple):
    chunks: Tensor
    """(B, 2, N, STEPS_PER_TOKEN, F), to be tokenized."""
    targets: Tensor
    """(B, 2, N, STEPS_PER_TOKEN, 3): the positions that suit the cloud, which was then moved."""
    lengths: Tensor
    prefix: Tensor
    step_input: StepInput


def _retimed(example: Example, rng: np.random.Generator) -> tuple[Array, Array]:
    """The features with each approach a little slower, and each new step's time in the old."""
    extra = [
        rng.uniform(approach.start, approach.stop - 1, rng.integers(MOST_DELAY + 1))
        for approach in example.approaches
        if len(approach) > 1
    ]
    last = len(example.features) - 1
    times = np.sort(np.concatenate([np.arange(last + 1), *extra]))
    times = np.pad(times, (0, -len(times) % STEPS_PER_TOKEN), constant_values=last)
    before, share = times.astype(int), (times % 1).astype(np.float32)[:, None, None]
    features = example.features[before]
    return features + share * (example.features[np.minimum(before + 1, last)] - features), times


def mirrored(features: Array) -> Array:
    return features[:, ::-1] * _MIRROR_FEATURES


def _draw(example: Example, rng: np.random.Generator, mirror: bool) -> tuple[Array, ...]:
    features, times = _retimed(example, rng)
    seen = 0 if rng.random() < _FIRST_CLOUD_CHANCE else rng.integers(len(example.steps))
    cloud, descriptors, step = example.clouds[seen](), example.descriptors, example.steps[seen]
    for approach in example.approaches:
        # The cloth lies still through an approach. A repair plans from its start, seeing its end.
        if approach.start <= step <= approach.stop and rng.random() < _REWIND_CHANCE:
            step = approach.start
    if mirror and rng.random() < 0.5:
        features, cloud = mirrored(features), cloud * _MIRROR_FEATURES[POSITION]
        descriptors = descriptors * MIRROR_DESCRIPTORS
    return features, cloud, descriptors, np.searchsorted(times, step)


def _bump(points: Tensor, centres: Tensor, radius: float) -> Tensor:
    """(B, P, 1), from 1 at each sample's centre to 0 far from it."""
    squared = (points[..., :2] - centres[:, None, :2]).square().sum(-1, keepdim=True)
    return (-squared / radius**2).exp()


def _next_pick(features: Tensor, done: Tensor) -> Tensor:
    """(B, 3) where a gripper next closes in (B, T, 2, F) features, or the start if none does."""
    closes = features[..., CLOSED].diff(dim=1, prepend=features[:, :1, :, CLOSED]) > 0.5
    closes &= torch.arange(features.shape[1])[:, None] >= done[:, None, None]
    first = closes.flatten(1).byte().argmax(1)
    return features.flatten(1, 2)[torch.arange(len(features)), first, POSITION]


def _disturb(
    cloud: Tensor, positions: Tensor, ahead: Tensor, begun: Tensor, pick: Tensor
) -> tuple[Tensor, Tensor]:
    """Shift, drag, lift and hide parts of the cloth, as failed grasps and arms do.

    The (B, P, 3) positions move with the cloth where they are `ahead`, and the tokens will not,
    which teaches the offset head to believe the cloud over the plan, above all at the next `pick`.
    A fold that has not `begun` is disturbed less, or a lifted corner would pass for a wrinkle.
    """
    count = len(cloud)
    level = torch.tensor([1.0, 1.0, 0.0])
    centres = cloud[torch.arange(count)[:, None], torch.randint(_SPREAD_POINTS, (count, 3))]
    dragged, lifted, occluded = centres.unbind(1)
    strength = torch.where(begun, 1.0, _STRENGTH_AT_START)[:, None, None]
    size = torch.rand(count, 1, 1) * strength.sqrt()
    shift, drag = (s * size * torch.randn(count, 1, 3) * level for s in (_SHIFT, _DRAG))
    positions = positions + ahead * (shift + drag * _bump(positions, dragged, _DRAG_RADIUS))
    tug = _TUG * torch.rand(count, 1, 1) * torch.randn(count, 1, 3) * level
    positions = positions + ahead * tug * _bump(positions, pick, _TUG_RADIUS)
    cloud = cloud + tug * _bump(cloud, pick, _TUG_RADIUS)
    lift = _LIFT * strength * torch.rand(count, 1, 1) * (torch.rand(count, 1, 1) < _LIFT_CHANCE)
    raised = lift * (1 - level) * _bump(cloud, lifted, _LIFT_RADIUS)
    cloud = cloud + shift + drag * _bump(cloud, dragged, _DRAG_RADIUS) + raised
    threshold = 2 * torch.rand(count, 1, 1) + _OCCLUSION_THRESHOLD / strength
    hidden = _bump(cloud, occluded, _OCCLUSION_RADIUS) > threshold
    return torch.where(hidden, cloud[:, -1:], cloud), positions


class Batches:
    """Draws varied batches from examples."""

    def __init__(self, examples: list[Example], mirror: bool) -> None:
        self._examples, self._mirror = examples, mirror
        sizes = np.array([example.descriptors[SIZE] for example in examples])
        self._slides = possible_slides(
            [e.carries for e in examples], sizes, [order_of(e.key_actions) for e in examples]
        )

    def varied(self, rng: np.random.Generator) -> tuple[Array, ...]:
        """An episode's features, one of its clouds, its descriptors, and that cloud's step."""
        index = rng.integers(len(self._examples))
        example = self._examples[index]
        features = slid(example.features, example.carries, self._slides[index], rng)
        return _draw(replace(example, features=features), rng, self._mirror)

    def features(self, steps: int, rng: np.random.Generator) -> Array:
        """(T, 2, F) varied episodes, end to end, for the tokenizer: about `steps` of them."""
        count = steps / np.mean([len(example.features) for example in self._examples])
        return np.concatenate([self.varied(rng)[0] for _ in range(1 + int(count))])

    def draw(self, size: int, rng: np.random.Generator) -> Batch:
        return _collate([self.varied(rng) for _ in range(size)], rng)


def _collate(chosen: list[tuple[Array, ...]], rng: np.random.Generator) -> Batch:
    size = len(chosen)
    streams, clouds, descriptors, steps = zip(*chosen, strict=True)
    lengths = np.array([len(stream) for stream in streams])
    padded = np.zeros((size, lengths.max(), 2, FEATURES), np.float32)
    for row, stream in zip(padded, streams, strict=True):
        row[: len(stream)] = stream
    features, done = torch.from_numpy(padded), torch.tensor(np.array(steps))
    hands = features[torch.arange(size), (done - 1).clamp(min=0)][..., [0, 1, 2, CLOSED]]
    hands[..., POSITION] += _STATE_NOISE * torch.randn(size, 2, 3)
    ahead = ((torch.arange(features.shape[1]) + 1 - done[:, None]) / 2).clamp(0, 1)
    cloud, positions = _disturb(
        torch.from_numpy(np.stack(clouds, dtype=np.float32)),
        features[..., POSITION].flatten(1, 2),
        ahead.repeat_interleave(2, dim=1)[..., None],
        done > 0,
        _next_pick(features, done),
    )
    noise = rng.standard_normal((size, len(DESCRIPTOR_NOISE)), np.float32) * DESCRIPTOR_NOISE
    return Batch(
        to_chunks(features),
        to_chunks(positions.unflatten(1, (-1, 2))),
        torch.from_numpy(lengths // STEPS_PER_TOKEN),
        -(-done // STEPS_PER_TOKEN),
        StepInput(cloud, torch.from_numpy(np.stack(descriptors) + noise), hands),
    )
