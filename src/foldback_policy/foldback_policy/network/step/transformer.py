"""The masked generative transformer: predicts every token at once, and a correction to each."""

from typing import Literal, NamedTuple

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from foldback_core.settings import Settings
from foldback_policy.network.basics import MASK, STEPS_PER_TOKEN, mlp
from foldback_policy.network.frame import FEATURES
from foldback_policy.network.step.perception import (
    MAP_CHANNELS,
    PATCH_FEATURES,
    Encoding,
    Perception,
    local_patches,
    mean_shift,
    sample_map,
)
from foldback_policy.network.step.tokenizer import CHUNK, UNITS

EMBEDDING_STD = 0.2
_KEY_SIZE = 64
_PATCH_EMBEDDING = 48
_OFFSET_UNIT = 0.03
_NEAR = 8
"""Attention learns a bias for each distance up to this many tokens."""


class StepArchitecture(Settings):
    codes: int = Field(1024, ge=2, le=16384)
    width: int = Field(128, ge=16, le=1024, multiple_of=16)
    layers: int = Field(4, ge=1, le=24)
    heads: Literal[1, 2, 4, 8, 16] = 4
    max_tokens: int = Field(64, ge=1, le=2048)


class HiddenState(NamedTuple):
    """The transformer's state for a batch of token streams, from which both heads answer."""

    hidden: Tensor
    """(B, N, width)"""
    details: Tensor
    """(B, 2, N, D): each token's own motion and local patches."""
    mean_shifts: Tensor
    """(B, 2, N, 2): the way from each token's place to a likely pick."""


class AttentionBlock(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.GELU(), nn.Linear(3 * width, width)
        )

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        q, k, v = self.project(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(q, k, v, bias)
        x = x + self.merge(attended.transpose(1, 2).flatten(2))
        return x + self.feed(x)


def lowest_places(chunks: Tensor) -> Tensor:
    """(..., 2) x and y of the lowest step of (..., STEPS_PER_TOKEN, F) chunks: where they pick."""
    lowest = chunks[..., 2:3].argmin(-2, keepdim=True)
    return chunks[..., :2].take_along_dim(lowest, -2)[..., 0, :]


class MaskedTransformer(nn.Module):
    """Embeddings and logits come from what the tokens decode to, so like motions act alike.

    The layers' names are those of the weights in stored models, so they cannot change.
    """

    vocabulary: Tensor
    units: Tensor

    def __init__(self, shape: StepArchitecture) -> None:
        super().__init__()
        width, details = shape.width, CHUNK + _PATCH_EMBEDDING + 1
        self.register_buffer("vocabulary", torch.zeros(shape.codes, STEPS_PER_TOKEN, FEATURES))
        self.register_buffer("units", UNITS.clone(), persistent=False)
        self.perception = Perception(width)
        self.length = mlp(width, width, shape.max_tokens + 1)
        self.look = mlp(PATCH_FEATURES, 2 * _PATCH_EMBEDDING, _PATCH_EMBEDDING)
        self.embed = mlp(2 * details, 2 * width, width)
        self.marks = nn.Embedding(2 * shape.max_tokens + 2, width)
        nn.init.normal_(self.marks.weight, std=EMBEDDING_STD)
        slopes = 0.5 ** torch.arange(shape.heads)[:, None]
        self.distance_bias = nn.Parameter(-slopes * torch.arange(-_NEAR, _NEAR + 1).abs())
        self.blocks = nn.ModuleList(AttentionBlock(width, shape.heads) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, 2 * _KEY_SIZE)
        self.keys = mlp(CHUNK, 2 * width, _KEY_SIZE)
        self.trait_details = nn.Linear(MAP_CHANNELS, _PATCH_EMBEDDING, bias=False)
        self.trait_keys = nn.Linear(MAP_CHANNELS, _KEY_SIZE, bias=False)
        self.arm_state = nn.Linear(width, 2 * width)
        self.offset = mlp(width + details, 2 * width, 3 * STEPS_PER_TOKEN)
        self.follow = mlp(width + details, _PATCH_EMBEDDING, STEPS_PER_TOKEN)

    def start_from(self, base: "MaskedTransformer") -> None:
        """Take the weights of one that may have room for fewer tokens."""
        weights = base.state_dict()
        index = torch.arange(self.marks.num_embeddings // 2, device=self.vocabulary.device)
        last = base.marks.num_embeddings // 2 - 1
        # Marks are two flags, each place from the start, then each place from the end.
        from_start, from_end = (index[:-1].clamp(max=last - 1) + first for first in (2, last + 2))
        weights["marks.weight"] = base.marks.weight[torch.cat([index[:2], from_start, from_end])]
        for name in ("length.2.weight", "length.2.bias"):
            weights[name] = weights[name][index.clamp(max=last)]
        self.load_state_dict(weights)

    def _details(self, tokens: Tensor, places: Tensor, encoding: Encoding) -> Tensor:
        chunks = self.vocabulary[tokens]
        features = self.trait_details(sample_map(encoding.feature_map, places))
        seen = self.look(local_patches(encoding, places)) + features
        shown = (tokens != MASK)[..., None]
        return torch.cat([(chunks / self.units).flatten(-2) * shown, seen * shown, ~shown], -1)

    def forward(
        self, tokens: Tensor, lengths: Tensor, prefix: Tensor, encoding: Encoding
    ) -> HiddenState:
        """Read (B, 2, N) tokens, some `MASK`, of which the first `prefix` are executed.

        `lengths`, `prefix` and `encoding` are for each of the batch, or one shared by all of it.
        """
        places = lowest_places(self.vocabulary[tokens])
        details = self._details(tokens, places, encoding)
        index = torch.arange(tokens.shape[2], device=tokens.device)
        left = lengths[:, None] - 1 - index
        half = self.marks.num_embeddings // 2
        x = self.embed(details.transpose(1, 2).flatten(2)) + encoding.summary[:, None]
        x = x + self.marks(index + 2) + self.marks(half + 1 + left.clamp(min=0))
        x = x + self.marks((index < prefix[:, None]).long())
        bias = self.distance_bias[:, (index - index[:, None]).clamp(-_NEAR, _NEAR) + _NEAR]
        bias = bias - 1e4 * (left < 0)[:, None, None]
        for block in self.blocks:
            x = block(x, bias)
        return HiddenState(self.norm(x), details, mean_shift(encoding, places))

    def queries(self, hidden_state: HiddenState) -> Tensor:
        """(B, 2, N, K), to multiply with `code_keys`."""
        return self.query(hidden_state.hidden).unflatten(-1, (2, -1)).transpose(1, 2)

    def code_keys(self, encoding: Encoding) -> Tensor:
        """(B, codes, K): the product of a query and these is its logits.

        A key includes what lies at the token's place, so that a query can ask for a corner.
        """
        places = lowest_places(self.vocabulary).expand(len(encoding.summary), -1, -1)
        motions = self.keys((self.vocabulary / self.units).flatten(1))
        return motions + self.trait_keys(sample_map(encoding.feature_map, places))

    def offsets(self, hidden_state: HiddenState) -> Tensor:
        """(B, 2, N, STEPS_PER_TOKEN, 3) to add to the positions that shown tokens decode to."""
        state = self.arm_state(hidden_state.hidden).unflatten(-1, (2, -1)).transpose(1, 2)
        known = torch.cat([functional.gelu(state), hidden_state.details], -1)
        offsets = self.offset(known).float().unflatten(-1, (STEPS_PER_TOKEN, 3))
        shifted = (
            self.follow(known)[..., None]
            * functional.pad(hidden_state.mean_shifts, (0, 1))[..., None, :]
        )
        return _OFFSET_UNIT * (offsets + shifted)
