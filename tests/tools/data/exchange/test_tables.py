"""DP3 and LeRobot sets: our own exports, and those of others."""

import json
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import zarr

from foldback_core.types import STEP_SECONDS
from foldback_learn.dataset import Dataset
from support import made_recordings as made
from support import outside_formats as outside
from support.command import run
from support.outside_formats import imported

FORMATS = ("dp3", "lerobot")
STATE = made.hands().reshape(-1, 16)
CLOUDS = outside.colored_clouds(len(STATE), scale=255)
PICKLED = {
    "dtype": "|O",
    "fill_value": None,
    "filters": [{"id": "vlen-bytes"}],
    "compressor": {"id": "pickle"},
}


def exported(capfd, data, kind, out):
    return run(capfd, "export", data, "--format", kind, "--out", out, "--json")


@pytest.mark.parametrize("kind", FORMATS)
def test_export_then_import_keeps_every_episode_step_pick_and_cloud(tmp_path, capfd, kind):
    first = made.episode()
    early = {step: view for step, view in first.observations.items() if step < 10}
    second = replace(first, actions=made.hands(pick_y=0.1)[1:-3], observations=early)
    data = made.dataset(tmp_path / "data", {"a": first, "b": second})
    (data.folder / "episodes/torn.safetensors").write_bytes(b"torn")
    result = exported(capfd, data.folder, kind, tmp_path / kind).json
    assert (result["episodes"], result["steps"]) == (2, 2 * made.STEPS - 3)
    assert [row["episode"] for row in result["skipped"]] == ["torn"]

    back = imported(capfd, tmp_path / kind, tmp_path / "back").episodes
    assert Dataset(tmp_path / "back").info.ingest == data.info.ingest
    for before, after in zip(map(data.episode, "ab"), back.values(), strict=True):
        np.testing.assert_allclose(after.actions, before.actions, atol=1e-7)
        assert after.observations.keys() == before.observations.keys()
        for step, view in before.observations.items():
            found = after.observations[step]
            for name in ("points", "garment", "dense", "table", "viewpoint"):
                np.testing.assert_allclose(getattr(found, name), getattr(view, name), atol=1e-7)
            np.testing.assert_allclose(found.state.joints, view.state.joints, atol=1e-6)


def test_a_dp3_export_is_what_dp3_reads(tmp_path, capfd):
    data = made.dataset(tmp_path / "data", {"a": made.episode(), "b": made.episode()})
    exported(capfd, data.folder, "dp3", tmp_path / "out")
    root = zarr.open_group(tmp_path / "out", mode="r", zarr_format=2)
    assert root["meta/episode_ends"][:].tolist() == [made.STEPS, 2 * made.STEPS]
    assert root["data/img"].shape[0] == 2 * made.STEPS, "its RealDexDataset opens this too"
    assert root["data/point_cloud"].shape == (2 * made.STEPS, 256, 3)
    np.testing.assert_allclose(root["data/state"][: made.STEPS], STATE[:-1], atol=1e-6)
    np.testing.assert_allclose(root["data/action"][made.STEPS :], STATE[1:], atol=1e-6)


@pytest.mark.parametrize("kind", FORMATS)
def test_an_export_overwrites_nothing_and_a_failed_one_leaves_nothing(tmp_path, capfd, kind):
    data = made.dataset(tmp_path / "data", {})
    before = sorted(tmp_path.rglob("*"))
    for out, cause in ((data.folder, "already exists"), (tmp_path / "out", "no episode")):
        outcome = exported(capfd, data.folder, kind, out)
        assert outcome.status == 2
        assert cause in outcome.err
    assert sorted(tmp_path.rglob("*")) == before


def test_a_missing_library_names_its_extra(tmp_path, capfd, monkeypatch):
    monkeypatch.setitem(sys.modules, "zarr", None)
    data = made.dataset(tmp_path / "data", {"a": made.episode()})
    assert "'.[dp3]'" in exported(capfd, data.folder, "dp3", tmp_path / "out").err


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_anothers_dp3_set_imports_and_its_cut_episode_is_named(tmp_path, capfd, zarr_format):
    arrays = {"state": STATE, "action": STATE[:, :6], "point_cloud": CLOUDS}
    source = outside.write_dp3(tmp_path / "in", [len(STATE), 99], zarr_format, **arrays)
    outcome = imported(capfd, source, tmp_path / "out")
    made.assert_is_the_demonstration(outcome.episodes["000000"])
    assert "frames 27 to 99" in outcome.json["skipped"][0]["cause"]
    assert "--fps" in outcome.json["notes"][-1]


def test_flags_give_a_dp3_sets_rate_and_the_sense_of_its_grippers(tmp_path, capfd):
    hands = made.hands(np.arange(2 * made.STEPS + 1) * STEP_SECONDS / 2)
    hands[..., 7] = 1 - hands[..., 7]
    arrays = {"state": hands, "point_cloud": outside.colored_clouds(len(hands))}
    source, rate = outside.write_dp3(tmp_path / "in", [len(hands)], **arrays), 2 / STEP_SECONDS
    assert "add --invert-grippers" in imported(capfd, source, tmp_path / "out").err
    outcome = imported(capfd, source, tmp_path / "out", "--invert-grippers", "--fps", rate)
    made.assert_is_the_demonstration(outcome.episodes["000000"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"state": STATE[:, :7]}, "lacks both arms"),
        ({"state": STATE * 0.5}, "its state is not x, y, z, qx"),
        ({"point_cloud": CLOUDS[:, :, :2]}, "lacks a point cloud"),
        ({"state": STATE * ([1] * 7 + [100] + [1] * 8)}, "not 0 to 1"),
        ({"point_cloud": CLOUDS * 1000}, "check the units"),
    ],
)
def test_a_dp3_set_that_cannot_be_used_says_why(tmp_path, capfd, change, cause):
    arrays = {"state": STATE, "point_cloud": CLOUDS} | change
    outcome = imported(capfd, outside.write_dp3(tmp_path / "in", [27], **arrays), tmp_path / "out")
    assert outcome.status == 2
    assert cause in outcome.err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (PICKLED, "holds pickles"),
        ({"chunks": [10**6, 2048, 6]}, "a chunk of data/point_cloud"),
        ({"shape": [27, 10**8, 6]}, "the limit is 2,147,483,648"),
    ],
)
def test_a_pickled_or_huge_zarr_array_is_refused_unread(tmp_path, capfd, change, cause):
    source = outside.write_dp3(tmp_path / "in", [27], state=STATE, point_cloud=CLOUDS)
    file = source / "data/point_cloud/.zarray"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    assert cause in imported(capfd, source, tmp_path / "out").err


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_anothers_lerobot_set_of_named_joint_angles_imports(tmp_path, capfd, version):
    columns, names = outside.joint_frames(25 / 3), outside.ANGLE_NAMES[::-1]
    columns["observation.state"] = columns["observation.state"][:, ::-1]
    source = outside.write_lerobot(tmp_path / "in", version, columns, 25 / 3, {"motors": names})
    episodes = imported(capfd, source, tmp_path / "out").episodes
    assert list(episodes) == ["000000", "000001"]
    made.assert_is_the_demonstration(episodes["000001"], within=0.001)


def test_a_lerobot_set_of_videos_and_another_robot_says_all_that_it_lacks(tmp_path, capfd):
    columns = {"observation.state": STATE[:, :6], "observation.images.top": np.zeros((27, 4, 4, 3))}
    source = outside.write_lerobot(tmp_path / "in", "v3.0", columns, 30)
    said = imported(capfd, source, tmp_path / "out").err
    assert all(w in said for w in ("a point cloud", "both arms", "state (6,), images.top"))


@pytest.mark.parametrize(
    ("kind", "file"),
    [("lerobot", "data/chunk-000/file-004.parquet"), ("dp3", "data/point_cloud/1.0.0")],
)
def test_a_damaged_file_costs_only_its_episodes(tmp_path, capfd, kind, file):
    data = made.dataset(tmp_path / "data", dict.fromkeys("abcde", made.episode()))
    exported(capfd, data.folder, kind, tmp_path / kind)
    (tmp_path / kind / file).write_bytes((tmp_path / kind / file).read_bytes()[:100])
    outcome = imported(capfd, tmp_path / kind, tmp_path / "back")
    assert outcome.json["skipped"][-1]["episode"] == "000004"
    assert len(outcome.episodes) == 5 - len(outcome.json["skipped"]) >= 3


def test_memory_does_not_grow_with_the_episodes(tmp_path, capfd):
    def peaks(count):
        folder = tmp_path / str(count)
        made.dataset(folder / "data", {str(index): episode for index in range(count)}, 4096)
        for words in (
            ("export", folder / "data", "--format=lerobot", "--out", folder / "set"),
            ("import", folder / "set", "--garment=towel", "--out", folder / "back"),
            ("inspect", folder / "back"),
        ):
            tracemalloc.start()
            assert run(capfd, *words).status == 0
            yield tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()

    episode = made.episode(4096)
    list(peaks(1))
    growth = np.subtract(list(peaks(7)), list(peaks(2)))
    assert growth.max() < sum(view.points.nbytes for view in episode.observations.values())
