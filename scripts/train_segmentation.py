"""Make the shipped segmenter from nothing, and put it in the source tree.

    .venv/bin/python scripts/train_segmentation.py CLOTHING [--leave-out DIR] [--work DIR]

CLOTHING is a clone of alexeygrigorev/clothing-dataset. Run it again after a kill: it keeps what is
finished. WORK/photos/training is the folder of photographs that `train_models.py` takes.

SAM 2.1 finds the garment in each photograph, so the masks are model-labelled. The photographs in
the `--leave-out` folder are not learned from. The frames take about 20 GB, and training on them
needs a GPU, or about two days of one core.

The shipped weights are not from one run. They had three such rounds, of 53,000 steps in all, and
then 26,000 small steps on frames that stress small things, piles, plain boxes and shadows, averaged
with the weights from before. They have never seen Baxter's own meshes.
"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from foldback_camera.segmentation.network import SHIPPED, SegmenterInfo
from foldback_learn.training import Schedule
from foldback_tools.training.segmentation.photographs import label_photographs
from foldback_tools.training.segmentation.procedure import draw_frames, train_segmenter

Folder = Annotated[Path, typer.Argument(exists=True, file_okay=False)]
LeftOut = Annotated[Path | None, typer.Option(help="Photographs that are kept for measuring.")]


def main(
    clothing: Folder,
    leave_out: LeftOut = None,
    work: Path = Path("out/segmentation"),
    episodes: int = 520,
    steps: int = 50_000,
    batch: int = 96,
    workers: int | None = None,
) -> None:
    left_out = {path.stem for path in leave_out.glob("*.jpg")} if leave_out else set()
    label_photographs(clothing, work / "photos", left_out)
    draw_frames(work / "photos" / "training", work / "frames", episodes, workers)
    schedule = Schedule(steps=steps, batch=batch, learning_rate=4e-3, weight_decay=0.05)
    train_segmenter(work / "frames", schedule, work)
    for path in work.glob(f"{Path(SegmenterInfo.FILE).stem}.[js]*"):
        shutil.copy(path, SHIPPED)


if __name__ == "__main__":
    typer.run(main)
