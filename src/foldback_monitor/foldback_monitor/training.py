"""Training the monitor, and choosing its threshold on held-out grasps."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from foldback_core.errors import bad_input
from foldback_core.settings import Box
from foldback_core.types import Array
from foldback_learn.job import Job
from foldback_learn.model_files import save_model
from foldback_learn.training import Schedule, fit
from foldback_monitor.classifier import GraspClassifier, MonitorInfo
from foldback_monitor.lifts import Lifts
from foldback_monitor.monitor import read_monitor
from foldback_monitor.pairs import Pairs

SCHEDULE = Schedule(steps=3000, batch=64)
_WIDE_CROP = Box(low=(-0.11, -0.11, -0.03), high=(0.11, 0.11, 0.12))
"""Real paddles hide the cloth that is nearest, as the hand does from overhead."""
_VALIDATION_PAIRS = 2000
_THRESHOLDS = np.array(sorted(np.arange(3, 18) / 20, key=lambda threshold: abs(threshold - 0.5)))


def choose_threshold(probabilities: Array, held: Array) -> float:
    """Of those from 0.15 to 0.85 that make the fewest mistakes, the nearest to the paper's 0.5."""
    mistakes = ((probabilities >= _THRESHOLDS[:, None]) != held).sum(axis=1)
    return float(_THRESHOLDS[mistakes.argmin()])


def _validate(
    classifier: GraspClassifier, info: MonitorInfo, pairs: Pairs | Lifts
) -> dict[str, float]:
    inputs, held = pairs.draw(_VALIDATION_PAIRS, info, np.random.default_rng(0))
    probabilities = classifier(inputs).detach().sigmoid().cpu().numpy()
    threshold = choose_threshold(probabilities, held)
    return {
        "threshold": threshold,
        "caught": float((probabilities[~held] < threshold).mean()),
        "false_alarms": float((probabilities[held] < threshold).mean()),
    }


def _losses(
    classifier: GraspClassifier,
    info: MonitorInfo,
    batch: int,
    source: Pairs | Lifts,
    rng: np.random.Generator,
) -> dict[str, Tensor]:
    inputs, held = source.draw(batch, info, rng)
    logits = classifier(inputs)
    return {"grasp": functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(held))}


def train_on_lifts(folder: Path, schedule: Schedule, out: Path) -> dict[str, float]:
    """Train a new monitor on a folder of files of lifts, and save it. One in ten is held out."""
    files = sorted(folder.glob("*.safetensors"))
    held_out = files[::10]
    lifts = Lifts(file for file in files if file not in held_out)
    provenance: dict[str, str | int | float] = {"source": "simulated lifts", "grasps": len(lifts)}
    info = MonitorInfo(crop=_WIDE_CROP, sighted=True, points=128, width=128, provenance=provenance)
    torch.manual_seed(0)
    classifier = GraspClassifier(info)
    losses = partial(_losses, classifier, info, schedule.batch, lifts)
    fit(classifier, losses, schedule, out / "monitor.checkpoint", seed=0)
    figures = _validate(classifier, info, Lifts(held_out))
    save_model(out, info.model_copy(update={"threshold": figures["threshold"]}), classifier)
    return figures


def train_monitor(
    job: Job, schedule: Schedule, base: Path | None = None
) -> dict[str, float | None]:
    """Train, from the monitor in `base` if given, and save. Returns the held-out figures."""
    pairs, held_out = Pairs(job.datasets), Pairs(job.held_out)
    if not pairs:
        folder = job.datasets[0].folder
        raise bad_input(f"no pick in {folder} has a cloud at both ends of its window")
    torch.manual_seed(job.seed)
    fresh = MonitorInfo(provenance={})
    info, classifier = read_monitor(base) if base else (fresh, GraspClassifier(fresh))

    losses = partial(_losses, classifier, info, schedule.batch)
    held_losses = partial(losses, held_out) if held_out else None
    job.fit("monitor", classifier.requires_grad_(), schedule, partial(losses, pairs), held_losses)
    figures = _validate(classifier, info, held_out) if held_out else {"threshold": info.threshold}
    sources = ", ".join(f"{d.info.source} {d.info.garment}" for d in job.datasets)
    provenance = {"source": sources, "grasps": len(pairs), "seed": job.seed}
    if base:
        provenance["from"] = info.provenance.get("source", "")
    update = {"threshold": figures["threshold"], "provenance": provenance}
    save_model(job.out, info.model_copy(update=update), classifier)
    return {
        f"monitor_{name}": figures.get(name) for name in ("threshold", "caught", "false_alarms")
    }
