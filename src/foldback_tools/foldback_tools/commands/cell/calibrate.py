"""`foldback calibrate`: measure a cell, and write its file."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.formats.files import write_atomically
from foldback_sim.scene import Scene
from foldback_tools.commands import live_options
from foldback_tools.commands.options import AsJson, emit
from foldback_tools.commands.robot_options import Timeout
from foldback_tools.commands.scene_options import (
    ArmMeshes,
    Clutter,
    Depth,
    Photos,
    Visitor,
    scene_from,
)

if TYPE_CHECKING:
    from foldback_camera.calibration.procedure import Calibration, Station
    from foldback_camera.calibration.steps import Step
    from foldback_camera.settings import SourceSettings
    from foldback_core.cell import Cell

    _Measure = Callable[[Station, Cell], Calibration]

_File = Annotated[
    Path, typer.Argument(help="The cell file. An existing one keeps its robot and limits.")
]
_PressDepth = Annotated[
    float | None, typer.Option(help="How far below its floor a fingertip may be sent, 0 to 0.03 m.")
]
_TableOnly = Annotated[
    bool, typer.Option("--table-only", help="Only record the empty table again.")
]
_Board = Annotated[
    bool, typer.Option("--board", help="Use a printed board, for arms that give no depth.")
]
_Ceiling = Annotated[
    float | None,
    typer.Option(metavar="M", min=0.3, max=1.5, help="How high over the table fingertips may go."),
]
_Simulate = Annotated[
    int | None,
    typer.Option(metavar="SEED", help="Calibrate the simulated cell, and report the error."),
]


def calibrate(
    file: _File = Path("cell.yaml"),
    press_depth: _PressDepth = None,
    table_only: _TableOnly = False,
    board: _Board = False,
    ceiling: _Ceiling = None,
    simulate: _Simulate = None,
    camera: live_options.Camera = "topic",
    overrides: live_options.CameraOverrides = None,
    robot: live_options.Robot = None,
    arm_meshes: ArmMeshes = "",
    depth: Depth = None,
    photos: Photos = "",
    clutter: Clutter = 0,
    visitor: Visitor = "none",
    timeout: Timeout = 5,
    as_json: AsJson = False,
) -> None:
    """Find the camera, the table and each arm's floor, while you guide the arms by hand."""
    from foldback_camera.calibration.procedure import calibrate_cell
    from foldback_core.formats.cell_file import save_cell, save_empty_table

    source = live_options.camera_from(camera, overrides)
    if simulate is not None and (table_only or file.exists()):
        raise bad_input(f"--simulate writes only a whole new cell file; name one other than {file}")
    if simulate is None and (arm_meshes or depth or photos or clutter or visitor != "none"):
        raise bad_input("--arm-meshes, --depth, --photos, --clutter and --visitor need --simulate")
    if table_only and (board or ceiling):
        raise bad_input("--board and --ceiling are for a whole calibration, not for --table-only")
    start = _starting_cell(file, table_only, press_depth, robot)
    measure: _Measure = partial(calibrate_cell, board=board, ceiling=ceiling)
    if board and simulate is None:
        _offer_board(file.with_suffix(".board.pdf"))
    extra: dict[str, Any] = {}
    if simulate is None:
        found = _on_the_robot(start, measure, table_only, source, timeout)
    else:
        scene = scene_from(
            seed=simulate,
            robot=robot or "baxter",
            arm_meshes=arm_meshes,
            depth=depth,
            photos=photos,
            clutter=clutter,
            visitor=visitor,
        )
        found, extra = _in_simulation(start, measure, scene)
    save_empty_table(found.empty_table, file)
    if not table_only or press_depth is not None:
        save_cell(found.cell, file)
    cell = found.cell.model_dump(mode="json", exclude={"limits"})
    result = {"cell_file": str(file), **cell.pop("camera"), "fingertips": found.fingertips, **cell}
    result["ceiling"] = round(found.cell.limits.workspace.high[2] - min(found.cell.floor_z), 3)
    emit(result | extra, as_json)


def _starting_cell(
    file: Path, must_exist: bool, press_depth: float | None, robot: str | None
) -> "Cell":
    """Refuses now whatever would otherwise waste the operator's work at the end."""
    from foldback_core.cell import Cell
    from foldback_core.formats.cell_file import cell_of_robot, load_cell

    if not os.access(folder := file.resolve().parent, os.W_OK) or not folder.is_dir():
        raise bad_input(f"cannot write {file}: {folder} is not a folder that you may write to")
    if must_exist or file.exists():
        live_options.require_robot(cell := load_cell(file, measured=must_exist), robot, file)
    else:
        cell = cell_of_robot(robot or "baxter")
    values = cell.model_dump()
    if press_depth is not None:
        values["limits"]["press_depth"] = press_depth
    return Cell.parse(values, "--press-depth")


def _offer_board(path: Path) -> None:
    from foldback_camera.calibration.board import page_as_pdf

    if not path.exists():
        write_atomically(path, page_as_pdf())
    typer.echo(f"Print {path} on matt paper, and glue it flat to stiff card.", err=True)


def _ask(step: "Step", baxter: bool = True) -> None:
    from foldback_camera.calibration.steps import without_baxter

    text = step.text if baxter else without_baxter(step.text)
    typer.echo(f"\n{text}\nPress Enter when done: ", nl=False, err=True)
    if not sys.stdin.readline():
        raise FoldBackError(ErrorCode.CANCELED, "the input ended; nothing was written")


def _on_the_robot(
    cell: "Cell", measure: "_Measure", table_only: bool, source: "SourceSettings", timeout: float
) -> "Calibration":
    from foldback_ros.bringup.workspace import activate

    activate()
    from foldback_camera.calibration.procedure import Station, record_table
    from foldback_tools.cell.live_cell import connect

    with connect("calibrate", source, timeout, robot=cell.controlled) as live:
        station = Station(partial(_ask, baxter=not cell.controlled), live.joints, live.cloud)
        if table_only:
            return record_table(station, cell)
        values = cell.model_dump() | {"fingertip_offset": live.fingertip_offset()}
        return measure(station, cell.parse(values, "the robot's endpoint"))


def _in_simulation(
    cell: "Cell", measure: "_Measure", scene: Scene
) -> tuple["Calibration", dict[str, Any]]:
    from foldback_tools.cell.simulated_operator import SimulatedOperator

    operator = SimulatedOperator(scene)
    found = measure(operator.station(), cell)
    distance, degrees = operator.error_of(found.cell.camera)
    return found, {"position_error": round(distance, 5), "angle_error_degrees": round(degrees, 3)}
