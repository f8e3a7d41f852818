"""Colour images, from a recording to a LeRobot set."""

import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from foldback_core.types import IMAGE_KEY, STEP_SECONDS
from foldback_learn.video import Video, decode_image
from support import made_recordings as made
from support.command import run
from support.outside_formats import imported


def exported(capfd, tmp_path, episodes, *flags):
    data, out = made.dataset(tmp_path / "data", episodes), tmp_path / "set"
    done = run(capfd, "export", data.folder, "--format=lerobot", "--out", out, *flags, "--json")
    table = pq.read_table(out / "data/chunk-000/file-000.parquet").to_pydict()
    return done.json, table, json.loads((out / "meta/info.json").read_text())


def seconds_shown(table):
    return np.array([decode_image(cell["bytes"]).mean() for cell in table[IMAGE_KEY]]) / 30


def test_version_1_of_an_episodes_images_is_read():
    stored = Video.read(Path(__file__).parents[3] / "fixtures/images_v1.safetensors")
    assert stored.steps == pytest.approx(made.filmed_episode().video.steps)
    seconds = [decode_image(jpeg).mean() / 30 for jpeg in stored.jpegs]
    assert seconds == pytest.approx(stored.steps * STEP_SECONDS, abs=0.04)


def test_each_step_gets_the_image_of_its_moment(capfd, tmp_path):
    _, table, info = exported(capfd, tmp_path, {"a": made.filmed_episode()})
    assert seconds_shown(table) == pytest.approx(np.arange(made.STEPS) * STEP_SECONDS, abs=0.04)
    feature = info["features"][IMAGE_KEY]
    assert (feature["dtype"], feature["shape"]) == ("image", [16, 24, 3])
    stats = json.loads((tmp_path / "set/meta/stats.json").read_text())
    assert np.shape(stats[IMAGE_KEY]["mean"]) == (3, 1, 1)
    made.assert_is_the_demonstration(
        imported(capfd, tmp_path / "set", tmp_path / "back").episodes["000000"]
    )


def test_at_the_cameras_rate_every_image_is_carried_with_its_pose(capfd, tmp_path):
    _, table, info = exported(capfd, tmp_path, {"a": made.filmed_episode()}, "--fps=30")
    times = np.array(table["timestamp"])
    assert (info["fps"], len(times)) == (30, 188)
    assert seconds_shown(table) == pytest.approx(times, abs=0.01)
    tips = np.reshape(table["observation.state"], (-1, 2, 8))[..., :3]
    assert tips == pytest.approx(made.hands(times)[..., :3], abs=1e-4)


def test_episodes_without_images_are_listed_or_the_images_left_out(capfd, tmp_path):
    episodes = {"a": made.filmed_episode(), "b": made.episode()}
    result, *_ = exported(capfd, tmp_path / "with", episodes)
    assert [(row["episode"], "--no-images" in row["cause"]) for row in result["skipped"]] == [
        ("b", True)
    ]
    result, table, _ = exported(capfd, tmp_path / "without", episodes, "--no-images")
    assert (result["episodes"], IMAGE_KEY in table) == (2, False)


def test_a_damaged_file_of_images_costs_only_its_episode(capfd, tmp_path):
    data = made.dataset(tmp_path / "data", dict.fromkeys("ab", made.filmed_episode()))
    (data.folder / "images/b.safetensors").write_bytes(b"cut short")
    result, *_ = exported(capfd, tmp_path, {})
    assert (result["episodes"], "damaged" in result["skipped"][0]["cause"]) == (1, True)
