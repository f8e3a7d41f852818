"""What the stage transformer is shown. Positions are metres in the garment's frame."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from foldback_core.types import Array
from foldback_policy.network.staged.vocabulary import CELL

CLOUD_POINTS, OVERVIEW_POINTS = 3072, 96
PATCH_RADIUS, PATCH_UNIT = 0.085, 0.03
_POINT_SPACING, _HEIGHT_UNIT = 0.008, 0.02


class PolicyInput(NamedTuple):
    """A batch of observations."""

    cloud: Tensor
    """(B, CLOUD_POINTS, 3) as `evenly_spaced` gives it."""
    landmarks: Tensor
    """(B, LANDMARK_ROOM, 2) of the garment as it first lay."""
    family: Tensor
    pose: Tensor
    tips: Tensor
    """(B, 2, 2) the fingertips. An arm that hovers over its pick may hide an edge."""
    stage: Tensor
    """(B,) the first stage that is not yet done, which is the one that the cloud shows."""


def evenly_spaced(cloud: Array) -> Array:
    """The first points of a cloud in farthest-point order, as far apart as the network likes."""
    area = len(np.unique(np.floor(cloud[:, :2] / CELL) @ [1, 1j])) * CELL**2
    return cloud[: int(np.clip(area / _POINT_SPACING**2, OVERVIEW_POINTS, CLOUD_POINTS))]


def nearest_points(cloud: Tensor, centres: Tensor, count: int) -> Tensor:
    """(B, C, count, 3) for each of (B, C, 2) centres."""
    distances = torch.cdist(centres.detach(), cloud[..., :2])
    nearest = distances.topk(count, largest=False, sorted=False).indices
    return cloud[torch.arange(len(cloud))[:, None, None], nearest]


def as_patches(offsets: Tensor, heights: Tensor, radius: float = PATCH_RADIUS) -> Tensor:
    """(..., P, 4) from (..., P, 2) and (..., P, 1): scaled, and a 1. Zeros beyond `radius`."""
    heights = (heights / _HEIGHT_UNIT).clamp(-1, 3)
    parts = offsets * (PATCH_RADIUS / radius / PATCH_UNIT), heights, torch.ones_like(heights)
    return torch.cat(parts, -1) * (offsets.norm(dim=-1, keepdim=True) < radius)


def local_patches(
    cloud: Tensor, centres: Tensor, count: int, radius: float = PATCH_RADIUS
) -> Tensor:
    """(B, C, count, 4): the points near each of (B, C, 2) centres, as seen from it."""
    points = nearest_points(cloud, centres, count)
    return as_patches(points[..., :2] - centres[:, :, None], points[..., 2:], radius)
