"""Demonstrations as anchors and paths, and varied batches of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from foldback_core.types import POSITION, Actions, Array
from foldback_learn.array_store import ArrayStore, StoredArray
from foldback_learn.dataset import Episode
from foldback_policy.network.staged import template
from foldback_policy.network.staged.conditioned import anchors_and_paths, flat_in_frame
from foldback_policy.network.staged.inputs import CLOUD_POINTS, FAR, PolicyInput, evenly_spaced
from foldback_policy.network.staged.landmark_frame import FAMILIES, LandmarkFrame

_MIRROR_HANDS = np.array([1, -1, 1, -1, 1, -1, 1, 1])
_FIRST_STAGE_SHARE = 0.2
"""Of the samples, beyond its fair share: the first plan decides the strategy."""
_LANDMARK_NOISE, _POINT_NOISE, _STRETCH = 0.003, 0.002, 0.03
_SHIFT, _TURN, _TUG, _TUG_RADIUS = 0.012, 0.03, 0.018, 0.1
_HOLE_RADIUS, _HOLE_ODDS, _STRAYS, _STRAY_SPREAD = 0.035, 0.25, 4, 0.015
_HEIGHT_ERROR, _LEAST_HEIGHT_SCALE, _HEIGHT_SCALE_RANGE = 0.004, 0.7, 0.8


class StageView(NamedTuple):
    """The garment and the fingertips in the frame, before the Pick of a stage."""

    stage: int
    cloud: StoredArray
    tips: Array


@dataclass(frozen=True, eq=False)
class Example:
    frame: LandmarkFrame
    working: Array
    """(S, 2)"""
    anchors: Array
    """(S, 2 arms, 2 anchors, 2) in the frame."""
    paths: Array
    views: list[StageView]
    flip: Array
    """(3,) signs that take those clouds to this example's frame, if it is a mirror image."""


@dataclass(frozen=True, eq=False)
class Retimed:
    """An episode in the template's steps."""

    frame: LandmarkFrame
    stages: Actions
    start: Array
    views: list[StageView]

    @classmethod
    def of(
        cls, episode: Episode, stages: list[template.Stage], frame: LandmarkFrame, store: ArrayStore
    ) -> "Retimed":
        views, done = [], 0
        for index, (pick, place) in enumerate(stages):
            for step, view in episode.observations.items():
                if done <= step <= min(pick.steps) and view.garment.any():
                    cloud = evenly_spaced(frame.to_frame(view.garment_points))
                    tips = frame.to_frame(view.state.hands[:, POSITION])[:, :2]
                    views.append(StageView(index, store.put(cloud.astype(np.float16)), tips))
            done = max(place.steps) + 1
        start = episode.observations[0].state.hands[:, POSITION]
        return cls(
            frame, template.retimed(episode.actions, stages).astype(np.float32), start, views
        )

    def example(self, rests: Array, mirror: bool) -> Example:
        frame, stages, start, flip = self.frame, self.stages, self.start, np.ones(3, np.float32)
        if mirror:
            frame, stages = frame.mirrored(), stages[:, :, ::-1] * _MIRROR_HANDS
            start = start[::-1] * _MIRROR_HANDS[POSITION]
            flip[int(frame.family in ("rectangle", "other"))] = -1
        working, anchors, paths = anchors_and_paths(stages, start, rests, frame.table)
        return Example(frame, working, flat_in_frame(anchors, frame), paths, self.views, flip)


class Batch(NamedTuple):
    seen: PolicyInput
    lengths: Tensor
    working: Tensor
    planned: Tensor
    """The anchors, as they were before the cloth was disturbed."""
    anchors: Tensor
    paths: Tensor


def _stacked(arrays: list[Array], dtype: type = np.float32) -> Tensor:
    result: Array = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), dtype)
    for row, array in zip(result, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(result)


def draw_batch(examples: list[Example], size: int, rng: np.random.Generator) -> Batch:
    chosen = [examples[index] for index in rng.integers(len(examples), size=size)]
    clouds, stages, tips = np.full((size, CLOUD_POINTS, 3), FAR, np.float32), [], []
    for row, example in zip(clouds, chosen, strict=True):
        view = 0 if rng.random() < _FIRST_STAGE_SHARE else rng.integers(len(example.views))
        stage, read, seen_tips = example.views[view]
        cloud = read()
        tips.append(seen_tips[:: int(example.flip.prod())] * example.flip[:2])
        row[: len(cloud)] = cloud * example.flip
        stages.append(stage)
    stretch = 1 + _STRETCH * torch.randn(size, 1, 2)
    planned = _stacked([e.anchors for e in chosen]) * stretch[:, None, None]
    landmarks = _stacked([e.frame.padded_landmarks for e in chosen]) * stretch
    landmarks += _LANDMARK_NOISE * torch.randn_like(landmarks) * (landmarks != 0)
    cloud = torch.from_numpy(clouds)
    cloud[..., :2] *= stretch
    family = torch.tensor([FAMILIES.index(e.frame.family) for e in chosen])
    anchors = _disturb(cloud, planned, torch.tensor(stages))
    pose = _stacked([e.frame.pose for e in chosen])
    return Batch(
        PolicyInput(cloud, landmarks, family, pose, _stacked(tips) * stretch, torch.tensor(stages)),
        torch.tensor([len(e.working) for e in chosen]),
        _stacked([e.working for e in chosen], np.bool_),
        planned,
        anchors,
        _stacked([e.paths for e in chosen]),
    )


def _disturb(cloud: Tensor, planned: Tensor, stages: Tensor) -> Tensor:
    """Shift, tug and hide the cloth in place, as failed grasps and arms do. Returns the anchors.

    Those that are still ahead move with the cloth, which teaches the policy to believe the cloud.
    """
    size, rows = len(cloud), torch.arange(len(cloud))
    severity = torch.rand(size, 1, 1) ** 2
    shift, tug = (scale * severity * torch.randn(size, 1, 2) for scale in (_SHIFT, _TUG))
    turn = _TURN * severity * torch.randn(size, 1, 1) * torch.tensor([-1, 1])
    pick = planned[rows, stages, torch.randint(2, (size,)), :1]

    def moved(points: Tensor) -> Tensor:
        offsets = points - pick
        squared = offsets[..., :1] ** 2 + offsets[..., 1:] ** 2
        near = (1 - squared / (2 * _TUG_RADIUS) ** 2).clamp_(min=0) ** 3
        return points + shift + turn * points.flip(-1) + tug * near

    flat = moved(cloud[..., :2])
    flat += _POINT_NOISE * torch.rand(size, 1, 1) * torch.randn(1, CLOUD_POINTS, 2)
    flat[:, :_STRAYS] += _STRAY_SPREAD * severity * torch.randn(size, _STRAYS, 2)
    radius = _HOLE_RADIUS * torch.rand(size, 1) * (torch.rand(size, 1) < _HOLE_ODDS)
    hidden = torch.cdist(pick + _HOLE_RADIUS * torch.randn(size, 1, 2), flat)[:, 0] < radius
    cloud[..., :2] = flat + FAR * hidden[..., None]
    cloud[..., 2] *= _LEAST_HEIGHT_SCALE + _HEIGHT_SCALE_RANGE * torch.rand(size, 1)
    cloud[..., 2] += _HEIGHT_ERROR * torch.randn(size, 1)
    ahead = torch.arange(planned.shape[1]) >= stages[:, None]
    anchors = moved(planned.flatten(1, 3)).view_as(planned)
    return torch.where(ahead[..., None, None, None], anchors, planned)
