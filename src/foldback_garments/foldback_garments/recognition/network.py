"""The landmark net: dilated convolutions around a garment's edge.

Each node of the edge sees the shape in a frame of its own, so a turn or a shift of the garment
changes nothing in the net. Each votes for where every landmark is, and says how sure it is.
"""

from typing import Literal, NamedTuple, TypeAlias, get_args

import torch
from torch import Tensor, nn

from foldback_core.types import GARMENTS
from foldback_garments.categories import LANDMARKS, Family
from foldback_garments.recognition.top_view import INSETS, SUMMARY_SIZE

State: TypeAlias = Literal["flat", "folded", "crumpled"]
STATES: tuple[State, ...] = get_args(State)

_NAMES = (*LANDMARKS["top"], *LANDMARKS["pants"], "corner")
CHANNELS: dict[Family, list[int]] = {
    "top": [_NAMES.index(name) for name in LANDMARKS["top"]],
    "pants": [_NAMES.index(name) for name in LANDMARKS["pants"]],
    "rectangle": [_NAMES.index("corner")] * 4,
}
"""The output that votes for each landmark. Nothing tells a rectangle's corners apart."""
_OTHER_SIDE = {"left": "right", "right": "left"}
MIRRORED = [
    _NAMES.index("_".join(_OTHER_SIDE.get(word, word) for word in name.split("_")))
    for name in _NAMES
]
"""The output that takes each one's place when the garment is seen in a mirror."""

STRIDE = 4
"""Edge points to a node."""
_NEIGHBOURS = (-40, -24, -14, -9, -6, -4, -2, -1, 1, 2, 4, 6, 9, 14, 24, 40)
_TANGENT_SPAN = 5
_DIRECTIONS = 8
_DILATIONS = (1, 2, 4, 8, 16, 32, 3, 1)
_FAR_UNIT, _NEAR_UNIT, _VOTE_UNIT = 0.25, 0.01, 0.03
_FEATURES = 2 * len(_NEIGHBOURS) + _DIRECTIONS + 1 + 2 + 2 + len(INSETS) + SUMMARY_SIZE


class Prediction(NamedTuple):
    """All but `nodes` and `votes` are logits. Places are complex numbers, x + iy."""

    nodes: Tensor
    """(B, N)"""
    votes: Tensor
    """(B, N, channels)"""
    weights: Tensor
    """(B, N, channels), to be normalised over the nodes."""
    category: Tensor
    state: Tensor
    garment: Tensor
    """(B,) whether the shape is one that a garment has, flat or partly folded."""


def _shape_features(edge: Tensor) -> tuple[Tensor, Tensor]:
    """From (B, E) complex points, each node's (B, N, F) view of them and its (B, N) tangent."""
    count, nodes = edge.shape[1], edge[:, ::STRIDE]
    at = torch.arange(0, count, STRIDE, device=edge.device)
    chord = edge[:, (at + _TANGENT_SPAN) % count] - edge[:, at - _TANGENT_SPAN]
    tangent = torch.sgn(chord + 1e-9)
    steps = torch.tensor(_NEIGHBOURS, device=edge.device)
    near = (edge[:, (at[:, None] + steps) % count] - nodes[..., None]) * tangent.conj()[..., None]
    near = near / (steps.abs() * _NEAR_UNIT / 2)
    middle = (nodes.mean(1, keepdim=True) - nodes) * tangent.conj() / _FAR_UNIT
    # How far the garment reaches in each direction tells a notch from a corner, and where it is.
    turns = torch.exp(2j * torch.pi * torch.arange(_DIRECTIONS, device=edge.device) / _DIRECTIONS)
    axes, xy = torch.view_as_real(tangent[..., None] * turns), torch.view_as_real(nodes)
    farthest = (axes.flatten(1, 2) @ xy[:, ::2].mT).amax(-1).view(*nodes.shape, -1)
    reach = farthest - (axes * xy[:, :, None]).sum(-1)
    depth = torch.asinh(reach[..., 3 * _DIRECTIONS // 4, None] / _NEAR_UNIT) / 2
    area = (nodes.conj() * nodes.roll(-1, 1)).imag.sum(1).abs() / 2
    perimeter = (nodes - nodes.roll(1, 1)).abs().sum(1)
    size = torch.stack([area.sqrt(), perimeter / 4], -1)[:, None].expand_as(xy) / _FAR_UNIT - 2
    parts = near.real - steps.sign(), near.imag, reach / _FAR_UNIT - 1, depth, size
    return torch.cat([*parts, torch.view_as_real(middle)], -1), tangent


class _Block(nn.Module):
    """Mixes each node with two others, `dilation` to either side, and with the mean of all."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation, self.norm = dilation, nn.LayerNorm(width)
        self.around, self.whole = nn.Linear(3 * width, width), nn.Linear(width, width)
        self.out = nn.Linear(width, width)

    def forward(self, nodes: Tensor) -> Tensor:
        x = self.norm(nodes)
        around = torch.cat([x.roll(self.dilation, 1), x, x.roll(-self.dilation, 1)], -1)
        return nodes + self.out((self.around(around) + self.whole(x.mean(1, keepdim=True))).relu())


class LandmarkNet(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Linear(_FEATURES, width), nn.ReLU(), nn.Linear(width, width))
        self.blocks = nn.Sequential(*(_Block(width, d) for d in _DILATIONS), nn.LayerNorm(width))
        self.voting = nn.Linear(width, 3 * len(_NAMES))
        self.judging = nn.Sequential(
            nn.Linear(2 * width + SUMMARY_SIZE, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, len(GARMENTS) + len(STATES) + 1),
        )

    def forward(self, edge: Tensor, heights: Tensor, summary: Tensor) -> Prediction:
        """A batch of the fields of `EdgeFeatures`, with the edge as complex numbers."""
        nodes = edge[:, ::STRIDE]
        with torch.autocast(edge.device.type, enabled=False):
            shape, tangent = _shape_features(edge)
        everywhere = summary[:, None].expand(*nodes.shape, -1)
        x = self.blocks(self.stem(torch.cat([shape, heights[:, ::STRIDE], everywhere], -1)))
        ahead, inward, weights = self.voting(x).float().chunk(3, -1)
        votes = nodes[..., None] + torch.complex(ahead, inward) * (_VOTE_UNIT * tangent[..., None])
        judged = self.judging(torch.cat([x.mean(1), x.amax(1), summary], -1)).float()
        category, state, garment = judged.split([len(GARMENTS), len(STATES), 1], -1)
        return Prediction(nodes, votes, weights, category, state, garment[:, 0])
