"""A LeRobot set's names, frame numbers and times are used, and never contradicted silently."""

import numpy as np
import pytest

from foldback_core.types import STEP_SECONDS
from foldback_tools.data.exchange.arm_names import named_order, numbered_order
from foldback_tools.data.exchange.frames import POSE_NAMES
from support import made_recordings as made
from support import outside_formats as outside

STATE = made.hands().reshape(-1, 16)
RIGHT_FIRST = np.roll(np.arange(16), 8)
NUMBERS = np.arange(len(STATE))


@pytest.fixture
def imported(tmp_path, capfd):
    def imported(*flags, state=STATE, names=None, rows=NUMBERS, fps=1 / STEP_SECONDS, **counters):
        columns = {"observation.state": state, "observation.points": outside.colored_clouds(27)}
        columns = {key: values[rows] for key, values in (columns | counters).items()}
        source = outside.write_lerobot(tmp_path / "in", "v3.0", columns, fps, names, episodes=1)
        return outside.imported(capfd, source, tmp_path / "out", *flags)

    return imported


@pytest.mark.parametrize(
    ("position", "quaternion", "gripper"),
    [
        ("{side}_pos_{axis}", "{side}_quat_{axis}", "{side}_gripper"),
        ("{side}.ee.position.{axis}", "{side}.ee.orientation.{axis}", "{side}.gripper.pos"),
        ("{axis}_{side[0]}", "q{axis}_{side[0]}", "grip_{side[0]}"),
        ("{side}Tcp_{axis}", "{side}TcpRot_{axis}", "{side}GripperState"),
    ],
)
def test_names_place_each_value_however_they_are_spelt(position, quaternion, gripper):
    parts = [(position, "xyz"), (quaternion, "wxyz"), (gripper, "-")]
    names = [
        pattern.format(side=side, axis=axis)
        for side in ("right", "left")
        for pattern, axes in parts
        for axis in axes
    ]
    assert named_order(names, POSE_NAMES) == [8, 9, 10, 12, 13, 14, 11, 15, 0, 1, 2, 4, 5, 6, 3, 7]


def test_names_that_are_only_numbers_still_tell_the_sides():
    assert numbered_order([f"motor_{index}" for index in range(16)]) == list(range(16))
    names = [f"{side}_{index}" for side in ("right", "left") for index in range(8)]
    assert numbered_order(names) == RIGHT_FIRST.tolist()


@pytest.mark.parametrize(
    "names",
    [
        {side: [name[5:] for name in POSE_NAMES[:8]] for side in ("right_arm", "left_arm")},
        {name: int(place) for name, place in zip(POSE_NAMES, RIGHT_FIRST, strict=True)},
    ],
)
def test_a_set_with_the_right_arm_first_keeps_its_arms(imported, names):
    outcome = imported(state=STATE[:, RIGHT_FIRST], names=names)
    made.assert_is_the_demonstration(outcome.episodes["000000"])


def test_frames_are_ordered_by_number_and_timed_by_their_stamps(imported):
    rows = np.random.default_rng(0).permutation(np.delete(NUMBERS, 3))
    outcome = imported(rows=rows, fps=30, frame_index=NUMBERS, timestamp=made.TIMES)
    made.assert_is_the_demonstration(outcome.episodes["000000"], within=0.001)
    assert "lacks 1 frames" in outcome.json["notes"][1]
    assert "contradict the set's 30 fps" in outcome.json["notes"][2]


def test_a_grippers_width_imports_with_its_range(imported):
    widths = np.where(np.arange(16) % 8 == 7, 0.04 * (1 - STATE), STATE)
    outcome = imported("--gripper-range", 0.04, 0, state=widths)
    made.assert_is_the_demonstration(outcome.episodes["000000"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"state": STATE[:, RIGHT_FIRST]}, "the arms are swapped"),
        ({"state": STATE[:, RIGHT_FIRST], "names": POSE_NAMES}, "the arms are swapped"),
        ({"names": [f"{name}_velocity" for name in POSE_NAMES]}, "named left_x_velocity"),
        ({"names": POSE_NAMES[:8] * 2}, "lacks both arms"),
        ({"state": STATE * ([1] * 7 + [0.04] + [1] * 7 + [0.04])}, "run from 0 to 0.04"),
        ({"frame_index": NUMBERS.clip(0, 20)}, "frame_index 20 twice"),
        ({"frame_index": NUMBERS, "timestamp": made.TIMES[::-1]}, "does not rise at frame 1"),
        ({"timestamp": 1000 * made.TIMES}, "rise by 240 a frame"),
    ],
)
def test_data_that_contradicts_itself_is_refused_with_the_cause(imported, change, cause):
    outcome = imported(**change)
    assert (outcome.status, cause in outcome.err) == (2, True), outcome.err


def test_a_file_with_no_footer_is_named_as_the_cause(tmp_path, capfd):
    columns = {"observation.state": STATE, "observation.points": outside.colored_clouds(27)}
    (file,) = outside.write_lerobot(tmp_path / "in", "v3.0", columns, 4).rglob("*.parquet")
    file.write_bytes(file.read_bytes()[:-100])
    said = outside.imported(capfd, tmp_path / "in", tmp_path / "out").err
    assert said.count("file-000.parquet") == 1
    assert "finalize()" in said
