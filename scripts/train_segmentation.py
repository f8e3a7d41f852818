"""Train the network that finds the garment, and put it in the source tree.

    .venv/bin/python scripts/train_segmentation.py [--work out/segmentation]

Run it again after a kill: training resumes where it last saved.
"""

import shutil
from pathlib import Path

import typer

from foldback_camera.segmentation.network import SHIPPED
from foldback_learn.training import Schedule
from foldback_tools.training.segmentation.procedure import draw_examples, train_segmentation

VIEWS = 5000
SCHEDULE = Schedule(steps=12_000, batch=8, learning_rate=6e-3, muon=True)


def main(work: Path = Path("out/segmentation")) -> None:
    shutil.copyfile(train_segmentation(draw_examples(range(VIEWS)), SCHEDULE, work), SHIPPED)


if __name__ == "__main__":
    typer.run(main)
