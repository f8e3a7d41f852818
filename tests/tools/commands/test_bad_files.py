"""Every command meets a bad data set or flag with one line and status 2."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from foldback_core.errors import FoldBackError
from foldback_core.settings import KeyActionSettings, method_named
from foldback_learn.dataset import Dataset
from foldback_tools.commands.options import overrides_from
from support.command import run

FIXTURES = Path(__file__).parents[2] / "fixtures"


def refusal(capfd, *words):
    done = run(capfd, *words)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1), done.err
    return done.err


def spoilt_data(folder, key, spoil):
    (file,) = shutil.copytree(FIXTURES / "dataset_v1", folder).glob("episodes/*")
    arrays = safetensors.numpy.load_file(file)
    safetensors.numpy.save_file(arrays | {key: np.ascontiguousarray(spoil(arrays[key]))}, file)
    return folder


@pytest.mark.parametrize(
    ("key", "spoil", "cause"),
    [
        ("actions", lambda a: a * np.nan, "pose 0 is not finite"),
        ("actions", lambda a: a[:, 0], "actions has the shape (63, 8), not (N, 2, 8)"),
        ("actions", lambda a: a[:0], "it has no actions"),
        ("steps", lambda a: a + 1, "has no array"),
        ("steps", lambda a: a - 9, "must begin at step 0"),
        ("steps", lambda a: a / 2, "steps is float64, not integers"),
        ("0.points", lambda a: a + np.inf, "at step 0, points is not finite"),
        ("0.garment", lambda a: a[1:], "garment has the shape (255,), not (256,)"),
        ("0.garment", lambda a: a.astype(np.uint8), "garment is uint8, not bool"),
        ("0.stamps", lambda a: a[:1], "stamps has the shape (1,)"),
    ],
)
def test_every_command_names_the_bad_episode(tmp_path, capfd, key, spoil, cause):
    data, out = spoilt_data(tmp_path / "data", key, spoil), tmp_path / "out"
    for words in (
        ("train", data, "--out", out),
        ("inspect", data),
        ("export", data, "--format=lerobot", "--out", out),
        ("score", FIXTURES / "fold_v1.jsonl", "--reference", data, "--yes"),
    ):
        said = refusal(capfd, *words)
        assert cause in said
        assert "01000000" in said
    assert not out.exists()


def test_training_refuses_actions_that_are_no_poses_before_it_starts(tmp_path, capfd):
    data = spoilt_data(tmp_path / "data", "actions", np.zeros_like)
    assert "quaternion of pose 0" in refusal(capfd, "train", data, "--out", tmp_path / "out")


def test_what_macos_leaves_in_a_copy_is_no_episode(tmp_path):
    data = shutil.copytree(FIXTURES / "dataset_v1", tmp_path / "data")
    (data / "episodes/._01000000.safetensors").write_bytes(bytes(4096))
    assert Dataset(data).names() == ["01000000"]


@pytest.mark.parametrize("command", ["up", "home"])
@pytest.mark.parametrize("namespace", ["my-cell", "2nd", "a//b", "a b", "é", "a" * 300])
def test_a_namespace_that_ros_would_refuse_starts_nothing(capfd, command, namespace):
    assert "is not a ROS namespace" in refusal(capfd, command, "--namespace", namespace)


def test_a_dotted_name_sets_one_value_of_a_group():
    flags = ["windows.before=3", "retries = 1", "windows.after=5"]
    method = method_named("foldback", overrides_from(flags))
    assert (method.windows, method.retries) == (KeyActionSettings(before=3, after=5), 1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["windows.befor=3"], "windows.befor"),
        (["windows.before=0"], "windows.before"),
        (["retries.most=1"], "retries"),
        (["windows=3", "windows.before=3"], "both windows and windows.before"),
        (["=3"], "is not NAME=VALUE"),
    ],
)
def test_a_bad_setting_is_refused_by_its_whole_name(flags, cause):
    with pytest.raises(FoldBackError, match=cause):
        method_named("foldback", overrides_from(flags))
