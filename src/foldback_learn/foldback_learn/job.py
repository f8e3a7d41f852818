"""One run of training: its episodes, its folders, and the curves that it leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from torch import nn

from foldback_core.types import Array
from foldback_learn.dataset import Dataset
from foldback_learn.training import Losses, Schedule, fit


@dataclass(frozen=True)
class Job:
    datasets: Sequence[Dataset]
    held_out: Sequence[Dataset]
    """Measured, and never learned from. They may be empty."""
    out: Path
    checkpoints: Path
    seed: int
    curves: dict[str, Array] = field(default_factory=dict)

    def fit(
        self, name: str, module: nn.Module, schedule: Schedule, losses: Losses, held: Losses | None
    ) -> None:
        checkpoint = self.checkpoints / f"{name}.safetensors"
        self.curves[name] = fit(module, losses, schedule, checkpoint, self.seed, held)
