import re

import numpy as np
import pytest
from hypothesis import given

from foldback_core.errors import FoldBackError
from foldback_tools.data.exchange.pose_table import MAX_BYTES, read_pose_table
from support import made_recordings as made
from support.outside_formats import EPOCH, csv_text, pose_rows
from support.spoiling import QUICK, result_or_one_line, spoilt

CLEAN = csv_text(pose_rows())
HEADER, BODY = CLEAN.split("\n", 1)
SAVED = {
    "clean": CLEAN,
    "semicolons": csv_text(pose_rows(), ";"),
    "tabs": csv_text(pose_rows(), "\t"),
    "decimal commas": csv_text(pose_rows(), ";").replace(".", ","),
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "upper case": CLEAN.upper(),
    "worded header": HEADER.title().replace("_", " ").replace(",", ", ") + "\n" + BODY,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,,,\n"),
    "title": 'Towel "3, time of day\n\n' + CLEAN,
    "excel's hint": "sep=;\n" + csv_text(pose_rows(), ";"),
    "other columns": "".join(f"n,{line},\n" for line in CLEAN.splitlines()),
    "header again": CLEAN + HEADER,
    "sorted backward": csv_text(pose_rows()[::-1]),
    "true and false": CLEAN.replace(",1.0", ",TRUE").replace(",0.0", ",FALSE"),
    "grouped digits": re.sub(r",(\d{19}),", lambda time: f',"{int(time[1]):,}",', CLEAN),
    "text times": re.sub(r",(\d{19}),", r",'\1,", CLEAN),
}


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "poses.csv").write_bytes(text.encode(encoding))
    return read_pose_table(path)


@pytest.mark.parametrize("how", SAVED)
def test_a_table_as_people_save_it_keeps_every_digit(tmp_path, how):
    stamps, hands = read(tmp_path, SAVED[how])
    assert stamps.tolist() == [EPOCH + 240_000_000 * row for row in range(made.STEPS + 1)]
    np.testing.assert_array_equal(hands, made.hands())


def test_missing_values_are_nan(tmp_path):
    rows = pose_rows()
    rows[3] |= {"left_pos": "nan", "right_gripper": ""}
    rows[4]["right_ori"]["w"] = float("nan")
    missing = np.argwhere(np.isnan(read(tmp_path, csv_text(rows))[1])).tolist()
    assert missing == [[3, 0, 0], [3, 0, 1], [3, 0, 2], [3, 1, 7], [4, 1, 6]]


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("time", "1.72227E+18", "a spreadsheet rounds them"),
        ("time", "29/07/2024 15:52", "whole nanoseconds"),
        ("time", "9" * 30, "whole nanoseconds"),
        ("left_gripper", "100", r"0 \(open\) to 1"),
        ("left_pos", "{'x': 1, 'y': 2}", "x, y and z"),
        ("left_pos", "{'x': 1 + 1, 'y': 2, 'z': 3}", "x, y and z"),
        ("left_pos", "[" * 900, "x, y and z"),
        ("left_pos", "-" * 900 + "1", "x, y and z"),
    ],
)
def test_a_bad_cell_is_named_by_line_and_column(tmp_path, column, cell, cause):
    rows = pose_rows()
    rows[3][column] = cell
    with pytest.raises(FoldBackError, match=f"poses.csv, line 5: {column} is .*{cause}"):
        read(tmp_path, csv_text(rows))


def test_a_cell_is_never_evaluated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pose_rows()
    rows[0]["left_pos"] = "{'x': open('ran', 'w').write('1'), 'y': 0, 'z': 0}"
    with pytest.raises(FoldBackError, match="line 2"):
        read(tmp_path, csv_text(rows))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (CLEAN, "utf-16", "not UTF-8"),
        (CLEAN.replace("right_ori", "other"), "utf-8", "no column right_ori"),
        (CLEAN.replace("\n", ",time\n", 1), "utf-8", "time twice"),
        (CLEAN[:-150], "utf-8", "line 28 has . cells"),
        (CLEAN.replace(",1.0", ",1,0"), "utf-8", "line 10 has 8 cells"),
        (HEADER, "utf-8", "no row"),
        ("", "utf-8", "is empty"),
    ],
    ids=range(7),
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, text, encoding, cause):
    with pytest.raises(FoldBackError, match=cause):
        read(tmp_path, text, encoding)


def test_a_table_past_the_limit_is_refused(tmp_path):
    with (path := tmp_path / "poses.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(FoldBackError, match="the limit is 16,777,216"):
        read_pose_table(path)


@QUICK
@given(data=spoilt(*(csv_text(pose_rows()[:2], mark).encode() for mark in ",;")))
def test_any_file_gives_poses_or_one_line(tmp_path, data):
    if table := result_or_one_line(read_pose_table, tmp_path / "poses.csv", data):
        stamps, hands = table
        assert hands.shape == (len(stamps), 2, 8)
        assert (np.diff(stamps) >= 0).all()
