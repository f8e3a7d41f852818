import numpy as np
import pytest
import shapely

from foldback_camera.calibration import board
from foldback_camera.calibration.board_fit import BoardView, register_board
from foldback_camera.calibration.bounds import workspace_under
from foldback_core.cell import CameraPose, Cell
from foldback_core.errors import FoldBackError
from foldback_core.formats.cell_file import load_cell, load_empty_table
from foldback_garments.categories import FOLDING_AREA
from foldback_sim.cell.optics.sensor import DepthSensor
from foldback_sim.cell.scenery.parts import Kind
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene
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


def test_a_board_places_a_camera_that_gets_no_depth_on_the_arms(tmp_path, capfd, monkeypatch):
    def holes(sensor, view, rng):
        return view.kinds == Kind.ROBOT

    monkeypatch.setattr(DepthSensor, "_patchy_holes", holes)
    words = "calibrate", tmp_path / "cell.yaml", "--simulate=0", "--depth=patchy", "--json"
    refused = run(capfd, *words)
    assert (refused.status, "calibrate with --board" in refused.err) == (1, True)
    found = run(capfd, *words, "--board", "--ceiling=0.7").json
    assert found["position_error"] < 0.005 and found["angle_error_degrees"] < 0.3

    cell, table = load_cell(tmp_path / "cell.yaml"), World(Scene(seed=0)).room.table
    assert cell.limits.workspace.high[2] == pytest.approx(min(cell.floor_z) + 0.7, abs=0.001)
    seen, true = shapely.Polygon(cell.edges), shapely.box(*table.low, *table.high)
    assert true.buffer(0.015).contains(seen) and seen.buffer(0.02).contains(FOLDING_AREA)


@pytest.mark.parametrize("quarter_turns", range(4))
def test_the_printed_boards_corners_are_told_apart_however_it_is_turned(quarter_turns):
    image = np.asarray(board.page().convert("RGB").reduce(10))
    marked = np.zeros(image.shape[:2], bool)
    marked[
        tuple(np.rint(1000 * (board.CORNERS[0, :2] + np.divide(board.PAGE, 2)))[::-1].astype(int))
    ] = True
    first = board.find_corners(np.rot90(image, quarter_turns))[0]
    assert first == pytest.approx(np.argwhere(np.rot90(marked, quarter_turns))[0, ::-1], abs=1.5)
    assert board.page_as_pdf().startswith(b"%PDF")


def test_a_board_that_is_never_turned_is_refused():
    views = [BoardView(arm, np.eye(4), board.CORNERS[:, :2]) for arm in (0, 1) * 5]
    with pytest.raises(FoldBackError, match="hardly turned"):
        register_board(views)


def test_the_ceiling_stays_under_a_camera_that_is_over_the_table():
    overhead = Cell(camera=CameraPose(position=(0.7, 0, 0.7)))
    assert [workspace_under(cell, 0.8).high[2] for cell in (Cell(), overhead)] == [0.655, 0.35]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--press-depth=0.05"], "limits.press_depth"),
        (["--set", "latancy=0.1"], "latancy"),
        (["--camera=kinect"], "source"),
        (["--table-only"], "cannot read the cell file"),
        (["--table-only", "--board"], "a whole calibration"),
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
