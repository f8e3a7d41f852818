"""The flags of the commands that listen to a real cell."""

from typing import Annotated

import typer

from foldback_camera.settings import SourceSettings
from foldback_tools.options import overrides_from

Camera = Annotated[
    str, typer.Option(metavar="topic|zed", help="Read the ZED wrapper's topic, or use the SDK.")
]
CameraOverrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A camera setting, such as cloud_topic."),
]


def camera_from(camera: str, assignments: list[str] | None) -> SourceSettings:
    return SourceSettings.parse({"source": camera} | overrides_from(assignments), "camera")
