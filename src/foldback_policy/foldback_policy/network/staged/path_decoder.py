"""The part of a stage network that chooses each arm's path between its pick and its place."""

import torch
from torch import Tensor, nn

from foldback_policy.network.basics import STEPS_PER_TOKEN, mlp
from foldback_policy.network.staged import template
from foldback_policy.network.staged.vocabulary import PATH_UNITS

_SPAN_UNIT = 0.2  # m
_STATE_WIDTH = 64
_CODE_WIDTH = 16


class PathDecoder(nn.Module):
    """It reads a hidden state of `width` for one arm's share of one stage."""

    path_codes: Tensor
    """(codes, STEPS_PER_TOKEN * PATH_FEATURES), in `PATH_UNITS`."""
    rests: Tensor
    """(2, 2) where in `base` each arm waits when it is idle."""
    path_units: Tensor

    def __init__(self, width: int, codes: int) -> None:
        super().__init__()
        slots, chunk = len(template.PATH_SLOTS), STEPS_PER_TOKEN * template.PATH_FEATURES
        self.register_buffer("path_codes", torch.zeros(codes, chunk))
        self.register_buffer("rests", torch.zeros(2, 2))
        self.register_buffer("path_units", torch.tensor(PATH_UNITS), persistent=False)
        self.path_logits = nn.Linear(width, slots * codes)
        self.path_embed = nn.Linear(chunk, _CODE_WIDTH)
        self.path_state = nn.Linear(width, _STATE_WIDTH)
        self.path = nn.Sequential(
            mlp(_STATE_WIDTH + slots * _CODE_WIDTH + 2, width, width),
            nn.GELU(),
            nn.Linear(width, template.STEPS * template.PATH_FEATURES),
        )

    def code_logits(self, hidden: Tensor) -> Tensor:
        """(..., len(PATH_SLOTS), codes)"""
        return self.path_logits(hidden).float().unflatten(-1, (len(template.PATH_SLOTS), -1))

    def paths(self, hidden: Tensor, codes: Tensor, spans: Tensor) -> Tensor:
        """(..., STEPS, PATH_FEATURES) from the path slots' codes. An idle arm's span is 0."""
        told = self.path_embed(self.path_codes[codes]).flatten(-2)
        sizes = torch.stack([spans / _SPAN_UNIT, (spans == 0).float()], -1)
        paths = self.path(torch.cat([self.path_state(hidden), told, sizes], -1)).float()
        return paths.unflatten(-1, (template.STEPS, -1)) * self.path_units

    def encode_paths(self, paths: Tensor) -> Tensor:
        """(..., len(PATH_SLOTS)) the nearest codes to (..., STEPS, PATH_FEATURES) paths."""
        chunks = path_chunks(paths / self.path_units)
        return (chunks @ self.path_codes.T - self.path_codes.square().sum(1) / 2).argmax(-1)


def path_chunks(paths: Tensor) -> Tensor:
    return paths.unflatten(-2, (template.TOKENS, -1)).flatten(-2)[..., template.PATH_SLOTS, :]
