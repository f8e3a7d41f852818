"""Fitting the shipped monitor to one cell's fingers and camera, and keeping it with that cell."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from torch import Tensor
from torch.nn import functional

from foldback_core.formats.files import write_atomically
from foldback_learn.model_files import save_model
from foldback_learn.training import Schedule, fit
from foldback_monitor.lifts import Lift, Lifts, write_lifts
from foldback_monitor.monitor import SHIPPED, read_monitor
from foldback_ros.bringup.graph import REPLACES, fitted_monitor, monitor_digest

_SCHEDULE = Schedule(steps=150, batch=32, learning_rate=3e-4)
"""Short and gentle, so that it keeps what it knows of other cloth and of carries."""


def fit_monitor(
    lifts: Sequence[Lift], out: Path, base: Path = SHIPPED, source: str = "commissioning"
) -> None:
    """Write the fitted monitor into the empty folder `out`, with the lifts that it learned from."""
    write_lifts(file := out / "lifts.safetensors", lifts)
    (info, classifier), examples = read_monitor(base), Lifts([file])

    def losses(rng: np.random.Generator) -> dict[str, Tensor]:
        inputs, held = examples.draw(_SCHEDULE.batch, info, rng)
        logits = classifier(inputs)
        return {
            "grasp": functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(held))
        }

    fit(classifier.requires_grad_(), losses, _SCHEDULE, checkpoint := out / "monitor.checkpoint", 0)
    checkpoint.unlink()
    provenance = {"source": source, "grasps": len(lifts), "from": info.provenance.get("source", "")}
    save_model(
        out, info.model_copy(update={"threshold": 0.5, "provenance": provenance}), classifier
    )


def keep_monitor(fitted: Path, cell_file: Path, model: Path | None) -> None:
    """From now on this cell uses the monitor in `fitted`, in place of `model`'s or the shipped one.

    It does not count until its last file is written.
    """
    folder = fitted_monitor(cell_file)
    (folder / REPLACES).unlink(missing_ok=True)
    for file in fitted.iterdir():
        write_atomically(folder / file.name, file.read_bytes())
    write_atomically(folder / REPLACES, monitor_digest(model).encode())
