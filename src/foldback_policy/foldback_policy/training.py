"""Training a policy: the tokenizer first, then the transformer on its frozen tokens."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from foldback_core.errors import bad_input
from foldback_core.key_actions import order_of
from foldback_core.settings import Settings
from foldback_core.types import POSITION
from foldback_learn.dataset import Dataset
from foldback_learn.model_files import best_device, save_model
from foldback_learn.training import Schedule, fit
from foldback_policy.examples import MOST_DELAY, Batches, Example
from foldback_policy.familiarity import Familiar
from foldback_policy.frame import NEAR_TABLE
from foldback_policy.model import Policy, PolicyInfo
from foldback_policy.objective import similar_tokens, transformer_losses
from foldback_policy.tokenizer import STEPS_PER_TOKEN, to_chunks
from foldback_policy.transformer import Architecture

_TOKENIZER_EPISODES = 4000


class PolicyRecipe(Settings):
    architecture: Architecture = Architecture()
    tokenizer: Schedule = Schedule(steps=3000, batch=512, weight_decay=0)
    transformer: Schedule = Schedule(steps=9000, batch=40)
    mirror: bool = True


def _read(dataset: Dataset) -> list[Example]:
    names = dataset.names()
    examples = [Example.of(episode) for episode in tqdm(dataset, "reading", len(names))]
    if idle := [name for name, e in zip(names, examples, strict=True) if not e.approaches]:
        raise bad_input(
            f"{len(idle)} episodes of {dataset.folder}, such as {idle[0]}, have no pick and place"
        )
    return examples


def _info(
    dataset: Dataset, own: list[Example], others: list[Example], recipe: PolicyRecipe, seed: int
) -> PolicyInfo:
    """The policy accepts only the garments, and the orders of key actions, of its `own`."""
    longest = max(len(e.features) + MOST_DELAY * len(e.approaches) for e in own + others)
    max_tokens = max(-(-longest // STEPS_PER_TOKEN), recipe.architecture.max_tokens)
    orders = {order_of(example.key_actions) for example in own}
    if recipe.mirror:
        orders |= {
            tuple((kind, tuple(sorted(1 - arm for arm in arms))) for kind, arms in order)
            for order in orders
        }
    return PolicyInfo.model_validate(
        {
            "garment": dataset.info.garment,
            "ingest": dataset.info.ingest,
            "architecture": recipe.architecture.model_copy(update={"max_tokens": max_tokens}),
            "orders": sorted(orders),
            "familiar": Familiar.from_training([e.looks for e in own], recipe.mirror),
            "provenance": {
                "source": dataset.info.source,
                "episodes": len(own + others),
                "steps": recipe.transformer.steps,
                "seed": seed,
            },
        }
    )


def _chunks(batches: Batches, seed: int) -> Tensor:
    features = batches.features(_TOKENIZER_EPISODES, np.random.default_rng(seed))
    chunks = to_chunks(torch.from_numpy(features)).flatten(0, 1)
    # Repeating the chunks that reach the table gives picks and places most of the codes.
    low = chunks[..., 2].amin(1) < NEAR_TABLE
    return torch.cat([chunks, *[chunks[low]] * 3]).to(best_device())


def _start_from(base: Policy, policy: Policy) -> None:
    if base.info.architecture != policy.info.architecture:
        raise bad_input(
            f"the model to start from has {base.info.architecture}, "
            f"but this data and preset need {policy.info.architecture}"
        )
    policy.transformer.load_state_dict(base.transformer.state_dict())
    policy.info.provenance["from"] = base.info.garment


def train_policy(
    datasets: Sequence[Dataset],
    recipe: PolicyRecipe,
    out: Path,
    checkpoints: Path,
    seed: int,
    base: Policy | None = None,
) -> dict[str, float]:
    """Train, or go on from `checkpoints`, and save in `out`. Returns figures of the result.

    The policy is for the first data set's garment, and learns from all. Its transformer starts
    from that of `base`, which may be for another garment: it reads tokens by what they decode to,
    so it suits a new tokenizer.
    """
    own: list[Example] = []
    others: list[Example] = []
    for dataset in datasets:
        (own if dataset.info.garment == datasets[0].info.garment else others).extend(_read(dataset))
    torch.manual_seed(seed)
    policy = Policy(_info(datasets[0], own, others, recipe, seed)).to(best_device())
    if base is not None:
        _start_from(base, policy)

    batches = Batches(own + others, recipe.mirror)
    chunks = _chunks(batches, seed)
    fit(
        policy.tokenizer,
        lambda rng: policy.tokenizer.losses(
            chunks[rng.integers(len(chunks), size=recipe.tokenizer.batch)]
        ),
        recipe.tokenizer,
        checkpoints / "tokenizer.safetensors",
        seed,
    )
    vocabulary = policy.transformer.vocabulary = policy.tokenizer.requires_grad_(False).vocabulary()
    sample = chunks[:20000]
    misses = (vocabulary[policy.tokenizer.encode(sample)] - sample)[..., POSITION].norm(dim=-1)

    similar = similar_tokens(vocabulary)
    fit(
        policy.transformer,
        lambda rng: transformer_losses(
            policy, batches.draw(recipe.transformer.batch, rng), similar
        ),
        recipe.transformer,
        checkpoints / "transformer.safetensors",
        seed,
    )
    save_model(out, policy.info, policy)
    return {"tokenizer_error_mm": 1000 * float(misses.median())}
