"""Training a whole model, policy and monitor, from a data set."""

import hashlib
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from foldback_core.errors import bad_input
from foldback_core.settings import Settings
from foldback_learn.dataset import Dataset
from foldback_learn.training import Schedule
from foldback_monitor.classifier import MonitorInfo
from foldback_monitor.training import SCHEDULE, train_monitor
from foldback_policy.model import PolicyInfo
from foldback_policy.model_files import read_policy
from foldback_policy.training import PolicyRecipe, train_policy
from foldback_policy.transformer import Architecture


class Recipe(Settings):
    policy: PolicyRecipe = PolicyRecipe()
    monitor: Schedule = SCHEDULE

    def with_transformer(self, steps: int | None, learning_rate: float | None) -> "Recipe":
        """This recipe, with those of the transformer's settings that are given."""
        values = self.policy.transformer.model_dump()
        given = {"steps": steps, "learning_rate": learning_rate}
        values |= {name: value for name, value in given.items() if value is not None}
        schedule = Schedule.parse(values, "bad flag")
        return self.model_copy(
            update={"policy": self.policy.model_copy(update={"transformer": schedule})}
        )


PRESETS = {
    "default": Recipe(),
    "tiny": Recipe(
        policy=PolicyRecipe(
            architecture=Architecture(codes=128, width=32, layers=1, heads=2),
            tokenizer=Schedule(steps=200, batch=256),
            transformer=Schedule(steps=100, batch=16),
        ),
        monitor=Schedule(steps=100, batch=16),
    ),
}


@dataclass(frozen=True)
class Run:
    """What to train, and on what."""

    data: tuple[Path, ...]
    """Data sets. The policy is for the garment of the first."""
    recipe: Recipe = PRESETS["default"]
    seed: int = 0
    only: Literal["policy", "monitor"] | None = None
    base: Path | None = None
    """A model whose transformer is the start."""


def train_model(run: Run, out: Path) -> dict[str, float]:
    """Train into `out`. The same call after a kill goes on from the last checkpoint."""
    started, datasets = time.monotonic(), [Dataset(folder) for folder in run.data]
    for dataset in datasets:
        if not dataset.names():
            raise bad_input(f"the data set {dataset.folder} has no episodes")
        if dataset.info.ingest != datasets[0].info.ingest:
            raise bad_input(f"{dataset.folder} and {run.data[0]} differ in their ingest settings")
    if (out / (MonitorInfo if run.only == "monitor" else PolicyInfo).FILE).exists():
        raise bad_input(f"{out} already holds a trained model; choose another folder")
    base = read_policy(run.base) if run.base else None
    # A checkpoint is resumed only by the run that it belongs to.
    identity = repr(([(d.info, d.names()) for d in datasets], run.recipe, run.seed, run.base))
    checkpoints = out / f"checkpoints-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
    figures = {}
    if run.only != "policy":
        train_monitor(datasets, run.recipe.monitor, out, checkpoints, run.seed)
    if run.only != "monitor":
        figures = train_policy(datasets, run.recipe.policy, out, checkpoints, run.seed, base)
    shutil.rmtree(checkpoints)
    episodes = sum(len(dataset.names()) for dataset in datasets)
    return {"episodes": episodes, **figures, "seconds": time.monotonic() - started}
