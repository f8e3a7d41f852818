"""`foldback calibrate` and `foldback doctor`, over the topics of a real cell."""

import io

import pytest
from PIL import Image

from foldback_camera.calibration import steps
from foldback_core.cell import CameraPose, Cell, Limits
from foldback_core.formats.cell_file import load_cell, save_cell
from foldback_executor.settings import DriverSettings
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.nodes.running import background_node
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.cell.simulated_operator import SimulatedOperator
from support.command import run
from support.guided_cell import GuidedCell

PATIENT = ("--timeout=30", "--set", "cloud_timeout=30", "--set", "latency=0")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "cell.yaml"


def examine(capfd, *words):
    done = run(capfd, "doctor", *words, "--json")
    assert done.status == (0 if done.json["ready"] else 1)
    checks = {check["check"]: check for check in done.json["checks"]}
    assert all(c["remedy"] for c in checks.values() if c["status"] in ("failed", "warning"))
    return checks


def having(checks, status):
    return {name for name, check in checks.items() if check["status"] == status}


def test_an_operator_calibrates_a_cell_that_the_doctor_then_passes(probe, file, capfd, monkeypatch):
    operator = SimulatedOperator(Scene(seed=5))
    cell, script = GuidedCell(probe, operator.world), [steps.CLEAR, *steps.SHOW, *steps.TOUCH]
    commands = (*topics.JOINT_COMMAND, *topics.GRIPPER_COMMAND, topics.ENABLE, topics.RESET)

    class Keyboard(io.StringIO):
        def readline(self):
            assert not any(probe.count_publishers(topic.name) for topic in commands)
            operator.ask(script.pop(0))
            cell.look()
            cell.await_reports(3)
            return "\n"

    wrong = CameraPose(position=(0, 1, 2), quaternion=(0, 0, 0, 1))
    save_cell(Cell(camera=wrong, fingertip_offset=0.1, limits=Limits(stretch=0.02)), file)
    monkeypatch.setattr("sys.stdin", Keyboard())
    done = run(capfd, "calibrate", file, *PATIENT, "--json")
    assert (done.status, script) == (0, []), done.err
    found = load_cell(file)
    distance, degrees = operator.error_of(found.camera)
    assert distance < 0.005 and degrees < 0.5
    assert (found.fingertip_offset, found.limits.stretch) == (0.1577, 0.02)

    operator.ask(steps.SHOW[9])
    cell.look()
    checks = examine(capfd, file, *PATIENT)
    # A loaded machine may bring the clouds' rate down to a warning.
    assert set(checks) - having(checks, "ok") <= {"clouds", "commissioned"}, checks
    assert checks["commissioned"]["detail"] == "not done: stop, hover, pinch, lifts, fold"
    assert not having(checks, "failed")


def test_an_abandoned_calibration_writes_nothing(probe, file, capfd, monkeypatch):
    GuidedCell(probe, SimulatedOperator(Scene(seed=0)).world)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    done = run(capfd, "calibrate", file, *PATIENT)
    assert (done.status, list(file.parent.iterdir())) == (1, [])
    assert "nothing was written" in done.err


def test_the_doctor_names_each_broken_link(probe, file, capfd):
    cell = GuidedCell(probe, SimulatedOperator(Scene(seed=0), CameraPose()).world)
    cell.state.stopped, cell.grippers[1].calibrated = True, 2
    save_cell(Cell(camera=CameraPose(position=(1.525, -0.139, 0.45)), fingertip_offset=0.12), file)
    checks = examine(capfd, file, "--model", file.parent, *PATIENT)
    assert having(checks, "failed") == {"models", "robot", "grippers", "fingers", "calibration"}
    assert checks["grippers"]["detail"] == "the right gripper is not calibrated"
    assert "the table 30 mm" in checks["calibration"]["detail"]
    assert checks["empty table"]["status"] == "warning"


def test_a_standing_error_fails_the_doctor_until_it_is_accepted(probe, file, capfd):
    cell = GuidedCell(probe, SimulatedOperator(Scene(seed=0)).world)
    cell.state.error = True

    def robot(*flags):
        unchecked = (
            "--model",
            file.parent,
            "--set",
            "cloud_topic=/none",
            "--set",
            "cloud_timeout=0.1",
        )
        return examine(capfd, file, "--timeout=30", *unchecked, *flags)["robot"]

    refused = robot()
    assert refused["status"] == "failed" and "--accept-robot-error" in refused["remedy"]
    assert robot("--accept-robot-error")["status"] == "warning"
    with background_node("executor", "two") as executor:
        executor.declare_parameters(
            "", DriverSettings(accept_robot_error=True).model_dump().items()
        )
        assert robot("--namespace", "two")["status"] == "warning"
        cell.state.enabled = False
        assert "disabled" in robot("--namespace", "two")["detail"]


def test_with_nothing_connected_the_doctor_still_answers(domain, file, capfd):
    checks = examine(capfd, file, "--timeout=1", "--set", "cloud_timeout=0.1")
    assert having(checks, "failed") == {"cell file", "bridge", "clouds"}
    assert having(checks, "skipped") >= {"robot", "grippers", "calibration"}


def test_a_captured_frame_is_a_scan_and_is_never_overwritten(probe, file, capfd):
    world, scan = World(Scene(seed=0, garment="pants")), file.with_name("scan.pcd")
    GuidedCell(probe, world)
    save_cell(world.cell, file)
    done = run(capfd, "capture", scan, "--cell", file, *PATIENT, "--json")
    assert (done.json["frame"], done.json["pieces"], done.err) == ("base", 1, "")
    assert (40, 190, 90) in {
        color for _, color in Image.open(done.json["picture"]).getcolors(10**6)
    }
    assert run(capfd, "cloud", scan, "--cell", file, "--json").json["category"] == "pants"
    again = run(capfd, "capture", scan, *PATIENT)
    assert (again.status, "scan.pcd exists" in again.err) == (2, True)

    raw = run(capfd, "capture", file.with_name("raw.pcd"), *PATIENT, "--json").json
    seen = run(capfd, "cloud", raw["file"], "--frame", raw["frame"], "--cell", file, "--json")
    assert seen.json["category"] == "pants" and Image.open(raw["picture"]).size == (960, 540)
