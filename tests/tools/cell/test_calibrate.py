import pytest

from foldback_core.formats.cell_file import load_cell, load_empty_table
from support.command import run


def test_the_simulated_camera_is_recovered_and_written(tmp_path, capfd):
    file = tmp_path / "cell.yaml"
    found = run(capfd, "calibrate", file, "--simulate=0", "--press-depth=0.01", "--json").json
    assert found["position_error"] < 0.005
    assert found["angle_error_degrees"] < 0.5
    cell = load_cell(file)
    assert list(cell.camera.position) == found["position"]
    assert 0 < cell.camera.residual < 0.005
    assert cell.limits.press_depth == 0.01
    assert load_empty_table(file).points.shape in ((360, 640, 3), (256, 448, 3))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--press-depth=0.05"], "limits.press_depth"),
        (["--set", "latancy=0.1"], "latancy"),
        (["--camera=kinect"], "source"),
        (["--table-only"], "cannot read the cell file"),
        (["nowhere/cell.yaml"], "cannot write"),
        (["notes.yaml"], "holds no settings"),
        (["notes.yaml", "--simulate=0"], "only a whole new cell file"),
    ],
)
def test_bad_input_is_refused_before_the_operator_starts(
    tmp_path, monkeypatch, capfd, words, cause
):
    monkeypatch.chdir(tmp_path)
    (notes := tmp_path / "notes.yaml").write_text("mine")
    refused = run(capfd, "calibrate", *words)
    assert refused.status == 2
    assert cause in refused.err
    assert (list(tmp_path.iterdir()), notes.read_text()) == ([notes], "mine")
