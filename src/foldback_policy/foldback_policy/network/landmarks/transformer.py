"""A masked transformer over each arm's share of each stage.

Anchors are picks and places. Positions are metres in the garment's frame.
"""

from typing import Literal, NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from foldback_core.settings import Settings
from foldback_learn.pointnet import PointNet
from foldback_policy.network.basics import MASK, mlp
from foldback_policy.network.landmarks.anchors import CarryDecoder
from foldback_policy.network.landmarks.frame import FAMILIES, LANDMARK_ROOM, POSE_FEATURES
from foldback_policy.network.landmarks.inputs import OVERVIEW_POINTS, PolicyInput, local_patches
from foldback_policy.network.staged.path_decoder import PathDecoder
from foldback_policy.network.staged.vocabulary import CELL, CELL_CENTRES, FAR, IDLE, TICKS
from foldback_policy.network.step.transformer import AttentionBlock

_CORNER_AMONG, _CORNER_POINTS, _CORNER_RADIUS = 768, 48, 0.2
_GARMENT_UNIT = 0.2
_PATCH_WIDTH, _CORNER_WIDTH = 64, 24
_MODES = 5
_READOUT = 2 * LANDMARK_ROOM + 2
_LEAST_SPREAD = 0.35 * CELL
_LANDMARK_GAIN, _BIAS_UNIT, _SPREAD_UNIT, _MARK_SPREAD = 0.25, 0.1, 0.05, 0.3


class StageArchitecture(Settings):
    path_codes: int = Field(128, ge=2, le=4096)
    width: int = Field(128, ge=16, le=1024, multiple_of=16)
    layers: int = Field(3, ge=1, le=24)
    heads: Literal[1, 2, 4, 8, 16] = 4
    max_stages: int = Field(16, ge=1, le=256)
    decoder: Literal["carries"] = "carries"


class Mixture(NamedTuple):
    """For each anchor of (B, S, 2 arms, 2 anchors), log-probabilities over the cells."""

    modes: Tensor
    """(..., modes)"""
    axes: Tensor
    """(..., modes, 2, SIDE): each mode's, along x and along y."""


def _on_table(points: Tensor, pose: Tensor) -> Tensor:
    """(B, ..., 2) points, from the middle of the table along the axes of `base`."""
    x, y, cos, sin = pose.view(len(pose), *[1] * (points.ndim - 2), -1).unbind(-1)
    across, along = points.unbind(-1)
    return torch.stack([x + cos * across - sin * along, y + sin * across + cos * along], -1)


def _read_out(weights: Tensor, landmarks: Tensor) -> Tensor:
    """(B, ..., 2) from (B, ..., _READOUT). Reflections are linear in the landmarks, as this is."""
    marks = landmarks.view(len(landmarks), *[1] * (weights.ndim - 2), -1, 2)
    blend = (weights[..., 2:].unflatten(-1, (-1, 2)) * marks).sum(-2)
    return _LANDMARK_GAIN * blend + _BIAS_UNIT * weights[..., :2]


class StageTransformer(PathDecoder):
    cell_centres: Tensor
    ticks: Tensor

    def __init__(self, shape: StageArchitecture) -> None:
        super().__init__(width := shape.width, shape.path_codes)
        for name, values in {"cell_centres": CELL_CENTRES, "ticks": TICKS}.items():
            self.register_buffer(name, torch.tensor(values), persistent=False)
        self.overview = PointNet(3, _PATCH_WIDTH)
        self.corner = PointNet(4, _CORNER_WIDTH)
        known = 4 * LANDMARK_ROOM + len(FAMILIES) + POSE_FEATURES + _PATCH_WIDTH + 4 * _CORNER_WIDTH
        self.summary = nn.Sequential(
            mlp(known, 2 * width, width), nn.GELU(), nn.Linear(width, width)
        )
        self.length = mlp(width, width, shape.max_stages + 1)
        self.embed = mlp(12, width, width)
        self.marks = nn.Embedding(5 + 2 * shape.max_stages, width)
        nn.init.normal_(self.marks.weight, std=_MARK_SPREAD)
        self.blocks = nn.ModuleList(AttentionBlock(width, shape.heads) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(width)
        self.idle = nn.Linear(width, 1)
        self.modes = nn.Linear(width, 2 * _MODES * (_READOUT + 3))
        self.estimate = nn.Linear(width, 2 * _READOUT)
        self.decoder = CarryDecoder(width)

    def summarise(self, seen: PolicyInput) -> Tensor:
        """(B, width)"""
        overview = seen.cloud[:, :OVERVIEW_POINTS]
        # A rectangle's corner may start out of place.
        watched = (seen.family == FAMILIES.index("rectangle")) & (seen.stage == 0)
        cloud, marks = seen.cloud[watched, :_CORNER_AMONG], seen.landmarks[watched, :4]
        corners = overview.new_zeros(len(overview), 4, _CORNER_WIDTH)
        patches = local_patches(cloud, marks, _CORNER_POINTS, _CORNER_RADIUS)
        corners[watched] = self.corner(patches.flatten(0, 1)).view(-1, 4, _CORNER_WIDTH).float()
        parts = (
            seen.landmarks.flatten(1) / _GARMENT_UNIT,
            _on_table(seen.landmarks, seen.pose).flatten(1) / _GARMENT_UNIT,
            functional.one_hot(seen.family, len(FAMILIES)),
            seen.pose * seen.pose.new_tensor([10, 10, 1, 1]),
            0.5 * self.overview(overview * (overview[..., :1] < FAR / 2) / _GARMENT_UNIT),
            corners.flatten(1),
        )
        return self.summary(torch.cat(parts, 1))

    def _cells(self, anchors: Tensor) -> tuple[Tensor, Tensor]:
        """The centres of the anchors' cells, and whether each token is a cell at all."""
        is_cell = (anchors != MASK) & (anchors < IDLE)
        return self.cell_centres[anchors * is_cell] * is_cell[..., None], is_cell

    def forward(
        self, anchors: Tensor, lengths: Tensor, seen: PolicyInput, summary: Tensor
    ) -> Tensor:
        """(B, S, 2, width) from (B, S, 2 arms, 2 anchors) tokens, of which some are `MASK`."""
        cells, is_cell = self._cells(anchors)
        places = torch.cat([cells, _on_table(cells, seen.pose) * is_cell[..., None]], -1)
        flags = torch.stack([is_cell, anchors == IDLE], -1)
        x = self.embed(torch.cat([places / _GARMENT_UNIT, flags], -1).flatten(-2))
        index = torch.arange(anchors.shape[1], device=anchors.device)
        left, most = lengths[:, None] - 1 - index, (self.marks.num_embeddings - 5) // 2
        order = self.marks(5 + index) + self.marks(5 + most + left.clamp(min=0))
        order = order + self.marks(3 + (index - seen.stage[:, None]).sign())
        x = (x + order[:, :, None] + self.marks.weight[:2] + summary[:, None, None]).flatten(1, 2)
        padding = -1e4 * (left < 0).repeat_interleave(2, dim=1)[:, None, None]
        for block in self.blocks:
            x = block(x, padding)
        return self.norm(x).unflatten(1, (-1, 2)).float()

    def mixture(self, hidden: Tensor, landmarks: Tensor) -> Mixture:
        values = self.modes(hidden).float().unflatten(-1, (2, _MODES, -1))
        means = _read_out(values[..., 3:], landmarks)
        spreads = _LEAST_SPREAD + _SPREAD_UNIT * functional.softplus(values[..., 1:3])
        distances = (self.ticks - means[..., None]) / spreads[..., None]
        # Heavy tails, so that one far anchor does not throw the training, and retries exist.
        return Mixture(
            values[..., 0].log_softmax(-1), (-5 * (distances**2 / 9).log1p()).log_softmax(-1)
        )

    def positions(self, hidden: Tensor, anchors: Tensor, seen: PolicyInput) -> Tensor:
        """(B, S, 2, 2, 2) each anchor, by the landmarks and then by the cloud."""
        estimates = _read_out(self.estimate(hidden).float().unflatten(-1, (2, -1)), seen.landmarks)
        return self.decoder(hidden, self._cells(anchors)[0], estimates, seen)
