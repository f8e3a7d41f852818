"""`foldback doctor`: check each link of a cell."""

from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foldback_core.errors import FoldBackError
from foldback_ros.bringup.graph import NAMESPACE
from foldback_tools.commands import live_options
from foldback_tools.commands.options import AsJson, Model, emit
from foldback_tools.commands.robot_options import Namespace, Timeout

if TYPE_CHECKING:
    from foldback_core.cell import Cell
    from foldback_tools.cell.checkup import Finding

_AcceptError = Annotated[
    bool, typer.Option("--accept-robot-error", help="Only warn of a standing robot error.")
]


def doctor(
    file: Annotated[Path, typer.Argument(help="The cell file.")] = Path("cell.yaml"),
    model: Model = None,
    camera: live_options.Camera = "topic",
    overrides: live_options.CameraOverrides = None,
    timeout: Timeout = 5,
    as_json: AsJson = False,
    accept_robot_error: _AcceptError = False,
    namespace: Namespace = NAMESPACE,
    robot: live_options.Robot = None,
) -> None:
    """Check the bridge, robot, grippers, camera, calibration and models. Nothing moves.

    The robot must be heard and enabled, with calibrated grippers, and with its endpoint within 1 cm
    of `fingertip_offset`. Clouds must arrive at 2 Hz or more, in colour, with a fifth of their
    points valid. At least 0.3 square metres of the table must be both in view and in reach. It only
    warns of a cell that is not commissioned. Since it sends nothing, it cannot tell whether
    commands reach the robot.

    Keys: `ready` and `checks`. The exit status is 1 if a check has failed.
    """
    from foldback_tools.cell.checkup import Checkup, check_files

    source = live_options.camera_from(camera, overrides)
    controlled = _cell(file, robot).controlled
    checkup = Checkup(lambda finding: None if as_json else _show(finding))
    check_files(checkup, file, model)
    if checkup.run("ros", _load_ros, "run `make setup`, with your ROS 2 sourced"):
        from foldback_executor.ros.running_settings import running_settings
        from foldback_tools.cell.checkup_live import check_links
        from foldback_tools.cell.live_cell import connect

        with connect("doctor", source, timeout, robot=controlled) as live:
            driver = running_settings(live.node, namespace, timeout)
            if accept_robot_error:
                driver = driver.model_copy(update={"accept_robot_error": True})
            check_links(checkup, live, file, model, driver)
    findings = checkup.findings.values()
    ready = all(finding.status != "failed" for finding in findings)
    if as_json:
        emit({"ready": ready, "checks": [asdict(finding) for finding in findings]}, as_json)
    raise typer.Exit(0 if ready else 1)


def _cell(file: Path, robot: str | None) -> "Cell":
    """Which robot to listen for. What is wrong with the file is a finding, and not an error."""
    from foldback_core.formats.cell_file import cell_of_robot

    try:
        found = cell_of_robot(str(file.absolute()))
    except FoldBackError:
        return cell_of_robot(robot or "baxter")
    live_options.require_robot(found, robot, file)
    return found


def _load_ros() -> str:
    from foldback_ros.bringup.workspace import activate

    activate()
    import_module("foldback_ros.messages.baxter_topics")
    return "rclpy, foldback_msgs and baxter_core_msgs are installed"


def _show(finding: "Finding") -> None:
    detail = finding.detail.replace("\n", "\n" + " " * 22)
    typer.echo(f"{finding.status:<8} {finding.check:<12} {detail}")
    if finding.remedy:
        typer.echo(f"{'':<21} To mend: {finding.remedy}")
