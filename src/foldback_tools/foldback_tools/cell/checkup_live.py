"""The doctor's checks of the robot and the camera. Import it after `activate`."""

import time
from functools import cache, partial
from pathlib import Path

import numpy as np

from foldback_camera.calibration.procedure import observe
from foldback_camera.calibration.views import valid_points
from foldback_camera.plausibility import fills_the_view
from foldback_camera.stream import CloudStream
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import load_cell, load_empty_table
from foldback_core.space.calibration_check import require_calibrated
from foldback_core.types import ARM_NAMES, ARMS, Observation
from foldback_executor.ros.hazards import gripper_problem, hazard
from foldback_executor.settings import DriverSettings
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.remote.controllers import status_topics
from foldback_tools.cell.checkup import (
    RECALIBRATE,
    CheckFailed,
    Checkup,
    CheckWarning,
    ingest_settings,
)
from foldback_tools.cell.live_cell import ControlledCell, LiveCell
from foldback_tools.cell.usable_area import usable_area

_LEAST_RATE = 2.0
_LEAST_VALID = 0.2
_RATE_SECONDS = 1.0
_LEAST_AREA = 0.3
"""m². A towel needs about this much, in view and in reach."""


def check_links(
    checkup: Checkup, live: LiveCell, cell_file: Path, model: Path | None, driver: DriverSettings
) -> None:
    """Each link in turn, from the bridge to what a fold would see, by the limits of `driver`."""
    if isinstance(live, ControlledCell):
        link = _check_controllers(checkup, live, driver)
    else:
        link = _check_baxter(checkup, live, cell_file, driver)
    camera = (
        "start the camera's driver, or choose the source with --camera and --set (docs/cell.md)"
    )
    checkup.run("clouds", partial(_clouds, live), camera)
    needs: tuple[str, ...] = (link, "clouds", "cell file")
    checkup.run("calibration", partial(_calibration, live, cell_file), RECALIBRATE, needs)
    look = cache(partial(_look, live, cell_file, model))
    needs = (*needs, "empty table", "models", "calibration")
    checkup.run(
        "garment", lambda: _garment(look()), "clear the table of all but the garment", needs
    )
    checkup.run("area", lambda: _area(look(), cell_file), RECALIBRATE, needs)


def _check_baxter(checkup: Checkup, live: LiveCell, cell_file: Path, driver: DriverSettings) -> str:
    """Returns the name of the check that the robot is heard, as does `_check_controllers`."""
    bridge = (
        "start the bridge (docs/baxter.md), and give this shell its ROS_DOMAIN_ID and "
        "RMW_IMPLEMENTATION"
    )
    checkup.run("bridge", partial(_bridge, live), bridge)
    checkup.run(
        "robot",
        partial(_robot, live, driver),
        "clear that, then run `foldback enable`",
        ("bridge",),
    )
    checkup.run("grippers", partial(_grippers, live), "run `foldback enable`", ("bridge",))
    fingers = partial(_fingers, live, cell_file, driver)
    checkup.run("fingers", fingers, RECALIBRATE, ("bridge", "cell file"))
    return "bridge"


def _check_controllers(checkup: Checkup, live: ControlledCell, driver: DriverSettings) -> str:
    names = "correct the names in the cell file's robot section (docs/robots.md)"

    def heard() -> str:
        return f"the states of {live.joints().size} joints and both grippers arrive"

    def served() -> str:
        actions = status_topics(live.robot)
        if absent := [name for name in actions if not live.node.count_publishers(actions[name])]:
            raise FoldBackError(ErrorCode.ROBOT_NOT_READY, f"nothing serves {', '.join(absent)}")
        return f"{len(actions)} actions have a server"

    def running() -> str:
        live.await_hazards()
        live.listener.tare.take(live.listener.forces())
        if found := live.listener.hazard(driver.force_limit):
            raise found
        if not all(arm.running_topic or arm.estop_topic for arm in live.robot.arms):
            remedy = "give each arm a running_topic or an estop_topic, if its driver has one"
            raise CheckWarning(
                "a stop of the robot will be noticed only in the next motion", remedy
            )
        return "running, and not stopped"

    def fingers() -> str:
        left, right = openings = [live.listener.opening(arm) for arm in ARMS]
        detail = f"the left is {left:.0%} open, and the right {right:.0%}"
        if min(openings) < 0.5:
            raise CheckWarning(
                detail, "run `foldback release`; if they are open, swap open and closed"
            )
        return detail

    checkup.run("driver", heard, f"start the robot's driver, or {names}")
    checkup.run("controllers", served, f"spawn the controllers, or {names}", ("driver",))
    checkup.run("robot", running, "clear that on the robot", ("driver",))
    checkup.run("grippers", fingers, names, ("driver",))
    return "driver"


def _bridge(live: LiveCell) -> str:
    live.joints()
    commands = (*topics.JOINT_COMMAND, *topics.GRIPPER_COMMAND, topics.ENABLE)
    if unheard := [each.name for each in commands if not live.node.count_subscribers(each.name)]:
        raise CheckWarning(
            f"the robot's state arrives, but nothing listens on {', '.join(unheard)}",
            "add these to the bridge's topics, unless it opens them on demand",
        )
    return "the robot's state arrives, and the command topics have a listener"


def _robot(live: LiveCell, driver: DriverSettings) -> str:
    errs = live.listener.latest(topics.STATE).error
    live.listener.tare.take(live.listener.forces())
    found = hazard(live.listener, driver.force_limit, error_accepted=True)
    if found and found.code != ErrorCode.GRIPPER_FAULT:
        raise found
    if errs and not driver.accept_robot_error:
        raise CheckFailed(
            "the robot reports an error: see its /diagnostics",
            "run `foldback enable --reset`. If the error stays and is harmless, launch with "
            "accept_robot_error:=true, or ask again with --accept-robot-error",
        )
    if errs:
        raise CheckWarning(
            "enabled, with a standing error that is accepted; a second one would go unnoticed",
            "see the robot's /diagnostics. Goals need the executor's accept_robot_error",
        )
    return "enabled, and not stopped"


def _grippers(live: LiveCell) -> str:
    problems = [
        f"the {ARM_NAMES[arm]} gripper {problem}"
        for arm in ARMS
        if (problem := gripper_problem(live.listener.latest(topics.GRIPPER[arm])))
    ]
    if problems:
        raise FoldBackError(ErrorCode.GRIPPER_FAULT, "; ".join(problems))
    return "both are calibrated"


def _fingers(live: LiveCell, cell_file: Path, driver: DriverSettings) -> str:
    robots, ours = live.fingertip_offset(), load_cell(cell_file).fingertip_offset
    detail = f"fingertip_offset is {robots:.4f} m by the robot and {ours:.4f} m in the cell file"
    if abs(robots - ours) > driver.offset_tolerance:
        raise FoldBackError(ErrorCode.NOT_CALIBRATED, detail)
    return detail


def _clouds(live: LiveCell) -> str:
    cloud = live.cloud()
    valid, total = len(valid_points(cloud)), cloud.points.size // 3
    detail = f"{valid:,} valid points of {total:,}"
    if valid <= _LEAST_VALID * total:
        raise CheckWarning(detail, "uncover and clean the lenses, and light the table")
    if isinstance(live.source, CloudStream):
        time.sleep(_RATE_SECONDS)
        detail += f", at {live.source.rate():.1f} Hz"
        if live.source.rate() < _LEAST_RATE:
            raise CheckWarning(detail, "each look waits for a cloud: lower the camera's resolution")
    if cloud.colors is None:
        raise CheckWarning(
            f"{detail}, without colour", "flat cloth is found by colour: publish rgb"
        )
    return detail


def _calibration(live: LiveCell, cell_file: Path) -> str:
    cell = load_cell(cell_file)
    drift = require_calibrated(observe(live.cloud(), live.joints(), cell), cell)
    if drift.shift is None:
        raise CheckWarning(
            f"{drift}, but no hand shows where the encoders put it",
            f"hold an open hand over the table and ask again; if it is there now, {RECALIBRATE}",
        )
    return str(drift)


def _look(live: LiveCell, cell_file: Path, model: Path | None) -> Observation:
    """Ingest as a fold does: with the policy's settings and the recorded table."""
    cell, empty_table = load_cell(cell_file), load_empty_table(cell_file)
    return observe(live.cloud(), live.joints(), cell, ingest_settings(model), empty_table)


def _garment(seen: Observation) -> str:
    if not seen.garment.any():
        return "a fold would find none; if one lies there, its colour is too like the table's"
    if fills_the_view(seen):
        raise FoldBackError(
            ErrorCode.NO_GARMENT, "what a fold would take for it fills the workspace"
        )
    seen.require_clear_garment()
    (near, right), (far, left) = np.quantile(seen.garment_points[:, :2], [0, 1], axis=0)
    return f"a fold would find one from x {near:.2f} to {far:.2f}, y {right:.2f} to {left:.2f} m"


def _area(seen: Observation, cell_file: Path) -> str:
    area = usable_area(seen, load_cell(cell_file))
    detail = f"{area.square_metres:.2f} square metres are in view and in reach\n{area.chart()}"
    if area.square_metres < _LEAST_AREA:
        raise CheckWarning(detail, f"send the arms home, or aim the camera anew and {RECALIBRATE}")
    return detail
