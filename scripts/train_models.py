"""Make the shipped models from nothing, and put them in the source tree.

    .venv/bin/python scripts/train_models.py --outlines FOLDER --photos PHOTOS [--work out/models]

FOLDER holds the aRTF Clothes outlines, and PHOTOS the Clothing data set's training photographs with
their masks. Run it again after a kill: it keeps what is finished.
"""

import shutil
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from foldback_core.settings import IngestSettings
from foldback_garments.categories import CATEGORIES
from foldback_garments.recognition import model_files as landmark_files
from foldback_garments.recognition.training.real_outlines import is_held_out
from foldback_learn.training import Schedule
from foldback_monitor.monitor import SHIPPED as SHIPPED_MONITOR
from foldback_monitor.training import train_on_lifts
from foldback_policy.model_files import SHIPPED as SHIPPED_POLICY
from foldback_sim.scene import Scene
from foldback_tools.data.demonstrations import add_demonstrations
from foldback_tools.training.landmarks.procedure import train_landmarks
from foldback_tools.training.lifts import record_lifts
from foldback_tools.training.procedure import TrainingRun, train_model
from foldback_tools.training.recipes import PRESETS

CREDIT = (
    "Outlines: aRTF Clothes, by Lips, De Gusseme and wyffels (arXiv 2401.01734), CC BY 4.0. "
    "Photographs: the Clothing data set, by its contributors, collected by Alexey Grigorev, CC0; "
    "their masks and landmarks are model-labelled"
)
SHARES = {"napkin": 2, "towel": 4, "pants": 4, "tshirt": 5, "shirt": 2, "long-tshirt": 6}
EPISODES_PER_SHARE = 250
FIRST_SEED = 2_000_000
POLICY_STEPS = 12000
MONITOR_FOLDS = 208
MONITOR_SCHEDULE = Schedule(steps=4000, batch=64, learning_rate=3e-3)
REAL_CATEGORIES = ("towel", "pants", "tshirt")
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
    elif real and garment in REAL_CATEGORIES:
        values["outline"] = str(outlines)
    if category.family == "rectangle":
        values["start"] = "wrinkled" if wrinkled else "flat"
    elif any_turn or low_camera:
        values["rotate"] = rng.uniform(-180, 180)
    return Scene(**values)


def scenes_of(garment: str, work: Path) -> list[Scene]:
    first = FIRST_SEED + 100_000 * list(SHARES).index(garment)
    seeds = range(first, first + SHARES[garment] * EPISODES_PER_SHARE)
    return [scene_of(garment, seed, work / "outlines") for seed in seeds]


def sketches(garment: str, work: Path, workers: int | None) -> Path:
    scenes, folder = scenes_of(garment, work), work / "sketched" / garment
    print(folder, add_demonstrations(scenes, folder, workers, None, IngestSettings(), "sketched"))
    return folder


def ship(model: Path, shipped: Path) -> None:
    for path in (*model.glob("*.safetensors"), *model.glob("*.json")):
        shutil.copy(path, shipped)


def train(run: TrainingRun, out: Path, shipped: Path) -> None:
    if not (out / f"{run.only}.json").exists():
        print(out, train_model(run, out))
    ship(out, shipped)


def main(
    outlines: Annotated[Path, typer.Option(exists=True, file_okay=False)],
    photos: Annotated[Path, typer.Option(exists=True, file_okay=False)],
    work: Path = Path("out/models"),
    workers: int | None = None,
) -> None:
    (work / "outlines").mkdir(parents=True, exist_ok=True)
    for path in outlines.glob("*.json"):
        if not is_held_out(path):
            shutil.copy(path, work / "outlines")
    if not any((work / "landmarks").glob("*.json")):
        train_landmarks(work / "landmarks", outlines, credit=CREDIT, photos=photos)
    ship(work / "landmarks", landmark_files.SHIPPED)  # The policy learns from this net's landmarks.
    sketched = tuple(sketches(garment, work, workers) for garment in SHARES)
    recipe = PRESETS["default"].with_policy(POLICY_STEPS, None)
    policy = TrainingRun(sketched, recipe, only="policy", held_out=0.02)
    train(policy, work / "policy", SHIPPED_POLICY)
    record_lifts(photos, work / "lifts", MONITOR_FOLDS, workers)
    print(train_on_lifts(work / "lifts", MONITOR_SCHEDULE, work / "monitor"))
    ship(work / "monitor", SHIPPED_MONITOR)


if __name__ == "__main__":
    typer.run(main)
