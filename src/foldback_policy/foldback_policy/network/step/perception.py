"""What the transformer knows of an observation: one summary, and maps to look into."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from foldback_learn.pointnet import PointNet
from foldback_policy.network.frame import DESCRIPTORS

CLOUD_POINTS = 2048
_SUMMARY_POINTS, _SUMMARY_UNIT = 128, 0.15
_MAP_CELLS, _MAP_REACH = 96, 0.36
_LYING_HEIGHT = 0.06
_COVER_PER_HIT = 2.5 / 9
"""A place is wholly covered once 4 of the 9 cells around it have a point."""
_MEAN_SHIFT_DAMPING = 0.02
_PATCH = 7
_PITCHES = (0.013, 0.04, 0.025)
_COARSE, _MARGIN = 4, 3
_OVERVIEW = 2 * (_MAP_CELLS // _COARSE - 2 * _MARGIN) ** 2
PATCH_FEATURES = len(_PITCHES) * _PATCH**2
MAP_CHANNELS = 32


class StepInput(NamedTuple):
    """A batch of observations, in their garments' frames."""

    cloud: Tensor
    """(B, CLOUD_POINTS, 3) garment points, in any order that covers the garment early."""
    descriptors: Tensor
    """(B, DESCRIPTORS) the frame's pose and size."""
    hands: Tensor
    """(B, 2, 4) position and gripper."""


class Encoding(NamedTuple):
    summary: Tensor
    maps: tuple[Tensor, Tensor, Tensor]
    """(B, 1, H, W): how much of each place lying cloth covers, fine and coarse, and how high."""
    feature_map: Tensor
    """(B, MAP_CHANNELS, H, W): what each place is, such as a corner or a flap's tip, as learned."""
    pick_heatmap: Tensor
    """(B, 1, H, W): the log-probability, from the cloud alone, that a place is picked next."""


def _maps(cloud: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    cells = ((cloud[..., :2] / _MAP_REACH + 1) * (_MAP_CELLS / 2)).long().clamp(0, _MAP_CELLS - 1)
    index = (cells[..., 1] * _MAP_CELLS + cells[..., 0]) * (cloud[..., 2] < _LYING_HEIGHT)
    hits = cloud.new_zeros(len(cloud), _MAP_CELLS**2).scatter_(1, index, 1.0)
    hits = functional.pad(hits.view(-1, 1, _MAP_CELLS, _MAP_CELLS), (1, 1, 1, 1))
    hits = hits[..., :-2] + hits[..., 1:-1] + hits[..., 2:]
    hits = hits[..., :-2, :] + hits[..., 1:-1, :] + hits[..., 2:, :]
    fine = hits.mul_(_COVER_PER_HIT).clamp_(max=1)
    side, coarse = _MAP_CELLS // _COARSE, cells // _COARSE
    index = coarse[..., 1] * side + coarse[..., 0]
    zeros, heights = cloud.new_zeros(len(cloud), side**2), cloud[..., 2].clamp(0, _LYING_HEIGHT)
    counts = zeros.scatter_add(1, index, torch.ones_like(heights))
    relief = zeros.scatter_add(1, index, heights / _LYING_HEIGHT) / (counts + 0.5)
    return fine, functional.avg_pool2d(fine, _COARSE), relief.view(-1, 1, side, side)


def local_patches(encoding: Encoding, places: Tensor) -> Tensor:
    """(B, ..., PATCH_FEATURES): the maps around (B, ..., 2) places, which show any edge."""
    ticks = torch.arange(_PATCH, device=places.device) - _PATCH // 2
    offsets = torch.cartesian_prod(ticks, ticks)
    centres = places.reshape(len(encoding.summary), -1, 1, 2)
    patches = [
        functional.grid_sample(cover, (centres + pitch * offsets) / _MAP_REACH, align_corners=False)
        for cover, pitch in zip(encoding.maps, _PITCHES, strict=True)
    ]
    return 2 * torch.cat(patches, dim=-1).reshape(*places.shape[:-1], PATCH_FEATURES) - 1


def sample_map(values: Tensor, places: Tensor) -> Tensor:
    """(B, ..., C) from a (B, C, H, W) map, at (B, ..., 2) places."""
    grid = places.reshape(len(values), -1, 1, 2) / _MAP_REACH
    found = functional.grid_sample(values, grid, padding_mode="border", align_corners=False)
    return found.movedim(1, -1).reshape(*places.shape[:-1], -1)


def mean_shift(encoding: Encoding, places: Tensor) -> Tensor:
    """(B, ..., 2) from (B, ..., 2) places toward the likely picks nearby, in cells."""
    ticks = torch.arange(-2.0, 3.0, device=places.device)
    steps = torch.cartesian_prod(ticks, ticks)
    around = places[..., None, :] + steps * (2 * _MAP_REACH / encoding.pick_heatmap.shape[-1])
    odds = sample_map(encoding.pick_heatmap.detach().exp(), around)
    return (odds * steps).sum(-2) / (odds.sum(-2) + _MEAN_SHIFT_DAMPING)


def _spatial_softmax(feature_map: Tensor, odds: Tensor) -> Tensor:
    """(B, MAP_CHANNELS + 2): the mean features, x and y, under a (B, H, W) distribution."""
    ticks = torch.linspace(-3, 3, odds.shape[-1], device=odds.device)
    place = torch.stack([(odds * ticks).sum((1, 2)), (odds * ticks[:, None]).sum((1, 2))], 1)
    return torch.cat([(feature_map * odds[:, None]).sum((2, 3)), place], 1)


class Perception(nn.Module):
    """The layers' names are those of the weights in stored models, so they cannot change.

    `traits` makes the feature map, `appeal` the pick heatmap, and `focus` embeds what that picks.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cloud = PointNet(3, width // 2)
        self.overview = nn.Sequential(nn.Linear(_OVERVIEW, width // 2), nn.GELU())
        self.traits = nn.Sequential(
            nn.Conv2d(2, MAP_CHANNELS, 5, padding=2),
            nn.GELU(),
            nn.Conv2d(MAP_CHANNELS, MAP_CHANNELS, 3, padding=2, dilation=2),
            nn.GELU(),
            nn.Conv2d(MAP_CHANNELS, MAP_CHANNELS, 3, padding=3, dilation=3),
            nn.GELU(),
        )
        self.appeal = nn.Conv2d(MAP_CHANNELS, 1, 1)
        self.focus = nn.Linear(MAP_CHANNELS + 2, width, bias=False)
        self.fuse = nn.Sequential(
            nn.Linear(width + DESCRIPTORS + 8, width), nn.GELU(), nn.Linear(width, width)
        )

    def forward(self, step_input: StepInput) -> Encoding:
        shape = self.cloud(step_input.cloud[:, :_SUMMARY_POINTS] / _SUMMARY_UNIT)
        maps = _maps(step_input.cloud)
        middle = torch.cat([maps[1] - 0.5, 2 * maps[2]], 1)[..., _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
        parts = (
            shape,
            self.overview(middle.flatten(1)),
            step_input.descriptors,
            2 * step_input.hands.flatten(1),
        )
        layers = torch.cat([2 * maps[1], 3 * (5 * maps[2]).tanh()], 1)
        feature_map = self.traits(layers.contiguous(memory_format=torch.channels_last))
        logits = self.appeal(feature_map).float()
        pick_heatmap = logits - logits.logsumexp((2, 3), keepdim=True)
        summary = self.fuse(torch.cat(parts, 1)) + self.focus(
            _spatial_softmax(feature_map, pick_heatmap[:, 0].exp())
        )
        return Encoding(summary, maps, feature_map, pick_heatmap)
