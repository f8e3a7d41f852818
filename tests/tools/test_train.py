import json
import shutil
from pathlib import Path

import numpy as np

from foldback_learn.dataset import Dataset
from foldback_monitor.monitor import GraspMonitor
from foldback_policy.model_files import load_policy
from support.command import run

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_demonstrations_resume_and_train_a_model_that_loads(capfd, tmp_path):
    data, model = tmp_path / "data", tmp_path / "model"
    demos = "demos", "--out", data, "--rotate", 0, "--json", "--count"
    assert run(capfd, *demos, 1).json["added"] == 1
    assert run(capfd, *demos, 2).json.items() >= {"episodes": 2, "added": 1}.items()
    train = "train", data, "--out", model, "--preset", "tiny", "--json"
    assert run(capfd, *train).json["tokenizer_error_mm"] < 80
    assert load_policy("towel", model).info.provenance["episodes"] == 2
    GraspMonitor(model)
    again = run(capfd, *train)
    assert again.status == 2
    assert "already holds a trained model" in again.err


def test_a_policy_starts_from_another_and_a_monitor_learns_from_several_data_sets(capfd, tmp_path):
    data, base = FIXTURES / "dataset_v1", FIXTURES / "model_v1"
    policy = "train", data, "--out", tmp_path, "--only", "policy", "--from", base, "--steps", 1
    assert "but this data and preset need" in run(capfd, *policy).err
    assert run(capfd, *policy, "--preset", "tiny", "--learning-rate", 1e-5).status == 0
    old, new = (load_policy("towel", folder).transformer for folder in (base, tmp_path))
    assert np.allclose(old.query.weight, new.query.weight, atol=1e-4)
    last_picks = [order[-2] for order in load_policy("towel", tmp_path).info.orders]
    assert last_picks == [("pick", (0,)), ("pick", (1,))], "one episode, and its mirror image"
    both = "train", data, data, "--out", tmp_path, "--preset", "tiny"
    assert run(capfd, *both, "--only", "monitor").status == 0
    GraspMonitor(tmp_path)


def copy_of_data(folder, **changes):
    manifest = shutil.copytree(FIXTURES / "dataset_v1", folder) / "dataset.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))
    return folder


def test_a_policy_is_for_the_first_data_set_and_learns_from_all(capfd, tmp_path):
    napkins = copy_of_data(tmp_path / "napkins", garment="napkin")
    flags = "--out", tmp_path, "--only", "policy", "--preset", "tiny", "--steps", 1
    assert run(capfd, "train", napkins, FIXTURES / "dataset_v1", *flags).status == 0
    assert load_policy("napkin", tmp_path).info.provenance["episodes"] == 2


def test_data_sets_that_were_ingested_differently_are_not_mixed(capfd, tmp_path):
    sparse = copy_of_data(tmp_path / "sparse", ingest={"points": 512})
    done = run(capfd, "train", sparse, FIXTURES / "dataset_v1", "--out", tmp_path / "model")
    assert done.status == 2
    assert "differ in their ingest settings" in done.err


def test_training_needs_a_data_set(capfd, tmp_path):
    done = run(capfd, "train", tmp_path, "--out", tmp_path / "model")
    assert done.status == 2
    assert "dataset.json" in done.err


def test_a_version_1_data_set_opens_whole():
    (episode,) = Dataset(FIXTURES / "dataset_v1")
    assert episode.actions.shape[1:] == (2, 8)
    assert len(episode.observations) == 3
    assert np.isfinite(episode.observations[0].garment_points).all()


def test_a_version_1_model_opens_whole():
    assert load_policy("towel", FIXTURES / "model_v1").info.architecture.codes == 128
    GraspMonitor(FIXTURES / "model_v1")
