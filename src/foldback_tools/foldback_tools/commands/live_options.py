"""The flags of the commands that listen to a real cell."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foldback_core.errors import bad_input
from foldback_tools.commands.options import overrides_from

if TYPE_CHECKING:
    from foldback_camera.settings import SourceSettings
    from foldback_core.cell import Cell

Camera = Annotated[
    str,
    typer.Option(metavar="topic|zed|depth", help="A cloud topic, the ZED SDK, or image topics."),
]
Robot = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="baxter or ur5e-pair; by default the cell file's."),
]
CameraOverrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A camera setting, such as cloud_topic."),
]


def camera_from(camera: str, assignments: list[str] | None) -> "SourceSettings":
    from foldback_camera.settings import SourceSettings  # Brings SciPy, which would slow --help.

    return SourceSettings.parse({"source": camera} | overrides_from(assignments), "camera")


def require_robot(cell: "Cell", robot: str | None, file: Path) -> None:
    from foldback_core.formats.cell_file import cell_of_robot

    if robot and cell_of_robot(robot).model.name != cell.model.name:
        raise bad_input(f"--robot is {robot}, and {file} is a cell of {cell.model.name}")
