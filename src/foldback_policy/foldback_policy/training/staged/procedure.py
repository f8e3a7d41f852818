"""Training a stage policy: its path codes first, and then the transformer."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from scipy.cluster.vq import kmeans2
from torch import Tensor
from tqdm import tqdm

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.types import GRIPPER, Actions, Array, Observation
from foldback_garments.categories import CATEGORIES
from foldback_garments.recognition import recognise
from foldback_learn.array_store import ArrayStore
from foldback_learn.dataset import Dataset
from foldback_learn.distributed import rank
from foldback_learn.job import Job
from foldback_learn.model_files import best_device, save_model
from foldback_learn.training import Schedule
from foldback_policy.manifests import Order
from foldback_policy.network.admission import SizeRange
from foldback_policy.network.familiarity import FamiliarShapes, ShapeDescriptor
from foldback_policy.network.frame import GarmentFrame, garment_xy
from foldback_policy.network.staged import template
from foldback_policy.network.staged.landmark_frame import LandmarkFrame
from foldback_policy.network.staged.model import StagePolicy, StagePolicyInfo
from foldback_policy.network.staged.transformer import (
    StageArchitecture,
    StageTransformer,
    path_chunks,
)
from foldback_policy.training.staged.examples import Example, Retimed, draw_batch
from foldback_policy.training.staged.objective import stage_losses

_CLUSTERED_EXAMPLES, _MEASURED_EXAMPLES = 600, 200
_USUAL_RESTS = np.array([[0.50, 0.42], [0.50, -0.42]])
"""For demonstrations in which no arm is ever idle."""


def fits_stage_policy(episodes: Sequence[Actions], architecture: StageArchitecture) -> bool:
    """Whether each stage of every episode is one Pick and one Place, and they are not too many."""
    staged = map(template.plain_stages, episodes)
    return all(stages and len(stages) <= architecture.max_stages for stages in staged)


class _Reader:
    """Reads episodes, and notes the garments in them."""

    def __init__(self) -> None:
        self._store = ArrayStore()
        self.sizes: dict[str, list[Array]] = defaultdict(list)
        self.shapes: dict[str, list[ShapeDescriptor]] = defaultdict(list)

    def read(self, datasets: Sequence[Dataset]) -> list[Retimed]:
        names, episodes = [(data, name) for data in datasets for name in data.names()], []
        for dataset, name in tqdm(names, "reading", disable=not names or rank() > 0):
            episode = dataset.episode(name)
            try:
                frame = self._frame(episode.observations[0], dataset.info.garment)
            except FoldBackError as error:
                raise bad_input(f"in the episode {name} of {dataset.folder}, {error}") from None
            stages = template.plain_stages(episode.actions) or []
            episodes.append(Retimed.of(episode, stages, frame, self._store))
        return episodes

    def _frame(self, view: Observation, garment: str) -> LandmarkFrame:
        garment_xy(view)
        if garment not in CATEGORIES:
            box = GarmentFrame.around(view)
            self.shapes[garment].append(ShapeDescriptor.of(view, box))
            return LandmarkFrame.of_box(box)
        found = recognise(view, garment)
        self.sizes[garment].append(found.outline.size)
        return LandmarkFrame.recognised(found, view.table)


def _rests(episodes: list[Retimed], mirror: bool) -> Array:
    hands = np.concatenate([episode.stages[:, template.CLOSES] for episode in episodes])
    idle = [hands[hands[:, arm, GRIPPER] < 0.5, arm, :2] for arm in range(2)]
    if mirror:
        idle = [np.vstack([idle[arm], idle[1 - arm] * [1, -1]]) for arm in range(2)]
    return np.array([np.median(i, 0) if len(i) else _USUAL_RESTS[a] for a, i in enumerate(idle)])


def _fit_path_codes(net: StageTransformer, examples: list[Example], seed: int) -> None:
    """By k-means. Too few distinct paths leave some codes where they began."""
    rng = np.random.default_rng(seed)
    chosen = rng.permutation(len(examples))[:_CLUSTERED_EXAMPLES]
    paths = torch.tensor(np.concatenate([examples[index].paths for index in chosen]))
    chunks = path_chunks(paths / net.path_units.cpu()).flatten(0, -2).numpy()
    first = chunks[rng.integers(len(chunks), size=len(net.path_codes))]
    with warnings.catch_warnings(action="ignore"):
        net.path_codes.copy_(torch.tensor(kmeans2(chunks, first, iter=20, minit="matrix")[0]))


def _path_error(net: StageTransformer, examples: list[Example]) -> float:
    """The median distance between a fingertip and where its path's code puts it, in metres."""
    measured = np.concatenate([example.paths for example in examples[:_MEASURED_EXAMPLES]])
    paths = torch.tensor(measured, device=net.rests.device)
    errors = net.path_codes[net.encode_paths(paths)] - path_chunks(paths / net.path_units)
    errors = errors.unflatten(-1, (-1, template.PATH_FEATURES)) * net.path_units
    return float(errors[..., :3].norm(dim=-1).median())


def _order(example: Example) -> Order:
    hands = [tuple(np.flatnonzero(stage).tolist()) for stage in example.working]
    return tuple(key for arms in hands for key in (("pick", arms), ("place", arms)))


def train_stage_policy(
    job: Job,
    architecture: StageArchitecture,
    schedule: Schedule,
    mirror: bool,
    base: StagePolicy | None = None,
) -> dict[str, float]:
    """Train for every garment of the job's data sets, and save. Returns figures of the result."""
    reader, first = _Reader(), job.datasets[0].info
    episodes, held_out = reader.read(job.datasets), reader.read(job.held_out)
    rests = base.transformer.rests.cpu().numpy() if base else _rests(episodes, mirror)
    sides = (False, True) if mirror else (False,)
    examples, held = (
        [e.example(rests, m) for e in part for m in sides] for part in (episodes, held_out)
    )
    sizes = {garment: SizeRange.of(seen) for garment, seen in reader.sizes.items()}
    orders = {_order(example) for example in examples + held}
    provenance: dict[str, str | int | float] = {
        "source": ", ".join(dict.fromkeys(dataset.info.source for dataset in job.datasets)),
        "episodes": len(episodes),
        "held_out": len(held_out),
        "steps": schedule.steps,
        "seed": job.seed,
    }
    if base:
        sizes = {name: own | base.info.sizes.get(name, own) for name, own in sizes.items()}
        orders |= set(base.info.orders)
        provenance["from"] = f"{base.info.provenance.get('source')} {', '.join(base.info.garments)}"
    info = StagePolicyInfo(
        garment=first.garment,
        ingest=first.ingest,
        orders=tuple(sorted(orders)),
        provenance=provenance,
        sizes=sizes,
        familiar={
            name: FamiliarShapes.from_training(all, mirror) for name, all in reader.shapes.items()
        },
        architecture=base.info.architecture if base else architecture,
    )
    torch.manual_seed(job.seed)
    policy = StagePolicy(info).to(best_device())
    net = policy.transformer
    if base:
        net.load_state_dict(base.transformer.state_dict())
    else:
        net.rests.copy_(torch.tensor(rests))
        _fit_path_codes(net, examples, job.seed)

    def losses(source: list[Example], rng: np.random.Generator) -> dict[str, Tensor]:
        return stage_losses(net, draw_batch(source, schedule.batch, rng))

    job.fit(
        "transformer",
        net,
        schedule,
        partial(losses, examples),
        partial(losses, held) if held else None,
    )
    save_model(job.out, info, policy)
    return {"tokenizer_error_mm": 1000 * _path_error(net, held or examples)}
