"""Training the policy: on the demonstrator's practice, and on any data sets beside it."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import torch
from pydantic import Field
from scipy.cluster.vq import kmeans2
from torch import Tensor
from tqdm import tqdm

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.settings import IngestSettings, Settings
from foldback_garments.categories import CATEGORIES
from foldback_garments.outline import Outline
from foldback_garments.routes.paths import STANDBY
from foldback_learn.dataset import Dataset
from foldback_learn.distributed import rank
from foldback_learn.job import Job
from foldback_learn.model_files import best_device, save_model
from foldback_learn.training import Schedule
from foldback_policy.network.admission import SizeRange
from foldback_policy.network.familiarity import FamiliarShapes, ShapeDescriptor
from foldback_policy.network.frame import GarmentFrame
from foldback_policy.network.model import Policy, PolicyInfo
from foldback_policy.network.net import Architecture, PolicyNet
from foldback_policy.network.staged.path_decoder import path_chunks
from foldback_policy.training.demonstrated import demonstrated
from foldback_policy.training.examples import Examples
from foldback_policy.training.objective import policy_losses
from foldback_policy.training.recorded import Recorded, read_episode, taught_recipe

_CLUSTERED_STAGES = 2000
_MEASURED_STAGES = 500
_HELD_OUT_SHARE = 0.02  # as many garments again are drawn, if there is no data set to hold out
_RECORDED_SHARE = 0.3  # of a batch


class PolicyRecipe(Settings):
    architecture: Architecture = Architecture()
    garments: int = Field(3000, ge=1, description="That the demonstrator practises on")
    schedule: Schedule = Schedule(
        steps=9000, batch=128, learning_rate=4e-3, weight_decay=0.02, muon=True
    )


@dataclass
class Recordings:
    """The episodes of some data sets, by garment."""

    episodes: dict[str, list[Recorded]] = field(default_factory=lambda: defaultdict(list))
    shapes: dict[str, list[ShapeDescriptor]] = field(default_factory=lambda: defaultdict(list))
    """Of the garments that are of no known category."""

    @classmethod
    def read(cls, datasets: Sequence[Dataset]) -> "Recordings | None":
        """None if some episode is not a sequence of flaps."""
        names, found = [(data, name) for data in datasets for name in data.names()], cls()
        for dataset, name in tqdm(names, "reading", disable=not names or rank() > 0):
            episode, garment = dataset.episode(name), dataset.info.garment
            try:
                if (recorded := read_episode(episode, garment)) is None:
                    return None
            except FoldBackError as error:
                raise bad_input(f"in the episode {name} of {dataset.folder}, {error}") from None
            found.episodes[garment].append(recorded)
            if garment not in CATEGORIES:
                view = episode.observations[0]
                found.shapes[garment].append(ShapeDescriptor.of(view, GarmentFrame.around(view)))
        return found

    @property
    def count(self) -> int:
        return sum(map(len, self.episodes.values()))

    def examples(self) -> Examples | None:
        episodes = (episode for own in self.episodes.values() for episode in own)
        parts = [example for episode in episodes for example in episode.examples()]
        return Examples.joined(parts) if parts else None


def _chunks(net: PolicyNet, examples: Examples, count: int) -> Tensor:
    """(N, chunk) the paths of the first so many stages, in `PATH_UNITS`."""
    paths = torch.tensor(examples.paths[:count, 0][examples.working[:count, 0].any(1)]).float()
    return path_chunks(paths / net.path_units.cpu()).flatten(0, -2)


def _fit_path_codes(net: PolicyNet, examples: Examples, seed: int) -> None:
    """By k-means. Too few distinct paths leave some codes where they began."""
    chunks = _chunks(net, examples, _CLUSTERED_STAGES).numpy()
    first = chunks[np.random.default_rng(seed).integers(len(chunks), size=len(net.path_codes))]
    with warnings.catch_warnings(action="ignore"):
        net.path_codes.copy_(torch.tensor(kmeans2(chunks, first, iter=20, minit="matrix")[0]))


def _path_error(net: PolicyNet, examples: Examples) -> float:
    """The median distance between a fingertip and where its path's code puts it, in metres."""
    chunks, codes = _chunks(net, examples, _MEASURED_STAGES), net.path_codes.cpu()
    errors = codes[torch.cdist(chunks, codes).argmin(1)] - chunks
    errors = errors.unflatten(-1, (-1, len(net.path_units))) * net.path_units.cpu()
    return float(errors[..., :3].norm(dim=-1).median())


def _sizes(recordings: Recordings, given: Sequence[Outline]) -> dict[str, SizeRange]:
    """With no recordings, the sizes that every category is practised at."""
    outlines = [e.garment.shape for own in recordings.episodes.values() for e in own]
    sizes = {}
    for name, category in CATEGORIES.items():
        if name in recordings.episodes or not recordings.count:
            low, high = zip(category.width, category.length or category.width, strict=True)
            sizes[name] = SizeRange(low=low, high=high)
            if own := [each.size for each in (*outlines, *given) if each.category == name]:
                sizes[name] |= SizeRange.of(own)
    return sizes


def _manifest(
    job: Job,
    recipe: PolicyRecipe,
    recordings: Recordings,
    given: Sequence[Outline],
    base: PolicyInfo | None,
) -> PolicyInfo:
    sizes = _sizes(recordings, given)
    familiar = {n: FamiliarShapes.from_training(own, True) for n, own in recordings.shapes.items()}
    recipes = {name: taught_recipe(name, own) for name, own in recordings.episodes.items()}
    sources = dict.fromkeys(dataset.info.source for dataset in job.datasets)
    provenance: dict[str, str | int | float] = {
        "source": ", ".join(sources) or "practice",
        "episodes": recordings.count,
        "held_out": sum(len(dataset.names()) for dataset in job.held_out),
        "practice": recipe.garments,
        "steps": recipe.schedule.steps,
        "seed": job.seed,
    }
    if base:
        sizes = base.sizes | {name: own | base.sizes.get(name, own) for name, own in sizes.items()}
        familiar, recipes = base.familiar | familiar, base.taught | recipes
        provenance["from"] = f"{base.provenance.get('source')} {', '.join(base.garments)}"
    return PolicyInfo(
        garment=job.datasets[0].info.garment if job.datasets else "towel",
        ingest=job.datasets[0].info.ingest if job.datasets else IngestSettings(),
        provenance=provenance,
        sizes=sizes,
        familiar=familiar,
        taught={name: taught for name, taught in recipes.items() if taught},
        architecture=base.architecture if base else recipe.architecture,
    )


def train_policy(
    job: Job, recipe: PolicyRecipe, base: Policy | None = None, given: Sequence[Outline] = ()
) -> dict[str, float] | None:
    """Train and save, and return figures of the result. None if the episodes do not suit.

    Practice goes on beside the demonstrations, so no other garment or fold is forgotten. It also
    draws from the `given` outlines.
    """
    if not ((learned := Recordings.read(job.datasets)) and (held := Recordings.read(job.held_out))):
        return None
    practice = demonstrated(recipe.garments, job.seed, job.checkpoints, given)
    recorded, held_out = learned.examples(), held.examples()
    if not job.datasets:
        count = int(_HELD_OUT_SHARE * recipe.garments) + 1
        held_out = demonstrated(count, job.seed + 1, job.checkpoints)
    torch.manual_seed(job.seed)
    policy = Policy(_manifest(job, recipe, learned, given, base.info if base else None))
    net = policy.to(best_device()).net
    if base:
        net.load_state_dict(base.net.state_dict())
    else:
        net.rests.copy_(torch.tensor(STANDBY[:, :2]))
        _fit_path_codes(net, practice, job.seed)

    def losses(shares: list[tuple[Examples, float]], rng: np.random.Generator) -> dict[str, Tensor]:
        counts = ((own, round(share * recipe.schedule.batch)) for own, share in shares)
        batch = [own.rows(rng.integers(len(own.ends), size=count)) for own, count in counts]
        return policy_losses(net, Examples.joined(batch), rng)

    shares = [(practice, 1.0)]
    if recorded:
        shares = [(practice, 1 - _RECORDED_SHARE), (recorded, _RECORDED_SHARE)]
    measured = partial(losses, [(held_out, 1.0)]) if held_out else None
    job.fit("transformer", net, recipe.schedule, partial(losses, shares), measured)
    save_model(job.out, policy.info, policy)
    return {"tokenizer_error_mm": 1000 * _path_error(net, held_out or recorded or practice)}
