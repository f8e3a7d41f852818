"""The network that maps a pair of crops to the odds that the cloth is held."""

from pydantic import Field
from torch import Tensor, nn

from foldback_core.settings import Box
from foldback_learn.manifest import Manifest
from foldback_learn.pointnet import PointNet
from foldback_monitor.crops import CROP


class MonitorInfo(Manifest):
    FILE = "monitor.json"
    VERSION = 2

    version: int = Field(2, ge=1, description="The version of the format")
    sighted: bool = Field(
        False, description="Whether it reads raised points only, with their heights and sight lines"
    )
    crop: Box = CROP
    points: int = Field(64, ge=1, le=4096, description="Points sampled from each crop")
    width: int = Field(96, ge=2, le=2048)
    threshold: float = Field(0.5, gt=0, lt=1, description="Least probability of a verified grasp")
    provenance: dict[str, str | int | float] = Field(description="How it was trained")

    @property
    def channels(self) -> int:
        return 9 if self.sighted else 4


class GraspClassifier(nn.Module):
    """Shared by both arms and all stages."""

    def __init__(self, info: MonitorInfo) -> None:
        super().__init__()
        self.encoder = PointNet(info.channels, info.width)
        self.head = nn.Sequential(
            nn.Linear(2 * info.width, info.width), nn.GELU(), nn.Linear(info.width, 1)
        )

    def forward(self, pairs: Tensor) -> Tensor:
        """(B, 2, P, channels) crops, before closing and after the lift, to (B,) logits."""
        return self.head(self.encoder(pairs.flatten(0, 1)).view(len(pairs), -1))[:, 0].float()
