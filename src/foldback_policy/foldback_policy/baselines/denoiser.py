"""The 1-D U-Net of a diffusion policy, which turns a noisy chunk of actions into a clean one."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

PUBLISHED = (512, 1024, 2048)
"""DP3's widths. Its authors' small version has 128, 256 and 384."""
_KERNEL, _GROUPS = 5, 8
_TIME_SIZE = 64


def _convolution(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv1d(inputs, outputs, _KERNEL, padding=_KERNEL // 2),
        nn.GroupNorm(_GROUPS, outputs),
        nn.Mish(),
    )


class _Block(nn.Module):
    """A residual block whose features the condition scales and shifts (FiLM)."""

    def __init__(self, inputs: int, outputs: int, condition: int) -> None:
        super().__init__()
        self.first, self.second = _convolution(inputs, outputs), _convolution(outputs, outputs)
        self.film = nn.Linear(condition, 2 * outputs)
        self.skip = nn.Identity() if inputs == outputs else nn.Conv1d(inputs, outputs, 1)

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        scale, shift = self.film(condition)[..., None].chunk(2, dim=1)
        return self.second(self.first(x) * (1 + scale) + shift) + self.skip(x)


class _Level(nn.ModuleList):
    def __init__(self, inputs: int, outputs: int, condition: int, blocks: int) -> None:
        widths = pairwise([inputs, *[outputs] * blocks])
        super().__init__(_Block(*pair, condition) for pair in widths)

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        for block in self:
            x = block(x, condition)
        return x


class Denoiser(nn.Module):
    """`blocks` is per level: 2 in DP3, and 1 in its small version."""

    def __init__(self, channels: int, condition: int, widths: Sequence[int], blocks: int) -> None:
        super().__init__()
        condition += _TIME_SIZE
        self.time = nn.Sequential(
            nn.Linear(_TIME_SIZE, 2 * _TIME_SIZE), nn.Mish(), nn.Linear(2 * _TIME_SIZE, _TIME_SIZE)
        )
        self.down = nn.ModuleList(
            _Level(*pair, condition, blocks) for pair in pairwise([channels, *widths])
        )
        self.shorten = nn.ModuleList(nn.Conv1d(w, w, 3, 2, 1) for w in widths[:-1])
        self.middle = _Level(widths[-1], widths[-1], condition, blocks)
        self.up = nn.ModuleList(
            _Level(2 * wide, narrow, condition, blocks) for wide, narrow in pairwise(widths[::-1])
        )
        self.lengthen = nn.ModuleList(nn.ConvTranspose1d(w, w, 4, 2, 1) for w in widths[-2::-1])
        self.out = nn.Sequential(
            _convolution(widths[0], widths[0]), nn.Conv1d(widths[0], channels, 1)
        )

    def forward(self, noisy: Tensor, times: Tensor, condition: Tensor) -> Tensor:
        """(B, T, channels) chunks at (B,) diffusion times, under (B, condition) features."""
        angles = times[:, None] * torch.logspace(0, -4, _TIME_SIZE // 2, device=times.device)
        when = self.time(torch.cat([angles.sin(), angles.cos()], dim=1))
        condition = nn.functional.mish(torch.cat([when, condition], dim=1))
        x, skips = self.down[0](noisy.mT, condition), []
        for shorten, level in zip(self.shorten, self.down[1:], strict=True):
            skips.append(x := level(shorten(x), condition))
        x = self.middle(x, condition)
        for level, lengthen in zip(self.up, self.lengthen, strict=True):
            x = lengthen(level(torch.cat([x, skips.pop()], dim=1), condition))
        return self.out(x).mT
