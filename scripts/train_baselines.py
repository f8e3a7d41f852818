"""Train the shipped baselines on the shipped policy's demonstrations, and put them in the tree.

    .venv/bin/python scripts/train_baselines.py [--work out/models] [--only dp3]

Run `train_models.py` into the same folder first. This too keeps what is finished after a kill.
"""

from pathlib import Path
from typing import Annotated

import typer
from train_models import scenes_of, ship

from foldback_core.settings import IngestSettings, PolicyKind
from foldback_policy.model_files import KINDS, SHIPPED
from foldback_tools.data.demonstrations import add_demonstrations
from foldback_tools.training.procedure import TrainingRun, train_model
from foldback_tools.training.recipes import PRESETS

GARMENTS = ("towel", "tshirt")
STEPS: dict[PolicyKind, int] = {"dp3": 14000, "skil": 8000, "joint": 3000}
"""Each takes at least the time that our policy spends on that garment, and DP3 over twice that."""
IMAGED, CLOSE_UP = 400, 112
"""SKIL's vision model is slow, so it sees only so many of the episodes."""


def demonstrations(garment: str, kind: PolicyKind, work: Path, workers: int | None) -> Path:
    if kind != "skil":
        return work / "sketched" / garment
    scenes, folder = scenes_of(garment, work)[:IMAGED], work / "imaged" / garment
    add_demonstrations(scenes, folder, workers, None, IngestSettings(close_up=CLOSE_UP), "sketched")
    return folder


def main(
    work: Annotated[Path, typer.Option(exists=True, file_okay=False)] = Path("out/models"),
    only: PolicyKind | None = None,
    workers: int | None = None,
) -> None:
    for kind in (kind for kind in STEPS if only in (None, kind)):
        for garment in GARMENTS:
            out = work / kind / garment
            if not (out / KINDS[kind].INFO.FILE).exists():
                data = (demonstrations(garment, kind, work, workers),)
                recipe = PRESETS["default"].with_policy(STEPS[kind], None)
                run = TrainingRun(data, recipe, only="policy", kind=kind, held_out=0.02)
                print(out, train_model(run, out))
            ship(out, SHIPPED / garment)


if __name__ == "__main__":
    typer.run(main)
