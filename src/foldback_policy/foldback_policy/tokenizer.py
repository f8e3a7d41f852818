"""The VQ-VAE that turns each arm's actions into a stream of tokens.

It is local: a token stands for its own steps of its own arm and nothing else, so editing one
cannot move executed actions or the other arm.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from foldback_core.types import POSITION
from foldback_policy.frame import CLOSED, FEATURES, TURN

STEPS_PER_TOKEN = 4
CHUNK = STEPS_PER_TOKEN * FEATURES
CODE_SIZE = 16
UNITS = torch.tensor([0.1, 0.1, 0.1, 0.5, 0.5, 0.5, 1.0])
"""Features divided by these are of about unit size."""
_WIDTH = 128
_DECAY = 0.99
_COMMITMENT = 0.02


class _Residual(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(nn.GELU(), nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _WIDTH))

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


def _network(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, _WIDTH), _Residual(), _Residual(), nn.Linear(_WIDTH, outputs)
    )


def to_chunks(features: Tensor) -> Tensor:
    """(..., T, 2, F) to (..., 2, N, STEPS_PER_TOKEN, F)."""
    return features.transpose(-3, -2).unflatten(-2, (-1, STEPS_PER_TOKEN))


def from_chunks(chunks: Tensor) -> Tensor:
    return chunks.flatten(-3, -2).transpose(-3, -2)


class Tokenizer(nn.Module):
    codebook: Tensor
    usage: Tensor
    units: Tensor

    def __init__(self, codes: int) -> None:
        super().__init__()
        self.encoder, self.decoder = _network(CHUNK, CODE_SIZE), _network(CODE_SIZE, CHUNK)
        self.register_buffer("codebook", torch.randn(codes, CODE_SIZE))
        self.register_buffer("usage", torch.zeros(codes))
        self.register_buffer("units", UNITS.clone(), persistent=False)

    def _latents(self, chunks: Tensor) -> Tensor:
        return self.encoder((chunks / self.units).flatten(-2))

    def _nearest(self, latents: Tensor) -> Tensor:
        closeness = functional.linear(latents, self.codebook, self.codebook.square().sum(1) / -2)
        return closeness.max(-1).indices

    def _decoded(self, latents: Tensor) -> Tensor:
        """Features, with a logit in place of each gripper."""
        return self.decoder(latents).unflatten(-1, (STEPS_PER_TOKEN, FEATURES)) * self.units

    def encode(self, chunks: Tensor) -> Tensor:
        """(..., STEPS_PER_TOKEN, F) to (...) tokens."""
        with torch.autocast(chunks.device.type, enabled=False):
            return self._nearest(self._latents(chunks))

    def vocabulary(self) -> Tensor:
        """(codes, STEPS_PER_TOKEN, F): what each token decodes to, with binary grippers."""
        chunks = self._decoded(self.codebook).detach()
        chunks[..., CLOSED] = (chunks[..., CLOSED] > 0).float()
        return chunks

    def losses(self, chunks: Tensor) -> dict[str, Tensor]:
        """The losses of (B, STEPS_PER_TOKEN, F) chunks. Also moves the codebook toward them."""
        with torch.autocast(chunks.device.type, enabled=False):
            latents = self._latents(chunks)
            tokens = self._nearest(latents.detach())
            codes = self.codebook[tokens]
            self._update_codebook(latents.detach(), tokens)
            decoded = self._decoded(latents + (codes - latents).detach())
        errors = ((decoded - chunks) / self.units).abs()
        return {
            "position": errors[..., POSITION].mean(),
            "orientation": errors[..., TURN].mean(),
            "gripper": functional.binary_cross_entropy_with_logits(
                decoded[..., CLOSED], chunks[..., CLOSED]
            ),
            "commitment": _COMMITMENT * functional.mse_loss(latents, codes),
        }

    def _update_codebook(self, latents: Tensor, tokens: Tensor) -> None:
        """A moving average of each code's latents. A code that falls out of use starts afresh."""
        counts = torch.bincount(tokens, minlength=len(self.codebook)).float()
        sums = torch.zeros_like(self.codebook).index_add_(0, tokens, latents)
        total = self.codebook * (_DECAY * self.usage)[:, None] + (1 - _DECAY) * sums
        self.usage.lerp_(counts, 1 - _DECAY)
        fair_share = len(latents) / len(self.codebook)
        dead = self.usage < 0.08 * fair_share
        fresh = latents[torch.randint(len(latents), (len(self.codebook),))]
        self.codebook.copy_(torch.where(dead[:, None], fresh, total / self.usage[:, None]))
        self.usage[dead] = 0.3 * fair_share
