"""The network that fills in one stage's masked picks, places and paths, given its creases.

The creases tie the stages together, so each is read by itself. An arm's pick is a mixture over the
flap's rim, given the other arm's. Its place is the pick's mirror image, and a learned offset.
"""

from typing import NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from foldback_core.settings import Settings
from foldback_policy.network.basics import mlp
from foldback_policy.network.inputs import FEATURES
from foldback_policy.network.staged.path_decoder import PathDecoder

HIDDEN, IDLING, PICKING = range(3)
"""What is known of an arm."""
_OFFSET_UNIT = 0.01  # m
_LEAST_SPREAD = 0.002  # m
_GAP_UNIT = 0.15  # m
_CELL_SPREAD = 0.008  # m by which a cell's centre is taken to miss its pick
_NEAR_PICK = 0.012  # m; the rim this near a pick describes it


class Architecture(Settings):
    path_codes: int = Field(128, ge=2, le=4096)
    width: int = Field(128, ge=16, le=1024, multiple_of=16, description="Of a stage's state")
    rim_width: int = Field(64, ge=8, le=512, description="Of each point's")


class Rim(NamedTuple):
    """A batch of `StageInput`s, as the network has read them."""

    states: Tensor
    """(B, P, rim_width)"""
    summary: Tensor
    """(B, width)"""
    points: Tensor
    outward: Tensor
    images: Tensor
    turns_over: Tensor

    def rows(self, index: Tensor) -> "Rim":
        return Rim(*(part[index] for part in self))


class PickOdds(NamedTuple):
    log_weights: Tensor
    """(B, P)"""
    means: Tensor
    """(B, P, 2)"""
    spreads: Tensor
    """(B, P)"""
    idle: Tensor
    """(B,) a logit."""

    def given(self, cells: Tensor) -> Tensor:
        """(B, P) the weights, once each pick is known to be in the cell with this centre."""
        misses = (self.means - cells[:, None]).square().sum(-1)
        return (self.log_weights - misses / (2 * _CELL_SPREAD**2)).softmax(-1)


def _to_flap(vectors: Tensor, outward: Tensor) -> Tensor:
    """Along `outward`, and across it. A matrix product would be rounded to bfloat16 in training."""
    (x, y), (cos, sin) = vectors.unbind(-1), outward.unbind(-1)
    return torch.stack([cos * x + sin * y, cos * y - sin * x], -1)


def _from_flap(vectors: Tensor, outward: Tensor) -> Tensor:
    return _to_flap(vectors, outward * outward.new_tensor([1, -1]))


def images_of(picks: Tensor, rim: Rim) -> tuple[Tensor, Tensor]:
    """Where the stage takes (B, N, 2) points, and their flaps' directions."""
    nearest = (picks[:, :, None] - rim.points[:, None]).square().sum(-1).argmin(-1)[..., None]
    point, outward, image = (
        part.take_along_dim(nearest, 1) for part in (rim.points, rim.outward, rim.images)
    )
    beyond = ((picks - point) * outward).sum(-1, keepdim=True)
    return image + picks - point - 2 * rim.turns_over[:, None, None] * beyond * outward, outward


def _pooled(states: Tensor) -> Tensor:
    return torch.cat([states.max(1).values, states.mean(1)], -1)


class PolicyNet(PathDecoder):
    def __init__(self, shape: Architecture) -> None:
        super().__init__(shape.width, shape.path_codes)
        width, rim = shape.width, shape.rim_width
        self.embed = mlp(FEATURES, rim, rim)
        self.summarise = nn.Sequential(mlp(2 * rim, width, width), nn.LayerNorm(width))
        self.reachable = mlp(width, width, 1)
        self.arm = mlp(width + 7, width, rim)
        self.own, self.beside = nn.Linear(rim, rim), nn.Linear(4, rim, bias=False)
        self.point = mlp(rim, rim, 4)
        self.idle = mlp(2 * rim, rim, 1)
        self.carry = nn.Sequential(mlp(width + rim + 10, width, width), nn.LayerNorm(width))
        self.offset = mlp(width, width, 2)

    def forward(self, features: Tensor, *geometry: Tensor) -> Rim:
        """From a batch of the fields of `StageInput`."""
        states = self.embed(features)
        return Rim(states, self.summarise(_pooled(states)).float(), *geometry)

    def picks(self, rim: Rim, arm: Tensor, other: Tensor, other_pick: Tensor) -> PickOdds:
        """For one (B,) arm each, given what is known of the `other`, and its (B, 2) pick."""
        picking = (other == PICKING)[:, None]
        gaps = _to_flap(other_pick[:, None] - rim.points, rim.outward) / _GAP_UNIT
        apart = gaps.norm(dim=-1, keepdim=True)
        beside = torch.cat([gaps, apart, (-2 * apart).exp()], -1) * picking[..., None]
        known = functional.one_hot(arm, 2), functional.one_hot(other, 3), gaps.mean(1) * picking
        asking = self.arm(torch.cat([rim.summary, *known], -1))
        states = functional.gelu(self.own(rim.states) + asking[:, None] + self.beside(beside))
        logits, spreads, offsets = self.point(states).float().split([1, 1, 2], -1)
        return PickOdds(
            logits[..., 0].log_softmax(-1),
            rim.points + _OFFSET_UNIT * _from_flap(offsets, rim.outward),
            _LEAST_SPREAD + _OFFSET_UNIT * functional.softplus(spreads[..., 0]),
            self.idle(torch.cat([states.max(1).values, asking], -1))[:, 0].float(),
        )

    def carries(self, rim: Rim, picks: Tensor, working: Tensor) -> tuple[Tensor, Tensor]:
        """From both arms' (B, 2, 2) picks: their (B, 2, width) states, and their places."""
        images, outward = images_of(picks, rim)
        misses = (picks[:, :, None] - rim.points[:, None]).square().sum(-1)
        around = (-misses / (2 * _NEAR_PICK**2)).softmax(-1).to(rim.states.dtype) @ rim.states
        both = working.all(1)[:, None, None]
        gaps = _to_flap(picks.flip(1) - picks, outward) / _GAP_UNIT * both
        spans = (images - picks).norm(dim=-1, keepdim=True) / _GAP_UNIT
        own = torch.cat([around, spans, (-2 * spans).exp(), gaps, gaps.abs()], -1)
        arms = torch.eye(2, device=picks.device).expand(len(picks), 2, 2)
        flags = torch.stack([working, working.flip(1)], -1)
        summary = rim.summary[:, None].expand(-1, 2, -1)
        hidden = self.carry(torch.cat([summary, own * working[..., None], arms, flags], -1)).float()
        return hidden, images + _OFFSET_UNIT * _from_flap(self.offset(hidden).float(), outward)
