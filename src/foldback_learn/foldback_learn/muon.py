"""Muon (Jordan and others, 2024): momentum whose every singular value is brought to about one.

Torch's own always works in bfloat16, which most CPUs only emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_QUINTIC, _ITERATIONS = (3.4445, -4.7750, 2.0315), 4
_ADAM_RMS = 0.2
"""Scales an update to the size of AdamW's, so that one learning rate serves both."""


def _orthogonalised(matrix: Tensor, precision: torch.dtype) -> Tensor:
    """By Newton-Schulz iteration."""
    tall, (a, b, c) = matrix.shape[0] > matrix.shape[1], _QUINTIC
    x = ((matrix.T if tall else matrix) / (matrix.norm() + 1e-12)).to(precision)
    for _ in range(_ITERATIONS):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.T if tall else x


class Muon(torch.optim.Optimizer):
    """For matrices only."""

    def __init__(
        self, matrices: Iterable[Tensor], weight_decay: float, bfloat16: bool = False
    ) -> None:
        self._precision = torch.bfloat16 if bfloat16 else torch.float32
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is not None:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                update = _orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM), self._precision)
                matrix.data.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.data.add_(update, alpha=-group["lr"] * _ADAM_RMS * max(matrix.shape) ** 0.5)
