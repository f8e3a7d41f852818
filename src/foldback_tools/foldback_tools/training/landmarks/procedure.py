"""Training the landmark net from nothing."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from foldback_garments.recognition.model_files import LandmarkInfo, LandmarkRecipe
from foldback_garments.recognition.network import LandmarkNet
from foldback_garments.recognition.training.examples import Examples, drawn_example
from foldback_garments.recognition.training.garments import Wardrobe
from foldback_garments.recognition.training.objective import losses
from foldback_garments.recognition.training.photographs import read_photographs
from foldback_garments.recognition.training.real_outlines import read_outlines
from foldback_learn.manifest import read_arrays, write_arrays
from foldback_learn.model_files import save_model
from foldback_learn.training import Schedule, fit
from foldback_tools.training.landmarks.cell_views import cell_examples

_FIRST_SCENE_SEED = 3_000_000
_CLOUDS_PER_FILE = 1000
_SCENES_PER_FILE = 50


def train_landmarks(
    out: Path,
    outlines: Path | None = None,
    recipe: LandmarkRecipe | None = None,
    credit: str = "",
    photos: Path | None = None,
) -> LandmarkInfo:
    """Write a model to `out`. Outline files that are held out are not learned from.

    A run that was killed goes on from its saved examples and its checkpoint, and one that finished
    is not repeated.
    """
    recipe = recipe or LandmarkRecipe()
    wardrobe = Wardrobe(
        read_outlines(outlines, held_out=False) if outlines else (),
        read_photographs(photos) if photos else (),
    )
    info = LandmarkInfo(
        recipe=recipe,
        real_outlines=len(wardrobe.outlines),
        photographs=len(wardrobe.photographs),
        digest=_digest(recipe, wardrobe),
        credit=credit,
    )
    work = out / f"unfinished-{info.digest}"
    work.mkdir(parents=True, exist_ok=True)
    if not ((out / info.FILE).exists() and LandmarkInfo.read(out).digest == info.digest):
        examples = _examples(recipe, wardrobe, photos, work)
        save_model(out, info, _trained(recipe, examples, work / "landmarks.checkpoint"))
    info.write(out)
    shutil.rmtree(work)
    return info


def _examples(
    recipe: LandmarkRecipe, wardrobe: Wardrobe, photos: Path | None, work: Path
) -> Examples:
    def drawn(index: int) -> list[Examples]:
        return [drawn_example(wardrobe, np.random.default_rng([recipe.seed, index]))]

    def seen(index: int) -> Iterator[Examples]:
        return cell_examples(_FIRST_SCENE_SEED + recipe.seed * recipe.scenes + index, photos)

    clouds = list(_saved(drawn, recipe.examples, _CLOUDS_PER_FILE, work / "clouds"))
    views = list(_saved(seen, recipe.scenes, _SCENES_PER_FILE, work / "scenes"))
    return Examples.joined(clouds + views)


def _saved(
    make: Callable[[int], Iterable[Examples]], count: int, per_file: int, stem: Path
) -> Iterator[Examples]:
    """What `make` gives for each index under `count`. Files that an earlier run saved are read."""
    for first in tqdm(range(0, count, per_file), stem.name, mininterval=2):
        path = stem.with_name(f"{stem.name}-{first}.safetensors")
        if not path.exists():
            rows = [row for index in range(count)[first : first + per_file] for row in make(index)]
            write_arrays(path, Examples.joined(rows)._asdict() if rows else {})
        if fields := read_arrays(path, "file of examples"):
            yield Examples(**fields)


def _trained(recipe: LandmarkRecipe, examples: Examples, checkpoint: Path) -> LandmarkNet:
    torch.manual_seed(recipe.seed)
    net = LandmarkNet(recipe.width)
    schedule = Schedule(
        steps=recipe.steps, batch=recipe.batch, learning_rate=recipe.learning_rate, muon=True
    )
    fit(net, partial(losses, net, examples, recipe.batch), schedule, checkpoint, recipe.seed)
    return net


def _digest(recipe: LandmarkRecipe, wardrobe: Wardrobe) -> str:
    digest = hashlib.sha256(recipe.model_dump_json().encode())
    for outline in (*wardrobe.outlines, *(each.outline for each in wardrobe.photographs)):
        places = np.vstack([outline.points, *outline.landmarks.values()])
        digest.update(outline.category.encode() + places.round(5).tobytes())
    return digest.hexdigest()[:12]
