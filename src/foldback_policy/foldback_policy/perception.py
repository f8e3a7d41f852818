"""What the transformer knows of an observation: one summary, and a map to look into."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from foldback_learn.pointnet import PointNet
from foldback_policy.frame import DESCRIPTORS

CLOUD_POINTS = 2048
_SUMMARY_POINTS = 128
_MAP_CELLS, _MAP_REACH = 96, 0.36
_LYING_HEIGHT = 0.045
_PATCH = 7
_PITCHES = (0.013, 0.04)
GLIMPSE = len(_PITCHES) * _PATCH**2


class Sight(NamedTuple):
    """A batch of observations, in their garments' frames."""

    cloud: Tensor
    """(B, CLOUD_POINTS, 3) garment points, in any order that covers the garment early."""
    descriptors: Tensor
    """(B, DESCRIPTORS) the frame's pose and size."""
    hands: Tensor
    """(B, 2, 4) position and gripper."""


class Percept(NamedTuple):
    summary: Tensor
    maps: tuple[Tensor, Tensor]
    """(B, 1, H, W), fine and coarse: how much of each place is covered by lying cloth."""


def _cover(cloud: Tensor) -> tuple[Tensor, Tensor]:
    cells = ((cloud[..., :2] / _MAP_REACH + 1) * (_MAP_CELLS / 2)).long().clamp(0, _MAP_CELLS - 1)
    index = (cells[..., 1] * _MAP_CELLS + cells[..., 0]) * (cloud[..., 2] < _LYING_HEIGHT)
    hits = cloud.new_zeros(len(cloud), _MAP_CELLS**2).scatter_(1, index, 1.0)
    hits = functional.pad(hits.view(-1, 1, _MAP_CELLS, _MAP_CELLS), (1, 1, 1, 1))
    hits = hits[..., :-2] + hits[..., 1:-1] + hits[..., 2:]
    fine = (hits[..., :-2, :] + hits[..., 1:-1, :] + hits[..., 2:, :]).mul_(2.5 / 9).clamp_(max=1)
    return fine, functional.avg_pool2d(fine, 4)


def glimpse(percept: Percept, places: Tensor) -> Tensor:
    """(B, ..., GLIMPSE): the cover around (B, ..., 2) places, which shows where the edge is."""
    ticks = torch.arange(_PATCH, device=places.device) - _PATCH // 2
    offsets = torch.cartesian_prod(ticks, ticks)
    centres = places.reshape(len(percept.summary), -1, 1, 2)
    patches = [
        functional.grid_sample(cover, (centres + pitch * offsets) / _MAP_REACH, align_corners=False)
        for cover, pitch in zip(percept.maps, _PITCHES, strict=True)
    ]
    return 2 * torch.cat(patches, dim=-1).reshape(*places.shape[:-1], GLIMPSE) - 1


class Perception(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.cloud = PointNet(3, width // 2)
        self.fuse = nn.Sequential(
            nn.Linear(width // 2 + DESCRIPTORS + 8, width), nn.GELU(), nn.Linear(width, width)
        )

    def forward(self, sight: Sight) -> Percept:
        shape = self.cloud(sight.cloud[:, :_SUMMARY_POINTS] / 0.15)
        summary = self.fuse(torch.cat([shape, sight.descriptors, 2 * sight.hands.flatten(1)], 1))
        return Percept(summary, _cover(sight.cloud))
