"""Training a policy: the tokenizer first, then the transformer on its frozen tokens."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from foldback_core.settings import Settings
from foldback_core.types import POSITION
from foldback_learn.job import Job
from foldback_learn.model_files import best_device, save_model
from foldback_learn.training import Schedule
from foldback_policy.inference.drafts import tokens_touched
from foldback_policy.network.basics import STEPS_PER_TOKEN
from foldback_policy.network.frame import NEAR_TABLE
from foldback_policy.network.step.model import StepPolicy, StepPolicyInfo
from foldback_policy.network.step.tokenizer import Tokenizer, from_chunks, to_chunks
from foldback_policy.network.step.transformer import StepArchitecture
from foldback_policy.training.step.examples import Batches, Example
from foldback_policy.training.step.objective import similar_tokens, transformer_losses
from foldback_policy.training.step.training_set import TrainingSet

_CHUNKS_PER_STEP = 35
"""How many chunks are drawn for the tokenizer, for each of its steps."""
_MEASURED_EPISODES = 100


class StepRecipe(Settings):
    architecture: StepArchitecture = StepArchitecture()
    tokenizer: Schedule = Schedule(steps=3000, batch=512, weight_decay=0)
    transformer: Schedule = Schedule(steps=9000, batch=40)
    mirror: bool = True


def fitted(architecture: StepArchitecture, training_set: TrainingSet) -> StepArchitecture:
    """With room for the longest episode."""
    max_tokens = max(tokens_touched(training_set.most_steps), architecture.max_tokens)
    return StepArchitecture.parse(
        architecture.model_dump() | {"max_tokens": max_tokens}, "episodes"
    )


def _chunks(batches: Batches, count: int, seed: int) -> Tensor:
    features = batches.features(count * STEPS_PER_TOKEN, np.random.default_rng(seed))
    chunks = to_chunks(torch.from_numpy(features)).flatten(0, 1)
    # Repeating the chunks that reach the table gives picks and places most of the codes.
    low = chunks[..., 2].amin(1) < NEAR_TABLE
    return torch.cat([chunks, *[chunks[low]] * 3]).to(best_device())


def _tokenizer_error(tokenizer: Tokenizer, examples: list[Example]) -> float:
    """The median distance between a fingertip and where its token puts it, in metres."""
    vocabulary, misses = tokenizer.vocabulary(), []
    for example in examples[:_MEASURED_EPISODES]:
        features = example.features[: len(example.features) // STEPS_PER_TOKEN * STEPS_PER_TOKEN]
        tokens = tokenizer.encode(to_chunks(torch.tensor(features, device=best_device())))
        decoded = from_chunks(vocabulary[tokens]).cpu().numpy()
        true, found = (example.frame.to_base(each[..., POSITION]) for each in (features, decoded))
        misses.append(np.linalg.norm(found - true, axis=2))
    return float(np.median(np.concatenate(misses)))


def train_step_policy(
    job: Job, recipe: StepRecipe, base: StepPolicy | None = None
) -> dict[str, float]:
    """Train, or go on from the job's checkpoints, and save. Returns figures of the result.

    The transformer starts from that of `base`, which may be for another garment: it reads tokens
    by what they decode to, so it suits a new tokenizer.
    """
    training_set = TrainingSet.of(job, recipe.mirror, recipe.transformer.steps)
    architecture = fitted(base.info.architecture if base else recipe.architecture, training_set)
    torch.manual_seed(job.seed)
    policy = StepPolicy(StepPolicyInfo(architecture=architecture, **training_set.manifest)).to(
        best_device()
    )
    if base:
        policy.transformer.start_from(base.transformer)
        policy.info.provenance["from"] = f"{base.info.provenance.get('source')} {base.info.garment}"
    batches = Batches(training_set.examples, recipe.mirror)
    held = Batches(training_set.held_out, recipe.mirror) if training_set.held_out else None

    def tokenizer_losses(chunks: Tensor, rng: np.random.Generator) -> dict[str, Tensor]:
        return policy.tokenizer.losses(
            chunks[rng.integers(len(chunks), size=recipe.tokenizer.batch)]
        )

    count = _CHUNKS_PER_STEP * recipe.tokenizer.steps
    job.fit(
        "tokenizer",
        policy.tokenizer,
        recipe.tokenizer,
        partial(tokenizer_losses, _chunks(batches, count, job.seed)),
        partial(tokenizer_losses, _chunks(held, count // 20, job.seed)) if held else None,
    )
    vocabulary = policy.transformer.vocabulary = policy.tokenizer.requires_grad_(False).vocabulary()
    similar = similar_tokens(vocabulary)

    def losses(source: Batches, rng: np.random.Generator) -> dict[str, Tensor]:
        return transformer_losses(policy, source.draw(recipe.transformer.batch, rng), similar)

    job.fit(
        "transformer",
        policy.transformer,
        recipe.transformer,
        partial(losses, batches),
        partial(losses, held) if held else None,
    )
    save_model(job.out, policy.info, policy)
    error = _tokenizer_error(policy.tokenizer, training_set.held_out or training_set.examples)
    return {"tokenizer_error_mm": 1000 * error}
