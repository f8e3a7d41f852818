"""The flags of the commands that listen to a real cell."""

from typing import TYPE_CHECKING, Annotated

import typer

from foldback_tools.commands.options import overrides_from

if TYPE_CHECKING:
    from foldback_camera.settings import SourceSettings

Camera = Annotated[
    str,
    typer.Option(metavar="topic|zed|depth", help="A cloud topic, the ZED SDK, or image topics."),
]
CameraOverrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A camera setting, such as cloud_topic."),
]


def camera_from(camera: str, assignments: list[str] | None) -> "SourceSettings":
    from foldback_camera.settings import SourceSettings  # Brings SciPy, which would slow --help.

    return SourceSettings.parse({"source": camera} | overrides_from(assignments), "camera")
