"""Training the paper's backbone, on the varied demonstrations that ours learns from."""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from foldback_core.types import POSITION, Array
from foldback_learn.job import Job
from foldback_learn.model_files import best_device, save_model
from foldback_policy.baselines.joint import POINTS, JointInfo, JointPolicy
from foldback_policy.network.basics import MASK, STEPS_PER_TOKEN
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.training.step.examples import Batches
from foldback_policy.training.step.objective import LENGTH_WEIGHT
from foldback_policy.training.step.procedure import StepRecipe, fitted
from foldback_policy.training.step.training_set import TrainingSet

_MOVE = np.array([0.25, 0.25, 0.15, 0.12, 0.12, 0])
"""The spread of a garment's pose and size around a demonstration's, in its descriptors' units."""
_CHUNKS_PER_EPISODE, _TOKENIZER_ROUNDS = 64, 4
"""This tokenizer learns from whole episodes, and needs several times the steps of ours."""
_REPLACED, _STATE_NOISE = 0.1, 0.02


def _in_base(batches: Batches, table: Array, rng: np.random.Generator) -> tuple[Array, Array, int]:
    """A varied episode's actions, and a cloud with the step at which it was seen."""
    features, cloud, descriptors, step = batches.varied(rng)
    frame = GarmentFrame.described(rng.normal(descriptors, _MOVE), table)
    return frame.to_actions(features), frame.to_base(cloud[:POINTS].astype(float)), int(step)


def _draw(batches: Batches, table: Array, size: int, rng: np.random.Generator) -> list[Tensor]:
    """Actions, padded with their last step; clouds; the steps of those; and lengths in tokens."""
    episodes, clouds, steps = zip(
        *(_in_base(batches, table, rng) for _ in range(size)), strict=True
    )
    lengths = np.array([len(actions) for actions in episodes])
    padded = [actions.take(range(lengths.max()), axis=0, mode="clip") for actions in episodes]
    parts = *(np.array(p, np.float32) for p in (padded, clouds)), steps, lengths // STEPS_PER_TOKEN
    return [torch.tensor(part, device=best_device()) for part in parts]


def _losses(policy: JointPolicy, batch: list[Tensor]) -> dict[str, Tensor]:
    """The executed prefix stays clean. Of the rest some is replaced, then half or more masked."""
    (actions, clouds, steps, lengths), net = batch, policy.transformer
    tokens, codebook = policy.tokenizer.encode(actions), policy.tokenizer.codebook
    index = torch.arange(tokens.shape[1], device=tokens.device)
    future = (index * STEPS_PER_TOKEN >= steps[:, None]) & (index < lengths[:, None])
    draws = torch.rand(2, *tokens.shape, device=tokens.device)
    other = torch.randint_like(tokens, len(codebook))
    inputs = torch.where(future & (draws[0] < _REPLACED), other, tokens)
    inputs[future & (draws[1] < torch.empty_like(draws[1, :, :1]).uniform_(0.5, 1))] = MASK
    hands = actions[torch.arange(len(actions)), (steps - 1).clamp(min=0)]
    hands[..., POSITION] += _STATE_NOISE * torch.randn_like(hands[..., POSITION])
    encoding = net.perceive(clouds, hands)
    logits = net.logits(net(inputs, lengths, encoding, codebook)[future], codebook)
    length_logits = net.length(encoding[:, 0]).float()
    return {
        "tokens": functional.cross_entropy(logits.float(), tokens[future]),
        "length": LENGTH_WEIGHT * functional.cross_entropy(length_logits, lengths),
    }


def train_joint(job: Job, recipe: StepRecipe) -> None:
    """Train, or go on from the job's checkpoints, and save."""
    training_set = TrainingSet.of(job, recipe.mirror, recipe.transformer.steps)
    info = JointInfo(
        architecture=fitted(recipe.architecture, training_set), **training_set.manifest
    )
    torch.manual_seed(job.seed)
    policy, table = JointPolicy(info).to(best_device()), training_set.examples[0].frame.table
    batches = Batches(training_set.examples, recipe.mirror)
    held = Batches(training_set.held_out, recipe.mirror) if training_set.held_out else None

    def tokenizer_losses(source: Batches, rng: np.random.Generator) -> dict[str, Tensor]:
        size = -(-recipe.tokenizer.batch // _CHUNKS_PER_EPISODE)
        return policy.tokenizer.losses(_draw(source, table, size, rng)[0])

    def losses(source: Batches, rng: np.random.Generator) -> dict[str, Tensor]:
        return _losses(policy, _draw(source, table, recipe.transformer.batch, rng))

    steps = {"steps": _TOKENIZER_ROUNDS * recipe.tokenizer.steps}
    for name, schedule, of in (
        ("tokenizer", recipe.tokenizer.model_copy(update=steps), tokenizer_losses),
        ("transformer", recipe.transformer, losses),
    ):
        module = policy.get_submodule(name)
        job.fit(name, module, schedule, partial(of, batches), partial(of, held) if held else None)
        module.requires_grad_(False)
    save_model(job.out, info, policy.half())
