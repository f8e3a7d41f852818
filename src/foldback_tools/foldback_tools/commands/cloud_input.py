"""A cloud file as the input of a command: its flags, and its observation."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast, get_args

import typer

from foldback_core.errors import bad_input
from foldback_core.settings import IngestSettings
from foldback_core.types import CloudFrame, Observation, RobotState

if TYPE_CHECKING:
    from foldback_camera.perception import Perception

CloudFile = Annotated[Path, typer.Argument(help="A PCD or PLY file, in metres.")]
Frame = Annotated[
    str,
    typer.Option(
        metavar="base|optical|body",
        help="The file's frame: Baxter's, the camera's with z forward, or with x forward.",
    ),
]
CellFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A cell file, instead of the simulated cell.")
]
_WITHOUT_COLOUR = (
    "cloth is then told from the table by its height alone, and flat cloth may be missed. "
    "Colour is read from the fields rgb, rgba, or red, green and blue"
)


def observe_file(
    file: Path, frame: str, cell_file: Path | None, settings: IngestSettings
) -> tuple["Perception", Observation]:
    """Ingest a file as a live cloud would be. A file shows no joints, so the arms are at home."""

    from foldback_camera.cloud_files import read_cloud
    from foldback_camera.ingest import observation_of
    from foldback_camera.perception import perceive
    from foldback_core.cell import Cell
    from foldback_core.formats.cell_file import load_cell, load_empty_table
    from foldback_core.robot.kinematics import hands_in

    if frame not in get_args(CloudFrame):
        raise bad_input(f"unknown --frame {frame!r}; choose from {', '.join(get_args(CloudFrame))}")
    cell = load_cell(cell_file) if cell_file else Cell()
    empty_table = load_empty_table(cell_file) if cell_file else None
    state = RobotState(0.0, cell.model.home, hands_in(cell, cell.model.home))
    cloud = read_cloud(file, cast(CloudFrame, frame))
    seen = perceive(cloud, cell, settings, state, empty_table)
    if cloud.colors is None:
        typer.echo(f"foldback: read no colour from {file}: {_WITHOUT_COLOUR}", err=True)
    return seen, observation_of(seen, cloud, cell, settings, state)
