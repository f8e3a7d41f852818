"""`foldback export`: a data set in another format."""

from pathlib import Path
from typing import Annotated

import typer

from foldback_tools.commands.options import AsJson, emit


def export(
    data: Annotated[Path, typer.Argument(help="A data set.")],
    kind: Annotated[str, typer.Option("--format", metavar="lerobot|dp3", help="What to write.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    images: Annotated[bool, typer.Option(help="Carry recorded images into a LeRobot set.")] = True,
    fps: Annotated[
        int | None,
        typer.Option(min=5, max=60, help="A LeRobot set's rate, in place of a frame a step."),
    ] = None,
    clouds: Annotated[
        bool,
        typer.Option(
            "--clouds", help="Make clouds features of a LeRobot set, which slows loading."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a data set as a LeRobot v3.0 set or a DP3 zarr."""
    from foldback_tools.data.exchange.exporting import export_dataset

    result = export_dataset(data, kind, out, images, fps, clouds)
    emit(result if as_json else result | {"skipped": result["skipped"] or 0}, as_json)
