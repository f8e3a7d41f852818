"""The VQ-VAE that turns each arm's actions into a stream of tokens.

It is local: a token stands for its own steps of its own arm and nothing else, so editing one
cannot move executed actions or the other arm.
"""

import torch
from torch import Tensor, nn

from foldback_policy.network.basics import STEPS_PER_TOKEN
from foldback_policy.network.frame import CLOSED, FEATURES
from foldback_policy.network.step.quantizer import CODE_SIZE, Quantizer, reconstruction

CHUNK = STEPS_PER_TOKEN * FEATURES
UNITS = torch.tensor([0.1, 0.1, 0.1, 0.5, 0.5, 0.5, 1.0])
"""Features divided by these are of about unit size."""
_WIDTH = 128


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


class Tokenizer(Quantizer):
    units: Tensor

    def __init__(self, codes: int) -> None:
        super().__init__(codes)
        self.encoder, self.decoder = _network(CHUNK, CODE_SIZE), _network(CODE_SIZE, CHUNK)
        self.register_buffer("units", UNITS.clone(), persistent=False)

    def _latents(self, chunks: Tensor) -> Tensor:
        return self.encoder((chunks / self.units).flatten(-2))

    def _decoded(self, latents: Tensor) -> Tensor:
        """Features, with a logit in place of each gripper."""
        return self.decoder(latents).unflatten(-1, (STEPS_PER_TOKEN, FEATURES)) * self.units

    def encode(self, chunks: Tensor) -> Tensor:
        """(..., STEPS_PER_TOKEN, F) to (...) tokens."""
        with torch.autocast(chunks.device.type, enabled=False):
            return self.nearest(self._latents(chunks))

    def vocabulary(self) -> Tensor:
        """(codes, STEPS_PER_TOKEN, F): what each token decodes to, with binary grippers."""
        chunks = self._decoded(self.codebook).detach()
        chunks[..., CLOSED] = (chunks[..., CLOSED] > 0).float()
        return chunks

    def losses(self, chunks: Tensor) -> dict[str, Tensor]:
        """Of (B, STEPS_PER_TOKEN, F) chunks."""
        with torch.autocast(chunks.device.type, enabled=False):
            latents, commitment = self.quantize(self._latents(chunks))
            decoded = self._decoded(latents)
        return reconstruction(decoded / self.units, chunks / self.units) | commitment
