"""A PointNet encoder."""

import torch
from torch import Tensor, nn


class PointNet(nn.Module):
    """Maps (B, P, inputs) points to (B, width) features, whatever their order."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.per_point = nn.Sequential(
            nn.Linear(inputs, width // 2), nn.ReLU(), nn.Linear(width // 2, width)
        )
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.GELU())

    def forward(self, points: Tensor) -> Tensor:
        return self.head(torch.max(self.per_point(points), dim=1).values)
