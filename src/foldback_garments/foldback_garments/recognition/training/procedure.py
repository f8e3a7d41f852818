"""Training the landmark net from nothing."""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from foldback_garments.outline import Outline
from foldback_garments.recognition.model_files import LandmarkInfo, LandmarkRecipe
from foldback_garments.recognition.network import LandmarkNet
from foldback_garments.recognition.training.examples import make_examples
from foldback_garments.recognition.training.objective import losses
from foldback_garments.recognition.training.real_outlines import read_outlines
from foldback_learn.model_files import save_model
from foldback_learn.training import Schedule, fit


def train_landmarks(
    out: Path, outlines: Path | None = None, recipe: LandmarkRecipe | None = None, credit: str = ""
) -> LandmarkInfo:
    """Write a model to `out`, from drawn outlines and the real ones that are not held out.

    A run that was killed goes on from its checkpoint, and one that finished is not repeated.
    """
    recipe = recipe or LandmarkRecipe()
    real = read_outlines(outlines, held_out=False) if outlines else []
    digest = _digest(recipe, real)
    info = LandmarkInfo(recipe=recipe, real_outlines=len(real), digest=digest, credit=credit)
    checkpoint = out / f"landmarks-{digest}.checkpoint"
    out.mkdir(parents=True, exist_ok=True)
    if not ((out / info.FILE).exists() and LandmarkInfo.read(out).digest == digest):
        save_model(out, info, _trained(recipe, real, checkpoint))
    info.write(out)
    checkpoint.unlink(missing_ok=True)
    return info


def _trained(recipe: LandmarkRecipe, real: Sequence[Outline], checkpoint: Path) -> LandmarkNet:
    examples = make_examples(recipe.examples, real, recipe.seed)
    torch.manual_seed(recipe.seed)
    net = LandmarkNet(recipe.width)
    schedule = Schedule(steps=recipe.steps, batch=recipe.batch, learning_rate=recipe.learning_rate)
    fit(net, partial(losses, net, examples, recipe.batch), schedule, checkpoint, recipe.seed)
    return net


def _digest(recipe: LandmarkRecipe, real: Sequence[Outline]) -> str:
    digest = hashlib.sha256(recipe.model_dump_json().encode())
    for outline in real:
        places = np.vstack([outline.points, *outline.landmarks.values()])
        digest.update(outline.category.encode() + places.round(5).tobytes())
    return digest.hexdigest()[:12]
