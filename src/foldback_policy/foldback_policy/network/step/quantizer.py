"""A VQ-VAE's codebook, and its losses."""

import torch
from torch import Tensor, nn
from torch.nn import functional

CODE_SIZE = 16
_DECAY = 0.99
_COMMITMENT = 0.02
_DEAD_USAGE, _RESTART_USAGE = 0.08, 0.3
"""As shares of the usage that each code would have if all were used alike."""


def reconstruction(decoded: Tensor, wanted: Tensor, care: Tensor | float = 1) -> dict[str, Tensor]:
    """The losses of scaled (..., F) hands: position, orientation, and last the gripper's logit.

    `care` weighs each hand's position, and is (..., 1).
    """
    errors = (decoded - wanted).abs()
    return {
        "position": (care * errors[..., :3]).mean(),
        "orientation": errors[..., 3:-1].mean(),
        "gripper": functional.binary_cross_entropy_with_logits(decoded[..., -1], wanted[..., -1]),
    }


class Quantizer(nn.Module):
    codebook: Tensor
    usage: Tensor

    def __init__(self, codes: int) -> None:
        super().__init__()
        self.register_buffer("codebook", torch.randn(codes, CODE_SIZE))
        self.register_buffer("usage", torch.zeros(codes))

    def nearest(self, latents: Tensor) -> Tensor:
        closeness = functional.linear(latents, self.codebook, self.codebook.square().sum(1) / -2)
        return closeness.max(-1).indices

    def quantize(self, latents: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """The nearest codes, which pass gradients on, and a loss. In training, the codes move."""
        tokens = self.nearest(latents.detach())
        codes = self.codebook[tokens]
        if self.training:
            self._update_codebook(latents.detach().reshape(-1, CODE_SIZE), tokens.flatten())
        commitment = _COMMITMENT * functional.mse_loss(latents, codes)
        return latents + (codes - latents).detach(), {"commitment": commitment}

    def _update_codebook(self, latents: Tensor, tokens: Tensor) -> None:
        """A moving average of each code's latents. A code that falls out of use starts afresh."""
        counts = torch.bincount(tokens, minlength=len(self.codebook)).float()
        sums = torch.zeros_like(self.codebook).index_add_(0, tokens, latents)
        total = self.codebook * (_DECAY * self.usage)[:, None] + (1 - _DECAY) * sums
        self.usage.lerp_(counts, 1 - _DECAY)
        fair_share = len(latents) / len(self.codebook)
        dead = self.usage < _DEAD_USAGE * fair_share
        fresh = latents[torch.randint(len(latents), (len(self.codebook),))]
        self.codebook.copy_(torch.where(dead[:, None], fresh, total / self.usage[:, None]))
        self.usage[dead] = _RESTART_USAGE * fair_share
