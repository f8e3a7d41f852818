"""Colour images, from a recording to a LeRobot set."""

import json
import os
import subprocess
import sys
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
    data, out = tmp_path / "data", tmp_path / "set"
    if episodes:
        made.dataset(data, episodes)
    done = run(capfd, "export", data, "--format=lerobot", "--out", out, *flags, "--json")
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


def test_the_statistics_have_the_quantiles_that_some_policies_normalise_by(capfd, tmp_path):
    _, table, _ = exported(capfd, tmp_path, {"a": made.filmed_episode()})
    stats = json.loads((tmp_path / "set/meta/stats.json").read_text())
    for key in ("action", "observation.state"):
        for name, share in {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}.items():
            assert stats[key][name] == pytest.approx(np.quantile(table[key], share, 0), abs=1e-6)
    assert np.shape(stats[IMAGE_KEY]["q99"]) == (3, 1, 1)


@pytest.mark.parametrize("flags", [(), ("--clouds",)])
def test_clouds_are_features_only_if_asked_for_and_import_either_way(capfd, tmp_path, flags):
    _, table, info = exported(capfd, tmp_path, {"a": made.filmed_episode()}, *flags)
    assert table.keys() == info["features"].keys()
    assert ("observation.point_cloud" in table) == ("foldback_dense" in table) == bool(flags)
    (back,) = imported(capfd, tmp_path / "set", tmp_path / "back").episodes.values()
    np.testing.assert_allclose(back.observations[0].points, made.episode().observations[0].points)


def test_a_set_with_no_images_has_the_garments_outline_for_lerobots_policies(capfd, tmp_path):
    _, table, _ = exported(capfd, tmp_path, {"a": (episode := made.episode())})
    outline = np.reshape(table["observation.environment_state"][0], (16, 3))
    garment = episode.observations[0].garment_points
    assert outline[[0, 4], [0, 1]] == pytest.approx(garment.max(axis=0)[:2], abs=0.005)
    assert outline[[8, 12], [0, 1]] == pytest.approx(garment.min(axis=0)[:2], abs=0.005)


def test_a_simulated_demonstration_has_an_image_of_each_step(capfd, tmp_path):
    scene = "--garment=napkin", "--size=0.3x0.3", "--rotate=0"
    assert run(capfd, "demos", *scene, "--count=1", "--out", tmp_path / "data").status == 0
    _, table, info = exported(capfd, tmp_path, {})
    assert info["features"][IMAGE_KEY]["shape"] == [256, 448, 3]
    assert len({cell["bytes"] for cell in table[IMAGE_KEY]}) == len(table["action"])


def test_a_pandas_that_crashes_on_import_stops_neither_export_nor_import(tmp_path):
    (tmp_path / "pandas.py").write_text("raise ValueError('numpy.dtype size changed')")
    made.dataset(tmp_path / "data", {"a": made.episode()})
    for words in (
        "export data --format=lerobot --out set",
        "import set --garment=towel --out back",
    ):
        command = [sys.executable, "-m", "foldback_tools", *words.split()]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=120)
    assert len(list(tmp_path.glob("back/episodes/*"))) == 1
