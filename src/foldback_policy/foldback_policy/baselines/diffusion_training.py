"""Training DP3 or SKIL, on the demonstrations that ours learns from."""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from foldback_core.settings import Settings
from foldback_learn.array_store import ArrayStore
from foldback_learn.distributed import rank
from foldback_learn.job import Job
from foldback_learn.manifest import read_arrays, write_arrays
from foldback_learn.model_files import best_device, save_model
from foldback_learn.training import Schedule
from foldback_policy.baselines.chunk_batches import EncodedEpisode, draw_batch
from foldback_policy.baselines.diffusion import (
    Diffusion,
    DiffusionShape,
    Dp3,
    Dp3Info,
    Skil,
    SkilInfo,
)
from foldback_policy.baselines.keypoints import VISION_MODEL
from foldback_policy.training.step.training_set import TrainingSet

_PATIENCE = 1.5
"""A fold may take this many times the steps of the longest demonstration."""


class DiffusionRecipe(Settings):
    architecture: DiffusionShape = DiffusionShape()
    schedule: Schedule = Schedule(steps=20000, batch=64, learning_rate=1.5e-3, weight_decay=0.01)
    vision_model: str = VISION_MODEL
    mirror: bool = True


def _untrained(
    job: Job, skil: bool, recipe: DiffusionRecipe, training_set: TrainingSet
) -> Diffusion:
    values = training_set.manifest | {
        "architecture": recipe.architecture,
        "most_steps": round(_PATIENCE * training_set.most_steps),
    }
    torch.manual_seed(job.seed)
    if not skil:
        ingest = job.datasets[0].info.ingest.model_copy(update={"close_up": 0})
        return Dp3(Dp3Info(**values | {"ingest": ingest})).to(best_device())
    policy = Skil(SkilInfo(vision_model=recipe.vision_model, **values)).to(best_device())
    policy.keypoints.choose(next(iter(job.datasets[0])).observations[0], job.seed % 2**32)
    return policy


def _encode_episodes(
    policy: Diffusion, job: Job, training_set: TrainingSet
) -> list[EncodedEpisode]:
    """What the policy sees in every episode. A vision model is slow, so it is checkpointed."""
    datasets, examples = (
        (*job.datasets, *job.held_out),
        training_set.examples + training_set.held_out,
    )
    names = [(dataset, name) for dataset in datasets for name in dataset.names()]
    store, seen = ArrayStore(), []
    for index, (dataset, name) in enumerate(tqdm(names, "looking", disable=rank() > 0)):
        example, path = examples[index], job.checkpoints / "seen" / f"{index}.safetensors"
        if not path.exists():
            views = dataset.episode(name).observations
            points = [policy.see(views[step], example.frame) for step in example.steps]
            write_arrays(path, {"points": np.array(points, np.float32)})
        seen.append(
            EncodedEpisode(example, list(map(store.put, read_arrays(path, "checkpoint")["points"])))
        )
    return seen


def train_diffusion(
    job: Job, recipe: DiffusionRecipe, skil: bool, base: Diffusion | None = None
) -> None:
    """Train, or go on from the job's checkpoints, and save. It starts from any `base`."""
    if base:
        recipe = recipe.model_copy(update={"architecture": base.info.architecture})
    training_set = TrainingSet.of(job, recipe.mirror, recipe.schedule.steps)
    policy = _untrained(job, skil, recipe, training_set)
    if base:
        policy.load_state_dict(base.state_dict())
        policy.info.provenance["from"] = base.info.garment
    seen = _encode_episodes(policy, job, training_set)
    learned, held = seen[: len(training_set.examples)], seen[len(training_set.examples) :]

    def losses(episodes: list[EncodedEpisode], rng: np.random.Generator) -> dict[str, Tensor]:
        batch = draw_batch(episodes, recipe.schedule.batch, recipe.mirror, rng)
        # As for ours, the error is absolute: squares would neglect the last millimetres.
        return {"actions": policy.errors(*batch).abs().mean()}

    name = "skil" if skil else "dp3"
    held_losses = partial(losses, held) if held else None
    job.fit(name, policy, recipe.schedule, partial(losses, learned), held_losses)
    save_model(job.out, policy.info, policy.half())
