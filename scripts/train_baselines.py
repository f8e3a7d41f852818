"""Train the shipped baselines on sketched demonstrations, and put them in the tree.

    .venv/bin/python scripts/train_baselines.py --outlines FOLDER [--work out/models] [--only dp3]

FOLDER holds the aRTF Clothes outlines. Run it again after a kill: it keeps what is finished.
"""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from train_models import ship, training_outlines

from foldback_core.settings import IngestSettings, PolicyKind
from foldback_garments.categories import CATEGORIES
from foldback_policy.model_files import KINDS, SHIPPED
from foldback_sim.scene import Scene
from foldback_tools.data.demonstrations import add_demonstrations
from foldback_tools.training.procedure import TrainingRun, train_model
from foldback_tools.training.recipes import PRESETS

SEEDS = {"towel": range(2_100_000, 2_101_000), "tshirt": range(2_300_000, 2_301_250)}
STEPS: dict[PolicyKind, int] = {"dp3": 14000, "skil": 8000, "joint": 3000}
IMAGED, CLOSE_UP = 400, 112
"""SKIL's vision model is slow, so it sees only so many of the episodes."""
REAL, ANY_TURN, WRINKLED, LOW_CAMERA = 0.3, 0.25, 0.22, 0.12
"""The shares of the scenes that have a real outline, and so on."""
SMALL = 0.4
"""A low camera sees only garments in this lowest part of the range of sizes."""


def scene_of(garment: str, seed: int, outlines: Path) -> Scene:
    rng, category = np.random.default_rng(seed), CATEGORIES[garment]
    real, any_turn, wrinkled, low_camera = rng.random(4) < (REAL, ANY_TURN, WRINKLED, LOW_CAMERA)
    values: dict[str, Any] = {"garment": garment, "seed": seed, "faults": False}
    if low_camera:
        ranges = np.array([category.width, category.length or category.width])
        shares = SMALL * rng.random(2 if category.length else 1)
        values |= {"size": tuple(ranges[:, 0] + shares * np.ptp(ranges, axis=1))}
        values |= {"camera": rng.choice(["usual", "usual", "moved"]).item()}
    elif real:
        values["outline"] = str(outlines)
    if category.family == "rectangle":
        values["start"] = "wrinkled" if wrinkled else "flat"
    elif any_turn or low_camera:
        values["rotate"] = rng.uniform(-180, 180)
    return Scene(**values)


def scenes_of(garment: str, work: Path) -> list[Scene]:
    return [scene_of(garment, seed, work / "outlines") for seed in SEEDS[garment]]


def demonstrations(garment: str, kind: PolicyKind, work: Path, workers: int | None) -> Path:
    scenes, folder, ingest = scenes_of(garment, work), work / "sketched" / garment, IngestSettings()
    if kind == "skil":
        scenes, folder = scenes[:IMAGED], work / "imaged" / garment
        ingest = IngestSettings(close_up=CLOSE_UP)
    add_demonstrations(scenes, folder, workers, None, ingest, "sketched")
    return folder


def main(
    outlines: Annotated[Path, typer.Option(exists=True, file_okay=False)],
    work: Path = Path("out/models"),
    only: PolicyKind | None = None,
    workers: int | None = None,
) -> None:
    training_outlines(outlines, work)
    for kind in (kind for kind in STEPS if only in (None, kind)):
        for garment in SEEDS:
            out = work / kind / garment
            if not (out / KINDS[kind].INFO.FILE).exists():
                data = (demonstrations(garment, kind, work, workers),)
                recipe = PRESETS["default"].with_policy(STEPS[kind], None)
                run = TrainingRun(data, recipe, only="policy", kind=kind, held_out=0.02)
                print(out, train_model(run, out))
            ship(out, SHIPPED / garment)


if __name__ == "__main__":
    typer.run(main)
