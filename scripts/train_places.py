"""Make the shipped place network from nothing, and put it in the source tree.

    .venv/bin/python scripts/train_places.py [--photos DIR] [--work DIR]

Run it again after a kill: it keeps what is finished. `--photos` is a folder of photographs of
garments, whose prints some of the simulated cloth then has.

The shipped weights are not from one run of this script. They had six such rounds, of 38,500 steps
on 1,774 episodes in all, in about four hours of one core. The teacher's scores, the losses and the
mesh changed between the rounds, and only the last two rounds had today's.
"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from foldback_garments.places.reading import SHIPPED, PlacesInfo
from foldback_learn.training import Schedule
from foldback_tools.training.places.procedure import train_in_rounds

Photos = Annotated[Path | None, typer.Option(exists=True, file_okay=False)]


def main(
    photos: Photos = None,
    work: Path = Path("out/places"),
    rounds: int = 5,
    episodes: int = 600,
    steps: int = 10_000,
    workers: int | None = None,
) -> None:
    schedule = Schedule(steps=steps, batch=16, learning_rate=1.2e-3, weight_decay=0.05, muon=True)
    model = train_in_rounds(work, rounds, episodes, schedule, photos, workers)
    for path in model.glob(f"{Path(PlacesInfo.FILE).stem}.[js]*"):
        shutil.copy(path, SHIPPED)


if __name__ == "__main__":
    typer.run(main)
