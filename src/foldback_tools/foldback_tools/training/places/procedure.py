"""Training the place network in rounds. Every step goes on where it was stopped.

The first round learns from the states that the teacher meets. Each later one adds those that the
round before it meets itself, and goes on from its weights.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from tqdm import tqdm

from foldback_garments.places.network import PlaceNet
from foldback_garments.places.reading import PlacesInfo
from foldback_learn.model_files import load_weights, save_model
from foldback_learn.training import Schedule, fit
from foldback_tools.training.places.episodes import (
    Episode,
    play_episode,
    read_episode,
    write_episode,
)
from foldback_tools.training.places.objective import Objective
from foldback_tools.trials.workers import run_all

FIRST_SEED = 3_510_000
_HELD_OUT_EVERY = 25
"""One episode in so many is only measured on."""


def train_network(
    episodes: Sequence[Episode],
    held_out: Sequence[Episode],
    schedule: Schedule,
    out: Path,
    start: Path | None = None,
) -> None:
    """From the model in `start`, if there is one. The checkpoint is kept in `out`."""
    torch.manual_seed(0)
    network = PlaceNet()
    if start:
        load_weights(start, PlacesInfo.read(start), network)
    network.requires_grad_().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    losses = Objective(network, episodes, schedule.batch)
    check = Objective(network, held_out, schedule.batch) if held_out else None
    fit(network, losses, schedule, out / "places.checkpoint", 0, check)
    examples = sum(len(each.examples) for each in episodes)
    counts = {
        "episodes": len(episodes),
        "examples": examples,
        "steps": schedule.steps,
        "batch": schedule.batch,
    }
    save_model(out, PlacesInfo(provenance=dict(counts)), network)


def _record(folder: Path, model: Path | None, photos: Path | None, seed: int) -> None:
    write_episode(folder / f"{seed}.npz", play_episode(seed, model, photos))


def train_in_rounds(
    work: Path,
    rounds: int,
    episodes: int,
    schedule: Schedule,
    photos: Path | None,
    workers: int | None,
) -> Path:
    """With so many episodes and that schedule in each. Returns the last model's folder."""
    model, folder = None, work / "episodes"
    for index in range(rounds):
        out = work / f"round_{index}"
        if not (out / PlacesInfo.FILE).exists():
            seeds = range(FIRST_SEED, FIRST_SEED + (index + 1) * episodes)
            missing = [seed for seed in seeds if not (folder / f"{seed}.npz").exists()]
            written = run_all(partial(_record, folder, model, photos), missing, workers)
            for _ in tqdm(written, "episodes", len(missing), mininterval=10):
                pass
            parts: tuple[list[Episode], list[Episode]] = [], []
            for seed in seeds:
                parts[seed % _HELD_OUT_EVERY == 1].append(read_episode(folder / f"{seed}.npz"))
            train_network(*parts, schedule, out, model)
        model = out
    return work / f"round_{rounds - 1}"
