"""`foldback capture`: save a frame from the live camera, with a picture of what was seen in it."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.files import require_writable, write_atomically
from foldback_tools.commands import live_options
from foldback_tools.commands.options import AsJson, emit
from foldback_tools.commands.robot_options import Timeout

if TYPE_CHECKING:
    from foldback_core.cell import Cell
    from foldback_core.types import Cloud, Joints
    from foldback_tools.cell.live_cell import LiveCell

_File = Annotated[Path, typer.Argument(help="A new PCD file. Its picture goes beside it, as PNG.")]
_CellFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The cell file. Without it the frame is the camera's own."),
]
_AT_HOME = 0.05
"""Arms within this of home are there, rad."""


def capture(
    file: _File,
    cell: _CellFile = None,
    camera: live_options.Camera = "topic",
    overrides: live_options.CameraOverrides = None,
    timeout: Timeout = 5,
    as_json: AsJson = False,
) -> None:
    """Save one frame from the live camera, and a picture of what is seen in it. Nothing moves.

    Keys: `file`, `frame` and `picture`, and with a cell file `pieces` and `obstacle_points`.
    """
    from foldback_camera.cloud_files import pcd
    from foldback_camera.cropping import to_base
    from foldback_core.formats.cell_file import load_cell, load_empty_table
    from foldback_ros.bringup.workspace import activate

    source, picture = live_options.camera_from(camera, overrides), file.with_suffix(".png")
    if file.suffix.lower() != ".pcd":
        raise bad_input(f"the frame {file} must end in .pcd")
    for path in filter(Path.exists, (file, picture)):
        raise bad_input(f"{path} exists; remove it, or name another file")
    known, empty_table = (load_cell(cell), load_empty_table(cell)) if cell else (None, None)
    require_writable(file.parent)
    activate()
    from foldback_tools.cell.live_cell import connect

    with connect("capture", source, timeout, robot=known.controlled if known else None) as live:
        joints = _joints(live, known) if known else None
        cloud = to_base(live.cloud(), known) if known else live.cloud()
    write_atomically(file, pcd.encode(cloud))
    result = {"file": str(file), "frame": cloud.frame, "picture": str(picture)}
    if known is None or joints is None:
        _draw_frame(picture, cloud)
        emit(result, as_json)
    else:
        emit(result | _draw_seen(picture, cloud, joints, known, empty_table), as_json)


def _joints(live: "LiveCell", cell: "Cell") -> "Joints":
    """A file shows no joints, so whatever reads it takes the arms to be at home."""
    home = cell.model.home
    try:
        joints = live.joints()
    except FoldBackError as error:
        typer.echo(f"foldback: taking the arms to be at home, since {error}", err=True)
        return home
    if abs(cell.model.nearest(joints, home) - home).max() > _AT_HOME:
        typer.echo(
            "foldback: the arms are not at home, where `foldback cloud` will take them to be; "
            "for a scan, run `foldback home` first",
            err=True,
        )
    return joints


def _draw_frame(path: Path, cloud: "Cloud") -> None:
    """The camera's image, or without colour its depth in grey. Unorganised points are plotted."""
    import numpy as np
    from matplotlib.figure import Figure

    from foldback_core.robot.camera_frames import OPTICAL_FROM_BODY

    axes = (figure := Figure(figsize=(9.6, 5.4), layout="tight")).subplots()
    if cloud.points.ndim == 3:
        depth = np.linalg.norm(cloud.points, axis=2)
        axes.imshow(depth if cloud.colors is None else cloud.colors, cmap="gray")
    else:
        x, y, z = (cloud.points @ OPTICAL_FROM_BODY.T if cloud.frame == "body" else cloud.points).T
        axes.scatter(x, -y, 1, z if cloud.colors is None else cloud.colors / 255, linewidths=0)
    axes.set(aspect="equal", xticks=[], yticks=[])
    figure.savefig(data := io.BytesIO(), format="png")
    write_atomically(path, data.getvalue())


def _draw_seen(
    path: Path, cloud: "Cloud", joints: "Joints", cell: "Cell", empty_table: "Cloud | None"
) -> dict[str, Any]:
    """Returns how many of each kind of thing were seen."""
    from foldback_camera.perception import perceive
    from foldback_core.robot.kinematics import hands_in
    from foldback_core.settings import IngestSettings
    from foldback_core.types import RobotState
    from foldback_tools.commands.folding.cloud_picture import write_picture

    state = RobotState(cloud.stamp, joints, hands_in(cell, joints))
    try:
        seen = perceive(cloud, cell, IngestSettings(), state, empty_table)
    except FoldBackError as error:
        _draw_frame(path, cloud)
        raise FoldBackError(error.code, f"the frame is saved, but {error}") from None
    write_picture(path, seen, {})
    return {"pieces": int(seen.pieces.max()), "obstacle_points": len(seen.obstacles)}
