"""The decoder that takes a stage's anchors from their cells to where the cloud wants them.

It maps the transformer's (B, S, 2 arms, width) state, and the anchors' cells and estimates, to
the anchors. Those are all (B, S, 2 arms, 2 anchors, 2).
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from foldback_learn.pointnet import PointNet
from foldback_policy.network.basics import mlp
from foldback_policy.network.landmarks.inputs import (
    PATCH_RADIUS,
    PATCH_UNIT,
    PolicyInput,
    as_patches,
    nearest_points,
)

_PATCH_POINTS, _PATCH_WIDTH = 128, 64
_MOST_LEAD = 3
_MIRROR = (-1.0, 1.0)


def carry_axes(anchors: Tensor) -> Tensor:
    """(..., 2, 2) the directions along and across the way between (..., 2, 2) picks and places."""
    x, y = functional.normalize(anchors[..., 1, :] - anchors[..., 0, :], dim=-1).unbind(-1)
    return torch.stack([x, y, -y, x], -1).unflatten(-1, (2, 2))


def _along(vectors: Tensor, axes: Tensor) -> Tensor:
    """Written out, since a matrix product would be rounded to bfloat16 in training."""
    return (vectors[..., None, :] * axes).sum(-1)


def mirrored(vectors: Tensor, axes: Tensor) -> Tensor:
    """How a place must move when its pick moves by (..., 2), for the crease to stay."""
    return _along(_along(vectors, axes) * vectors.new_tensor(_MIRROR), axes.mT)


def _head(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(mlp(inputs, width, width), nn.GELU(), nn.Linear(width, 2))


def _shown_stage(seen: PolicyInput, cells: Tensor) -> tuple[Tensor, Tensor]:
    return torch.arange(len(cells)), seen.stage.clamp(max=cells.shape[1] - 1)


def _hovering(picks: Tensor, tips: Tensor) -> Tensor:
    return (-(picks - tips).norm(dim=-1, keepdim=True) / PATCH_RADIUS).exp()


class CarryDecoder(nn.Module):
    """Finds the pick, mirrors it over the estimated crease, and corrects that to the place.

    Both patches are turned to the carry's direction, and the place's is mirrored too. Laying an
    edge on an edge then looks alike in every stage: the two patches are to match.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.patch = PointNet(4, _PATCH_WIDTH)
        self.state = nn.Linear(width, _PATCH_WIDTH)
        self.pick = _head(2 * _PATCH_WIDTH + 5, width)
        self.place = _head(3 * _PATCH_WIDTH + 5, width)

    def _look(self, points: Tensor, centres: Tensor, axes: Tensor) -> Tensor:
        offsets = _along(points[..., :2] - centres[:, :, None], axes[:, :, None])
        features = self.patch(as_patches(offsets, points[..., 2:]).flatten(0, 1))
        return features.unflatten(0, centres.shape[:2]).float()

    def forward(
        self, hidden: Tensor, cells: Tensor, estimates: Tensor, seen: PolicyInput
    ) -> Tensor:
        now = _shown_stage(seen, cells)
        cell, guess = cells[now][:, :, 0], estimates[now].detach()
        axes, (pick_guess, place_guess) = carry_axes(guess), guess.unbind(2)
        forward = _along(axes[:, :, 0], _base_axes(seen.pose))
        known = torch.cat(
            [self.state(hidden[now]).float(), forward, _hovering(cell, seen.tips)], -1
        )

        near = nearest_points(seen.cloud, cell, _PATCH_POINTS)
        lead = (_along(pick_guess - cell, axes) / PATCH_UNIT).clamp(-_MOST_LEAD, _MOST_LEAD)
        step = self.pick(torch.cat([known, self._look(near, cell, axes), lead], -1)).float()
        pick = cell + PATCH_UNIT * _along(step, axes.mT)

        found = pick.detach()
        image = place_guess + mirrored(found - pick_guess, axes)
        back = axes * axes.new_tensor(_MIRROR)[:, None]
        far = nearest_points(seen.cloud, image, _PATCH_POINTS)
        moved = (_along(found - pick_guess, axes) / PATCH_UNIT).clamp(-_MOST_LEAD, _MOST_LEAD)
        parts = known, self._look(near, found, axes), self._look(far, image, back), moved
        place = image + PATCH_UNIT * _along(self.place(torch.cat(parts, -1)).float(), back.mT)
        return estimates.detach().index_put(now, torch.stack([pick, place], 2))


def _base_axes(pose: Tensor) -> Tensor:
    """(B, 1, 2, 2) the axes of `base`, in the garment's frame."""
    cos, sin = pose[:, None, 2:].unbind(-1)
    return torch.stack([cos, -sin, sin, cos], -1).unflatten(-1, (2, 2))
