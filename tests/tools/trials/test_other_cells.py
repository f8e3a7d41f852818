"""The shipped policy and the calibration, in cells that are not Baxter's usual one."""

import pytest

from foldback_core.formats.cell_file import load_cell
from support.command import run


@pytest.mark.parametrize("cell", ["--robot=ur5e-pair", "--camera=overhead"])
def test_a_towel_is_folded_after_a_slip(capfd, cell):
    scene = ("--size=0.35x0.55", "--slip=one", "--faults=off", "--trials=1", "--neat-only")
    [trial] = run(capfd, "eval", cell, *scene, "--json").json["results"]
    assert (trial["error_code"], trial["neat"], trial["retries"]) == ("NONE", True, 1)


def test_two_ur5e_arms_calibrate_the_camera(capfd, tmp_path):
    file = tmp_path / "cell.yaml"
    found = run(capfd, "calibrate", file, "--robot=ur5e-pair", "--simulate=1", "--json").json
    assert found["position_error"] < 0.006 and found["angle_error_degrees"] < 0.5
    assert load_cell(file).model.name == "ur5e-pair"
    done = run(capfd, "calibrate", file, "--robot=baxter")
    assert (done.status, "is a cell of ur5e-pair" in done.err) == (2, True)
