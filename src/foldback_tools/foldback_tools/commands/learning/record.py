"""`foldback record`: demonstrations from a live cell, each started, then kept or discarded."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foldback_core.errors import FoldBackError, bad_input
from foldback_tools.commands import live_options
from foldback_tools.commands.options import AsJson, emit
from foldback_tools.commands.prompts import ask
from foldback_tools.commands.robot_options import Timeout

if TYPE_CHECKING:
    from foldback_learn.dataset import Dataset, Episode
    from foldback_tools.data.recorder import Recorder

_Garment = Annotated[str, typer.Option(help="The garment's name: any that you like.")]
_Out = Annotated[Path, typer.Option(metavar="DIR", help="The data set, to start or to add to.")]
_Cell = Annotated[Path, typer.Option(metavar="FILE", help="From `foldback calibrate`.")]
_Images = Annotated[
    bool, typer.Option("--images", help="Also keep the colour images, at the camera's rate.")
]
_SimTime = Annotated[
    bool, typer.Option("--use-sim-time", help="Follow /clock: a simulator's, or a bag's.")
]
_START = "\nLay out the garment, and step out of view. Enter starts, q quits:"
_STOP = "Recording. Fold it, lift the arms clear, step out of view, and press Enter:"


def record(
    garment: _Garment,
    out: _Out,
    cell: _Cell = Path("cell.yaml"),
    camera: live_options.Camera = "topic",
    overrides: live_options.CameraOverrides = None,
    images: _Images = False,
    robot: live_options.Robot = None,
    use_sim_time: _SimTime = False,
    timeout: Timeout = 5,
    as_json: AsJson = False,
) -> None:
    """Record demonstrations while you guide or teleoperate the arms. It never commands them.

    It reads the joints, and takes a gripper for closed when its fingers are over halfway in or
    report a grip. An episode may last 600 s. Until it ends, its clouds wait on the data set's disk,
    at up to 80 MB/s for frames of 1280x720.

    Keys: `episodes`, and how many were `kept`, `discarded` or `failed`.
    """
    from foldback_core.formats.cell_file import load_cell, load_empty_table
    from foldback_learn.dataset import Dataset, DatasetInfo
    from foldback_ros.bringup.workspace import activate

    source = live_options.camera_from(camera, overrides)
    if not garment.strip():
        raise bad_input("--garment is empty; give the garment a name, such as apron")
    measured, empty_table = load_cell(cell), load_empty_table(cell)
    live_options.require_robot(measured, robot, cell)
    about = {"garment": garment, "source": "recorded", "robot": measured.model.name}
    info = DatasetInfo.parse(about, "bad flag")
    activate()
    from foldback_tools.cell.live_cell import connect
    from foldback_tools.data.recorder import Recorder

    dataset = Dataset.create(out, info)
    with connect("record", source, timeout, use_sim_time, measured.controlled) as live:
        counts = _session(Recorder(live, measured, empty_table, dataset, images), dataset)
    emit({"episodes": len(dataset.names()), **counts}, as_json)


def _session(recorder: "Recorder", dataset: "Dataset") -> Counter[str]:
    counts = Counter(kept=0, discarded=0, failed=0)
    with suppress(EOFError, KeyboardInterrupt):
        while ask(_START, "", "quit") != "quit":
            try:
                episode = recorder.record(partial(ask, _STOP), _warn)
            except FoldBackError as error:
                _say(f"Not recorded: {error}")
                counts["failed"] += 1
            else:
                _say(recorder.review(episode))
                counts["kept" if _keep(episode, dataset) else "discarded"] += 1
    return counts


def _keep(episode: "Episode", dataset: "Dataset") -> bool:
    """Asks again if the episode cannot be written, so that a full disk does not cost it."""
    while ask("k keeps it, d discards it:", "keep", "discard") == "keep":
        name = f"{datetime.now():%Y%m%d-%H%M%S-%f}"
        try:
            dataset.add(name, episode)
        except FoldBackError as error:
            _say(f"Not kept yet: {error}")
        else:
            _say(f"Kept as {name}, episode {len(dataset.names())}.")
            return True
    return False


def _warn(cause: str) -> None:
    _say(f"\a\nRecording has stopped: {cause}. Press Enter.")


def _say(text: str) -> None:
    typer.echo(text, err=True)
