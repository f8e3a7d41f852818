"""`foldback commission`, on the simulated cell in one process."""

from pathlib import Path

import pytest

from foldback_core.formats.cell_file import load_cell, save_cell
from foldback_learn.model_files import save_model
from foldback_monitor.monitor import SHIPPED, read_monitor
from foldback_policy import model_files
from foldback_ros.bringup.graph import cell_nodes
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
from foldback_tools.cell.checkup import Checkup, check_files
from foldback_tools.cell.commissioning.local_rig import LocalRig
from foldback_tools.cell.commissioning.record import Record, record_path
from foldback_tools.cell.commissioning.scripted_operator import ScriptedOperator
from support.command import run

SEED = 3


def calibrated(folder, floor_errors=(0, 0), robot="baxter"):
    """The file of the simulated cell, and its true floors."""
    cell = World(Scene(seed=SEED, robot=robot)).cell
    floors = tuple(floor + error for floor, error in zip(cell.floor_z, floor_errors, strict=True))
    save_cell(cell.model_copy(update={"floor_z": floors}), folder / "cell.yaml")
    return folder / "cell.yaml", cell.floor_z


def commission(capfd, file, *flags):
    done = run(capfd, "commission", file, f"--simulate={SEED}", "--lifts=8", "--json", *flags)
    done.steps = {step["step"]: step for step in done.json["steps"]} if done.json else {}
    done.statuses = [step["status"] for step in done.steps.values()]
    return done


def doctors_word(file, model=None):
    check_files(checkup := Checkup(lambda _: None), file, model)
    return checkup.findings["commissioned"].detail


def blind_model(folder):
    """The shipped policy, with a monitor that takes every lift for held."""
    info, classifier = read_monitor(SHIPPED)
    classifier.head[-1].weight.zero_()
    classifier.head[-1].bias.fill_(5)
    save_model(folder, info, classifier)
    for file in filter(Path.is_file, model_files.SHIPPED.iterdir()):
        (folder / file.name).symlink_to(file)
    return folder


def test_wrong_floors_and_a_blind_monitor_are_mended_and_the_nodes_then_use_both(tmp_path, capfd):
    file, floors = calibrated(tmp_path, (0.008, -0.008), "ur5e-pair")
    model = blind_model(tmp_path / "model")
    done = commission(capfd, file, "--model", model, "--lifts=10")
    assert done.statuses == ["passed", "passed", "mended", "mended", "passed"], done.steps
    assert (done.status, done.json["ready"]) == (0, True)
    assert load_cell(file).floor_z == pytest.approx(floors, abs=0.003)
    before = done.steps["lifts"]["found"]["before_fitting"]
    assert before["missed"] == before["empty"] >= 10

    def monitor_with(model):
        return cell_nodes(str(file), model=str(model))[2].parameters.get("model")

    assert (monitor_with(model), monitor_with("")) == (str(tmp_path / "cell.monitor"), None)
    assert doctors_word(file, model) == "every step is done, but only in simulation"
    assert doctors_word(file).startswith("not done: lifts, fold")
    save_cell(load_cell(file).model_copy(update={"floor_z": floors}), file)
    assert doctors_word(file, model).startswith("not done: hover, pinch, lifts, fold")


def test_an_interrupted_step_changes_nothing_and_is_where_it_goes_on(tmp_path, capfd, monkeypatch):
    file, _ = calibrated(tmp_path, (0.008, 0.008))
    written, asked, confirm = file.read_bytes(), [], ScriptedOperator.confirm

    def until_the_right_hand_pinches(operator, question):
        asked.append(question.kind)
        if (question.kind, question.arms) == ("holds", (1,)):
            raise KeyboardInterrupt
        return confirm(operator, question)

    monkeypatch.setattr(ScriptedOperator, "confirm", until_the_right_hand_pinches)
    assert commission(capfd, file).status == 130
    assert file.read_bytes() == written
    assert doctors_word(file) == "not done: pinch, lifts, fold"
    asked.clear()
    commission(capfd, file)
    assert set(asked) == {"touches", "holds"}


def test_a_floor_that_is_far_out_fails_before_a_finger_comes_down(tmp_path, capfd):
    file, _ = calibrated(tmp_path, (0, -0.022))
    done = commission(capfd, file)
    assert (done.status, done.statuses) == (1, ["passed", "failed", *["not done"] * 3])
    assert done.steps["hover"]["error_code"] == "NOT_CALIBRATED"
    assert "the right hand is not 3 cm over the table" in doctors_word(file)


def test_an_e_stop_that_the_robot_does_not_report_fails(tmp_path, capfd, monkeypatch):
    monkeypatch.setattr(LocalRig, "press_stop_soon", lambda rig: None)
    monkeypatch.setattr("foldback_tools.cell.commissioning.stop._SECONDS", 2)
    done = commission(capfd, calibrated(tmp_path)[0])
    assert (done.json["ready"], done.statuses[:2]) == (False, ["failed", "not done"])


@pytest.mark.parametrize(
    ("record", "flags", "cause"),
    [
        ('{"steps": {"stop": {"status": "passed"}}}', [], "is of a real robot"),
        ("{", [], "is damaged"),
        ('{"version": 2}', [], "version"),
        ("{}", ["--redo=all"], "choose from stop, hover"),
        ("{}", ["--robot=ur5e-pair"], "is a cell of baxter"),
        ("{}", ["--model=nowhere"], "cannot use the model"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, capfd, record, flags, cause):
    file, _ = calibrated(tmp_path)
    record_path(file).write_text(record)
    done = commission(capfd, file, *flags)
    assert (done.status, cause in done.err) == (2, True), done.err
    assert record_path(file).read_text() == record


def test_the_first_record_still_opens():
    record = Record.read(Path(__file__).parents[2] / "fixtures/commissioned_v1.yaml")
    assert record.steps["lifts"].found["held"] == 20
