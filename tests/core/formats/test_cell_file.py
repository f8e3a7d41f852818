import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import (
    empty_table_path,
    load_cell,
    load_empty_table,
    save_cell,
    save_empty_table,
)
from foldback_core.types import Cloud
from support.spoiling import QUICK, result_or_one_line, spoilt

FIXTURE = Path(__file__).parents[2] / "fixtures/cell_v1.yaml"
TEXT = FIXTURE.read_text()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cell.yaml"


def refusal(read, path):
    with pytest.raises(FoldBackError) as raised:
        read(path)
    assert raised.value.code == ErrorCode.BAD_INPUT
    assert "\n" not in raised.value.message
    return raised.value.message


def workspace(least_x, least_z, most_z):
    return f"workspace: {{low: [{least_x}, -0.7, {least_z}], high: [1.1, 0.7, {most_z}]}}"


def test_a_wrong_floor_does_not_keep_a_cell_from_being_calibrated_again(path):
    path.write_text(TEXT.replace("-0.151", "-0.251"))
    assert load_cell(path, measured=False).limits.press_depth == 0.01


def test_a_floor_may_be_touched_anywhere_on_a_sloping_table(path):
    save_cell(cell := Cell(table=(0.1, 0, -0.2), floor_z=(-0.17, -0.09)), path)
    assert load_cell(path) == cell


def test_version_1_loads():
    cell = load_cell(FIXTURE)
    assert cell.camera.position == (1.48, -0.12, 0.44)
    assert cell.floor_z == (-0.151, -0.148)
    assert (cell.fingertip_offset, cell.limits.press_depth) == (0.12, 0.01)
    assert cell.limits.workspace == Cell().limits.workspace


def test_a_saved_cell_loads_the_same(path):
    save_cell(load_cell(FIXTURE), path)
    assert load_cell(path) == load_cell(FIXTURE)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_loads_the_same(path, encoding):
    path.write_text("# Café\n" + TEXT.replace("0.002", "2e-3"), encoding, newline="\r\n")
    assert load_cell(path) == load_cell(FIXTURE)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("press_depth", "pres_depth", "limits.pres_depth (did you mean press_depth?)"),
        ("press_depth: 0.01", "press_depth: 0.5", "limits.press_depth"),
        ("press_depth: 0.01", "press_depth: no", "limits.press_depth"),
        ("press_depth: 0.01", "press_depth:", "limits.press_depth"),
        ("offset: 0.12", "offset: 0,12", "fingertip_offset"),
        ("-0.151", ".nan", "first value of floor_z is .nan, and must be a number"),
        ("-0.151", "nan", "first value of floor_z is nan, and must be a finite number"),
        ("[1.48,", "[1480,", "first value of camera.position is 1480, and must be at most 5 (m)"),
        ("0.012, 0.8039, 0.03, -0.5939", "0, 0, 0, 0", "camera.quaternion"),
        ("floor_z: [-0.151, -0.148]\n", "", "missing floor_z"),
        ("  position: [1.48, -0.12, 0.44]\n", "", "missing camera.position"),
        ("limits:", "floor_z: [0, 0]\nlimits:", "line 9: floor_z is set twice"),
        ("  residual", "\tresidual", "same number of spaces, not by tabs"),
        ("offset: 0.12", "offset:0.12", "a space after the colon"),
        ("-0.148]", "-0.148", "line 7 to 8"),
        ("-0.151", "-0.251", "floor_z puts the left arm's floor at -0.251 m, 9 cm under"),
        ("-0.148]", "0.148]", "right arm's floor at 0.148 m, 27 cm over"),
        ("-0.12, 0.44]", "-0.12, -0.44]", "camera.position has z = -0.44 m, which is under"),
        ("press_depth: 0.01", workspace(0.2, -0.3, 80), "workspace.high has z = 80 m"),
        ("press_depth: 0.01", workspace(-22, -0.3, 0.8), "workspace.low has x = -22 m"),
        ("press_depth: 0.01", workspace(0.2, 0.3, 0.8), "workspace spans z = 0.3 to 0.8 m"),
        ("press_depth: 0.01", workspace(0.2, -0.3, -0.1), "workspace spans z = -0.3 to -0.1 m"),
        ("limits:", "robot:\n  name: baxter\n  left:\nlimits:", "robot.left has nothing under it"),
        ("limits:", "robot: {urdf: ~no_such_user/a.urdf}\nlimits:", "no user no_such_user"),
        ("version: 1", "version: 2", "version is 2"),
        ("version: 1", "", "version is missing"),
    ],
)
def test_a_bad_setting_is_refused_by_name(path, old, new, named):
    path.write_text(TEXT.replace(old, new))
    assert named in refusal(load_cell, path)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"version: 1", "missing camera.position, camera.quaternion, table, floor_z"),
        (b"", "is empty"),
        (b"- 1", "holds no settings"),
        (b"\x80\x00", "not YAML"),
        (b"[" * 5000, "not YAML"),
        (b"#" * 70_000, "70,000 bytes"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_a_file_without_a_calibration_never_becomes_the_simulated_cell(path, contents, cause):
    path.write_bytes(contents)
    assert cause in refusal(load_cell, path)


def test_a_missing_file_or_a_folder_is_refused(path):
    assert "No such file" in refusal(load_cell, path)
    assert "not a file" in refusal(load_cell, path.parent)


def test_a_failed_save_keeps_the_old_file(path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path.write_text(TEXT)
    monkeypatch.setattr(os, "fsync", full)
    assert "No space" in refusal(lambda path: save_cell(Cell(), path), path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == TEXT


def test_the_empty_table_of_version_1_loads_and_saves(path):
    cloud = load_empty_table(FIXTURE)
    assert (cloud.frame, cloud.points.shape) == ("body", (2, 2, 3))
    assert cloud.colors[1, 1].tolist() == [9, 10, 11]
    assert load_empty_table(path) is None
    save_empty_table(Cloud(cloud.points, None, "optical"), path)
    again = load_empty_table(path)
    np.testing.assert_array_equal(again.points, cloud.points)
    assert (again.frame, again.colors) == ("optical", None)


def test_a_cut_empty_table_says_how_to_record_another(path):
    shutil.copy(empty_table_path(FIXTURE), empty_table_path(path))
    os.truncate(empty_table_path(path), 300)
    assert "--table-only" in refusal(load_empty_table, path)


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.12\nlimits:", "0.12\t# m\nlimits:\t"), (": ", ":\t"), ("\n  ", "\n\t"), (" ", "\xa0")],
)
def test_tabs_and_no_break_spaces_count_as_spaces(path, old, new):
    assert old in TEXT
    path.write_text(TEXT.replace(old, new), "utf-8")
    assert load_cell(path) == load_cell(FIXTURE)


@pytest.mark.parametrize("rest", ["# press_depth", "workspace:\n  # press_depth"])
def test_a_group_whose_lines_are_commented_out_has_its_defaults(path, rest):
    path.write_text(TEXT.replace("press_depth", rest))
    assert load_cell(path).limits == Cell().limits


def test_a_file_in_another_encoding_is_told_how_to_be_saved(path):
    path.write_text("#\n# Höhe\n" + TEXT, "cp1252")
    assert all(words in refusal(load_cell, path) for words in ("line 2", "save the file as UTF-8"))


@QUICK
@given(data=spoilt(TEXT.encode()))
def test_any_file_gives_a_measured_cell_or_one_line(path, data):
    if cell := result_or_one_line(load_cell, path, data):
        assert {"camera", "table", "floor_z", "fingertip_offset"} <= cell.model_fields_set


@QUICK
@given(data=spoilt(empty_table_path(FIXTURE).read_bytes()))
def test_any_empty_table_gives_a_cloud_or_one_line(path, data):
    if cloud := result_or_one_line(lambda _: load_empty_table(path), empty_table_path(path), data):
        assert cloud.points.shape == (2, 2, 3)


def test_the_place_aside_is_written_only_if_it_is_set(tmp_path):
    for aside in (None, (0.7, -0.5)):
        save_cell(Cell(aside=aside), path := tmp_path / "cell.yaml")
        assert load_cell(path).aside == aside and ("aside" in path.read_text()) == bool(aside)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("edges: [[0, 0], [1, 0], [2, 0]]", "along one line"),
        ("edges: [[0, 0], [1, 0]]", "edges"),
        ("edges: [[0, -1], [1, -1], [1, 0.5], [0, 0.5]]\naside: [0.6, 0.45]", "inside the table's"),
    ],
)
def test_edges_that_hold_no_table_or_no_aside_are_refused(tmp_path, line, cause):
    save_cell(Cell(), file := tmp_path / "cell.yaml")
    file.write_text(f"{file.read_text()}{line}\n")
    with pytest.raises(FoldBackError, match=cause):
        load_cell(file)
