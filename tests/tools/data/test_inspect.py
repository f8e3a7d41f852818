from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from support import made_recordings as made
from support.command import run


def picking(**where):
    return replace(made.episode(), actions=made.hands(**where)[1:])


def edited(rows, column, value):
    actions = made.episode().actions.copy()
    actions[rows, 0, column] = value
    return replace(made.episode(), actions=actions)


def first_seen(**changes):
    views = made.episode().observations
    return replace(made.episode(), observations=views | {0: replace(views[0], **changes)})


def inspected(capfd, folder, *flags):
    return run(capfd, "inspect", folder, "--json", *flags).json


def test_a_good_set_is_counted_and_has_no_warning(tmp_path, capfd):
    made.dataset(tmp_path, {"a": picking(pick_y=0.14), "b": picking(pick_y=0.08)})
    result = inspected(capfd, tmp_path)
    assert (result["episodes"], result["steps"], result["picks"]) == (2, 2 * made.STEPS, 4)
    strategy = {"episodes": 2, "least_spread": 0.06, "order": "pick both, place both"}
    assert (result["strategies"], result["warnings"]) == ([strategy], [])
    first, *others = inspected(capfd, tmp_path, "--episode", "b")["key_actions"]
    assert first == {"kind": "pick", "step": 7, "arm": "left", "position": [0.56, 0.08, -0.145]}
    assert [key["step"] for key in others] == [8, 18, 18]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda: edited(12, 7, 0), "left gripper chatters"),
        (lambda: edited(slice(7, None), 7, 1), "left gripper is closed at the end"),
        (lambda: picking(pick_y=0.3), "m away from the cloth"),
        (lambda: picking(pick_z=0.1), "m above the table"),
        (lambda: edited(7, slice(3, 7), (0, 0, 1, 0)), "points upward"),
        (lambda: edited(slice(None), slice(3), 700), "not in metres"),
        (lambda: first_seen(points=made.episode().observations[0].points * 1000), "not in metres"),
        (lambda: first_seen(table=np.array([0.1, 0, -0.215])), "not level, by 5.7 degrees"),
        (lambda: first_seen(garment=np.zeros(256, bool)), "no garment"),
        (lambda: first_seen(table=np.zeros(4)), "table has the shape (4,)"),
        (lambda: edited(3, 0, np.nan), "pose 3 is not finite"),
        (
            lambda: replace(made.episode(), observations={0: made.episode().observations[0]}),
            "monitor",
        ),
    ],
)
def test_a_warning_names_its_episode(tmp_path, capfd, spoil, words):
    made.dataset(tmp_path, {"a": picking(), "b": picking(pick_y=0.08), "spoilt": spoil()})
    warnings = inspected(capfd, tmp_path)["warnings"]
    assert {row["episode"] for row in warnings if words in row["message"]} == {"spoilt"}


def test_picks_at_one_place_leave_no_retry_even_if_another_part_is_picked_too(tmp_path, capfd):
    places = {"a": 0.14, "b": 0.12, "c": -0.14}
    made.dataset(tmp_path, {name: picking(pick_y=y) for name, y in places.items()})
    (warning,) = inspected(capfd, tmp_path)["warnings"]
    assert (warning["episode"], warning["kind"]) == ("a", "spread")
    assert "pick 1 left 0.020 m" in warning["message"]


def test_each_episode_is_pictured_and_its_name_stays_text(tmp_path, capfd):
    name = "<b>1 #&"
    data = made.dataset(tmp_path / "data", {name: made.episode()})
    inspected(capfd, data.folder, "--out", tmp_path / "out")
    page = (tmp_path / "out/index.html").read_text()
    assert "<b>" not in page
    assert 'src="./%3Cb%3E1%20%23%26.png"' in page
    picture = Image.open(tmp_path / "out" / f"{name}.png")
    assert picture.getpixel((115, 185)) == (0x00, 0x72, 0xB2), "the left pick, at (0.56, 0.14)"
    assert run(capfd, "inspect", data.folder, "--out", tmp_path / "out").status == 2


def test_no_data_set_and_no_episode_are_bad_input(tmp_path, capfd):
    assert "dataset.json" in run(capfd, "inspect", tmp_path).err
    made.dataset(tmp_path, {})
    outcome = run(capfd, "inspect", tmp_path)
    assert outcome.status == 2
    assert "has no episode" in outcome.err
