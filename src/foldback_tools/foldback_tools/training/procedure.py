"""Training a whole model, policy and monitor, from a data set."""

import hashlib
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from foldback_core.errors import bad_input
from foldback_core.settings import PolicyKind
from foldback_learn.dataset import Dataset
from foldback_learn.distributed import rank, wait_for_all
from foldback_learn.job import Job
from foldback_monitor.classifier import MonitorInfo
from foldback_monitor.monitor import SHIPPED as SHIPPED_MONITOR
from foldback_monitor.training import train_monitor
from foldback_policy.baselines.diffusion_training import train_diffusion
from foldback_policy.baselines.joint_training import train_joint
from foldback_policy.model_files import (
    KINDS,
    SHIPPED,
    read_policy,
    shipped_folder,
    shipped_garments,
)
from foldback_policy.network.landmarks.model import LandmarkPolicy
from foldback_policy.network.step.model import StepPolicy
from foldback_policy.training.procedure import train_policy
from foldback_policy.training.step.procedure import train_step_policy
from foldback_tools.data.soundness import read_sound
from foldback_tools.training.curves import write_curves
from foldback_tools.training.recipes import PRESETS, Recipe


@dataclass(frozen=True)
class TrainingRun:
    """What to train, and on what."""

    data: tuple[Path, ...]
    """Data sets. The policy is for the garment of the first."""
    recipe: Recipe = PRESETS["default"]
    seed: int = 0
    only: Literal["policy", "monitor"] | None = None
    base: Path | None = None
    """The model to start from: a folder, or the name of a shipped garment."""
    kind: PolicyKind = "masked"
    held_out: float = 0.1
    """The share of each data set's episodes that is only measured."""


def _datasets(run: TrainingRun) -> list[Dataset]:
    datasets = [Dataset(folder) for folder in run.data]
    for dataset in datasets:
        if not dataset.names():
            raise bad_input(f"the data set {dataset.folder} has no episodes")
        if dataset.info.ingest != datasets[0].info.ingest:
            raise bad_input(f"{dataset.folder} and {run.data[0]} differ in their ingest settings")
    if run.kind == "skil" and not datasets[0].info.ingest.close_up:
        raise bad_input(f"SKIL needs images, and {run.data[0]} has none: see `demos --images`")
    return datasets


def _check_episodes(datasets: list[Dataset]) -> None:
    """All are checked first, so that a bad one cannot end the run hours later."""
    for dataset in datasets:
        for name in dataset.names():
            read_sound(dataset, name, any_size=True)


def _bases(run: TrainingRun) -> tuple[Any, Path | None]:
    """The policy to start from, and the folder of the monitor: the shipped one if it has none."""
    if (folder := run.base) is None:
        return None, None
    if run.kind == "joint":
        raise bad_input("the joint backbone's tokens are its own: it cannot start --from another")
    if not (folder / KINDS[run.kind].INFO.FILE).exists() and str(folder) in shipped_garments():
        folder = shipped_folder(str(folder), run.kind)
    monitor = folder if (folder / MonitorInfo.FILE).exists() else SHIPPED_MONITOR
    return read_policy(folder, run.kind), monitor


def _train_masked(job: Job, recipe: Recipe, base: Any) -> dict[str, float]:
    """One that is told the creases, unless the base is a step policy or the episodes need one."""
    if isinstance(base, StepPolicy):
        return train_step_policy(job, recipe.policy, base)
    if isinstance(base, LandmarkPolicy):
        print("A policy of format 3 is not trained on; the shipped one is", file=sys.stderr)
        base = read_policy(SHIPPED)
    if figures := train_policy(job, recipe.stages, base):
        return figures
    print(
        "Not every stage is one Pick and one Place that turn a flap over, so this trains a step "
        "policy, from nothing",
        file=sys.stderr,
    )
    return train_step_policy(job, recipe.policy)


def _train_policy(job: Job, run: TrainingRun, base: Any) -> dict[str, float]:
    if run.kind == "masked":
        return _train_masked(job, run.recipe, base)
    if run.kind == "joint":
        train_joint(job, run.recipe.policy)
    else:
        train_diffusion(job, run.recipe.diffusion, run.kind == "skil", base)
    return {}


def train_model(run: TrainingRun, out: Path) -> dict[str, float | None]:
    """Train into `out`. The same call after a kill goes on from the last checkpoint."""
    started, datasets = time.monotonic(), _datasets(run)
    _check_episodes(datasets)
    policy, monitor = _bases(run)
    # A checkpoint is resumed only by the run that it belongs to.
    contents = [(dataset.info, dataset.names()) for dataset in datasets]
    identity = repr((contents, run.recipe, run.seed, run.base, run.kind, run.held_out))
    checkpoints = out / f"checkpoints-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
    # The checkpoints go last, so a run that has them is unfinished even if its model is written.
    manifest = out / (MonitorInfo if run.only == "monitor" else KINDS[run.kind].INFO).FILE
    if manifest.exists() and not checkpoints.exists():
        raise bad_input(f"{out} already holds a trained model; choose another folder")
    if run.only is None and (out / MonitorInfo.FILE).exists() and not checkpoints.exists():
        raise bad_input(
            f"{out} already holds a monitor; add --only policy, or choose another folder"
        )
    learned, held_out = zip(*(dataset.split(run.held_out) for dataset in datasets), strict=True)
    job = Job(learned, held_out, out, checkpoints, run.seed)
    wait_for_all()

    figures: dict[str, float | None] = {
        "episodes": sum(len(dataset.names()) for dataset in datasets),
        "held_out": sum(len(dataset.names()) for dataset in held_out),
    }
    if run.only != "policy":
        figures |= train_monitor(job, run.recipe.monitor, monitor)
    if run.only != "monitor":
        figures |= _train_policy(job, run, policy)
    wait_for_all()
    if rank() == 0:
        write_curves(job.curves, out)
        shutil.rmtree(checkpoints)
    return figures | {"seconds": time.monotonic() - started}
