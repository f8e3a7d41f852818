"""Training a whole model, policy and monitor, from a data set."""

import hashlib
import shutil
import time
from pathlib import Path

from foldback_core.errors import bad_input
from foldback_core.settings import Settings
from foldback_learn.dataset import Dataset
from foldback_learn.training import Schedule
from foldback_monitor.training import SCHEDULE, train_monitor
from foldback_policy.model import PolicyInfo
from foldback_policy.training import PolicyRecipe, train_policy
from foldback_policy.transformer import Architecture


class Recipe(Settings):
    policy: PolicyRecipe = PolicyRecipe()
    monitor: Schedule = SCHEDULE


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


def train_model(data: Path, out: Path, recipe: Recipe, seed: int = 0) -> dict[str, float]:
    """Train into `out`. The same call after a kill goes on from the last checkpoint."""
    started, dataset = time.monotonic(), Dataset(data)
    if not dataset.names():
        raise bad_input(f"the data set {data} has no episodes")
    if (out / PolicyInfo.FILE).exists():
        raise bad_input(f"{out} already holds a trained model; choose another folder")
    # A checkpoint is resumed only by the run that it belongs to.
    run = repr((dataset.info, dataset.names(), recipe, seed))
    checkpoints = out / f"checkpoints-{hashlib.sha256(run.encode()).hexdigest()[:12]}"
    train_monitor(dataset, recipe.monitor, out, checkpoints, seed)
    figures = train_policy(dataset, recipe.policy, out, checkpoints, seed)
    shutil.rmtree(checkpoints)
    return {"episodes": len(dataset.names()), **figures, "seconds": time.monotonic() - started}
