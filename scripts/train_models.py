"""Make the shipped models from nothing, and put them in the source tree.

    .venv/bin/python scripts/train_models.py --outlines FOLDER --photos PHOTOS [--work out/models]

FOLDER holds the aRTF Clothes outlines, and PHOTOS the Clothing data set's training photographs with
their masks. Run it again after a kill: it keeps what is finished.
"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from foldback_garments.outline_file import read_outline
from foldback_garments.recognition import model_files as landmark_files
from foldback_garments.recognition.training.real_outlines import is_held_out
from foldback_learn.job import Job
from foldback_learn.training import Schedule
from foldback_monitor.monitor import SHIPPED as SHIPPED_MONITOR
from foldback_monitor.training import train_on_lifts
from foldback_policy.model_files import SHIPPED as SHIPPED_POLICY
from foldback_policy.training.procedure import PolicyRecipe, train_policy
from foldback_tools.training.landmarks.procedure import train_landmarks
from foldback_tools.training.lifts import record_lifts

CREDIT = (
    "Outlines: aRTF Clothes, by Lips, De Gusseme and wyffels (arXiv 2401.01734), CC BY 4.0. "
    "Photographs: the Clothing data set, by its contributors, collected by Alexey Grigorev, CC0; "
    "their masks and landmarks are model-labelled"
)
POLICY_SEED = 2_000_000
POLICY = PolicyRecipe(
    garments=5000, schedule=PolicyRecipe().schedule.model_copy(update={"steps": 12000})
)
MONITOR_FOLDS = 300
MONITOR_SCHEDULE = Schedule(steps=6000, batch=64, learning_rate=3e-3)


def training_outlines(outlines: Path, work: Path) -> Path:
    """A folder of those that are not held out."""
    (folder := work / "outlines").mkdir(parents=True, exist_ok=True)
    for path in outlines.glob("*.json"):
        if not is_held_out(path):
            shutil.copy(path, folder)
    return folder


def ship(model: Path, shipped: Path) -> None:
    for path in (*model.glob("*.safetensors"), *model.glob("*.json")):
        shutil.copy(path, shipped)


def main(
    outlines: Annotated[Path, typer.Option(exists=True, file_okay=False)],
    photos: Annotated[Path, typer.Option(exists=True, file_okay=False)],
    work: Path = Path("out/models"),
    workers: int | None = None,
) -> None:
    if not any((work / "landmarks").glob("*.json")):
        train_landmarks(work / "landmarks", outlines, credit=CREDIT, photos=photos)
    ship(work / "landmarks", landmark_files.SHIPPED)
    if not (work / "policy/policy.json").exists():
        given = [read_outline(path) for path in sorted(training_outlines(outlines, work).iterdir())]
        job = Job((), (), work / "policy", work / "policy/checkpoints", POLICY_SEED)
        print(train_policy(job, POLICY, None, given))
    ship(work / "policy", SHIPPED_POLICY)
    record_lifts(photos, work / "lifts", MONITOR_FOLDS, workers)
    print(train_on_lifts(work / "lifts", MONITOR_SCHEDULE, work / "monitor"))
    ship(work / "monitor", SHIPPED_MONITOR)


if __name__ == "__main__":
    typer.run(main)
