"""A job's episodes as examples, and what a policy's manifest says of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.key_actions import order_of
from foldback_learn.array_store import ArrayStore
from foldback_learn.dataset import Dataset
from foldback_learn.distributed import rank
from foldback_learn.job import Job
from foldback_policy.network.familiarity import FamiliarShapes
from foldback_policy.training.step.examples import MOST_DELAY, Example


def _read(datasets: Sequence[Dataset], store: ArrayStore) -> list[Example]:
    examples = []
    names = [(dataset, name) for dataset in datasets for name in dataset.names()]
    for dataset, name in tqdm(names, "reading", disable=not names or rank() > 0):
        episode, which = dataset.episode(name), f"the episode {name} of {dataset.folder}"
        try:
            examples.append(Example.of(episode, store))
        except FoldBackError as error:
            raise bad_input(f"in {which}, {error}") from None
        if not examples[-1].approaches:
            raise bad_input(f"{which} has no pick and place")
    return examples


@dataclass(frozen=True)
class TrainingSet:
    examples: list[Example]
    held_out: list[Example]
    manifest: dict[str, Any]
    """The values of a `TrainedInfo`."""

    @classmethod
    def of(cls, job: Job, mirror: bool, steps: int) -> "TrainingSet":
        """The policy learns from all data sets, and accepts only the garment of the first."""
        store, info = ArrayStore(), job.datasets[0].info
        examples, held_out = _read(job.datasets, store), _read(job.held_out, store)
        garments = [d.info.garment for d in (*job.datasets, *job.held_out) for _ in d.names()]
        own = [e for e, g in zip(examples + held_out, garments, strict=True) if g == info.garment]
        orders = {order_of(example.key_actions) for example in own}
        if mirror:
            orders |= {
                tuple((kind, tuple(sorted(1 - arm for arm in arms))) for kind, arms in order)
                for order in orders
            }
        manifest = {
            "garment": info.garment,
            "ingest": info.ingest,
            "orders": sorted(orders),
            "familiar": FamiliarShapes.from_training([example.shape for example in own], mirror),
            "sees_held_cloth": any(example.shows_held_cloth for example in examples),
            "provenance": {
                "source": info.source,
                "episodes": len(examples),
                "held_out": len(held_out),
                "steps": steps,
                "seed": job.seed,
            },
        }
        return cls(examples, held_out, manifest)

    @property
    def most_steps(self) -> int:
        """Of any example, however it is retimed."""
        examples = self.examples + self.held_out
        return max(len(e.features) + MOST_DELAY * len(e.approaches) for e in examples)
