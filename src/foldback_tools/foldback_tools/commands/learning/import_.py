"""`foldback import`: a data set from demonstrations in another format."""

import math
from pathlib import Path
from typing import Annotated

import typer

from foldback_core.errors import bad_input
from foldback_core.types import CloudFrame
from foldback_tools.commands.options import AsJson, emit


def import_(
    src: Annotated[
        Path, typer.Argument(help="Flat'n'Fold folders, ROS bags, a DP3 zarr or a LeRobot set.")
    ],
    garment: Annotated[str, typer.Option(help="What they fold: a known garment, or a new name.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The data set; resumed if it exists.")],
    cell: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where they were recorded, if not in Flat'n'Fold's cell."
        ),
    ] = None,
    keep_unfolding: Annotated[
        bool, typer.Option("--keep-unfolding", help="Flat'n'Fold: keep the phase in the air.")
    ] = False,
    frame: Annotated[CloudFrame, typer.Option(help="DP3, LeRobot: the clouds' frame.")] = "base",
    fps: Annotated[
        float | None, typer.Option(help="DP3, LeRobot: frames a second, which DP3 does not store.")
    ] = None,
    invert_grippers: Annotated[
        bool, typer.Option("--invert-grippers", help="DP3, LeRobot: a gripper's 1 is open.")
    ] = False,
    gripper_range: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="OPEN CLOSED", help="DP3, LeRobot: a gripper's values, if not 0 and 1."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a data set of demonstrations in another format. A broken one is named and skipped.

    Keys: `episodes`, `steps`, `picks`, `skipped` and `notes`.
    """
    if not garment.strip():
        raise bad_input("--garment is empty")
    if fps is not None and not 1 <= fps <= 1000:
        raise bad_input(f"--fps is {fps}, and must be 1 to 1000")
    if gripper_range and not 0 < abs(gripper_range[0] - gripper_range[1]) < math.inf:
        raise bad_input("--gripper-range needs two different numbers: open, then closed")
    if gripper_range and invert_grippers:
        raise bad_input("give either --gripper-range or --invert-grippers")

    from foldback_core.cell import Cell
    from foldback_core.formats.cell_file import load_cell, load_empty_table
    from foldback_tools.data.exchange.importing import import_source
    from foldback_tools.data.exchange.source import Request

    request = Request(
        root=src.resolve(),
        garment=garment,
        cell=load_cell(cell) if cell else Cell(),
        empty_table=load_empty_table(cell) if cell else None,
        frame=frame,
        fps=fps,
        invert_grippers=invert_grippers,
        keep_unfolding=keep_unfolding,
        gripper_range=gripper_range,
    )
    result = import_source(request, out)
    if cell is None and (result["format"] == "bags" or frame != "base"):
        result["notes"].append("took the camera to stand as Flat'n'Fold's; --cell says otherwise")
    if not as_json:
        result |= {"skipped": result["skipped"] or 0, "notes": "; ".join(result["notes"]) or "none"}
    emit(result, as_json)
