import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from foldback_core.cell import Cell
from foldback_core.key_actions import find_key_actions
from foldback_core.settings import KeyActionSettings, Task
from foldback_core.types import GRIPPER
from foldback_learn.dataset import Dataset, Episode
from foldback_monitor.classifier import MonitorInfo
from foldback_monitor.monitor import GraspMonitor, read_monitor
from foldback_monitor.training import choose_threshold
from foldback_policy.model_files import load_policy
from foldback_policy.network.step.perception import StepInput
from foldback_policy.network.step.transformer import MaskedTransformer
from foldback_policy.planner import LearnedPlanner
from support.command import run
from support.simulated_views import Bench

FIXTURES = Path(__file__).parents[2] / "fixtures"


def test_demonstrations_resume_and_train_a_model_that_loads(capfd, tmp_path):
    data, model = tmp_path / "data", tmp_path / "model"
    demos = "demos", "--out", data, "--rotate", 0, "--size", "0.3x0.45", "--json", "--count"
    assert run(capfd, *demos, 1).json["added"] == 1
    assert run(capfd, *demos, 2).json.items() >= {"episodes": 2, "demonstrator_neat": 1}.items()
    sketch = "demos", "--garment", "pants", "--sketched", "--count", 1, "--out", tmp_path / "pants"
    assert run(capfd, *sketch).status == 0
    train = "train", data, tmp_path / "pants", "--out", model, "--preset", "tiny", "--json"
    assert run(capfd, *train).json["tokenizer_error_mm"] < 80
    assert load_policy("pants", model).info.provenance["episodes"] == 3
    GraspMonitor(model)
    again = run(capfd, *train)
    assert again.status == 2
    assert "already holds a trained model" in again.err


def test_a_policy_starts_from_another_and_a_monitor_learns_from_several_data_sets(capfd, tmp_path):
    data, base = FIXTURES / "dataset_v1", FIXTURES / "model_v1"
    policy = "train", data, "--out", tmp_path, "--only", "policy", "--from", base, "--steps", 1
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


def slow_and_one_hand_at_a_time(episode):
    """Five times as slow, and the left hand closes 20 steps before the right has come down."""
    actions = np.repeat(episode.actions, 5, axis=0)
    first = find_key_actions(actions, KeyActionSettings())[0]
    step = min(first.steps)
    waiting = np.repeat(actions[step - 1 : step], 20, axis=0)
    waiting[:, 0, GRIPPER] = actions[step : first.stop, 0, GRIPPER] = 1
    actions = np.concatenate([actions[:step], waiting, actions[step:]])
    key = find_key_actions(actions, KeyActionSettings())[0]
    assert key.arms == (0, 1)
    assert key.steps[1] - key.steps[0] >= 20
    views = episode.observations.values()
    return Episode(actions, dict(zip((0, key.start, key.stop), views, strict=True)))


def test_fine_tuning_on_long_episodes_holds_some_out_and_draws_curves(capfd, tmp_path):
    source = Dataset(FIXTURES / "dataset_v1")
    data = Dataset.create(tmp_path / "data", source.info.model_copy(update={"garment": "apron"}))
    episode = slow_and_one_hand_at_a_time(*source)
    for name in "abc":
        data.add(name, episode)
    flags = "--from", "towel", "--preset", "tiny", "--steps", 1, "--held-out", 0.34, "--json"
    done = run(capfd, "train", data.folder, "--out", tmp_path, *flags)
    assert done.json["held_out"] == 1
    assert done.json["monitor_caught"] > 0.8
    assert done.json["monitor_threshold"] == MonitorInfo.read(tmp_path).threshold
    info = load_policy("apron", tmp_path).info
    assert (info.version, info.provenance["episodes"]) == (4, 2)
    assert {*info.garments} == {"apron", *load_policy("towel").info.garments}
    assert "towel" in info.provenance["from"]
    assert len(
        LearnedPlanner(Cell(), tmp_path)
        .plan(Task(garment="apron"), episode.observations[0])
        .actions
    )
    for name in ("monitor", "transformer"):
        curve = np.loadtxt(tmp_path / "curves" / f"{name}.csv", delimiter=",", skiprows=1)
        assert np.isfinite(curve).all()


def test_a_fold_that_was_taught_is_planned_unless_another_is_asked_for(capfd, tmp_path):
    scene = "--size", "0.45x0.6", "--rotate", 10
    demos = "demos", *scene, "--fold", "thirds", "--sketched", "--count", 3, "--no-video"
    assert run(capfd, *demos, "--out", tmp_path / "data", "--workers", 1).status == 0
    flags = "--from", "towel", "--only", "policy", "--preset", "tiny", "--steps", 1
    assert run(capfd, "train", tmp_path / "data", "--out", tmp_path, *flags).status == 0
    view, planner = Bench(size=(0.42, 0.66), rotate=-5).look(), LearnedPlanner(Cell(), tmp_path)
    (first, outward), (second, _), _ = planner.plan(Task(), view).creases
    assert (first - second) @ outward == pytest.approx(0.14, abs=0.025)
    assert len(planner.plan(Task(fold="quarters"), view).creases) == 2


def test_episodes_that_regrasp_within_a_stage_train_a_step_policy(capfd, tmp_path):
    (episode,) = source = Dataset(FIXTURES / "dataset_v1")
    place = find_key_actions(episode.actions, KeyActionSettings())[1]
    episode.actions[min(place.steps) - 4, 0, GRIPPER] = 0
    Dataset.create(tmp_path / "data", source.info).add("regrasp", episode)
    flags = "--out", tmp_path, "--only", "policy", "--preset", "tiny", "--steps", 1
    assert "trains a step policy" in run(capfd, "train", tmp_path / "data", *flags).err
    assert load_policy("towel", tmp_path).info.version == 1


def test_a_transformer_given_room_for_more_tokens_answers_as_before():
    policy = load_policy("towel", FIXTURES / "model_v1")
    old = policy.transformer
    new = MaskedTransformer(policy.info.architecture.model_copy(update={"max_tokens": 150}))
    new.start_from(old)
    torch.manual_seed(0)
    step_input = StepInput(0.1 * torch.randn(1, 2048, 3), torch.zeros(1, 6), torch.zeros(1, 2, 4))
    tokens = torch.randint(128, (1, 2, 30)), torch.tensor([30]), torch.tensor([4])
    before, after = (net(*tokens, net.perception(step_input)).hidden for net in (old, new))
    assert torch.allclose(before, after, atol=1e-4)


@pytest.mark.parametrize(
    ("failed", "held", "threshold"), [(0.1, 0.9, 0.5), (0.62, 0.9, 0.65), (0.1, 0.31, 0.3)]
)
def test_the_monitors_threshold_moves_only_as_far_as_validation_asks(failed, held, threshold):
    assert choose_threshold(np.array([failed, held]), np.array([False, True])) == threshold


def test_two_processes_under_torchrun_train_one_model_from_both_their_batches(capfd, tmp_path):
    train = "train", FIXTURES / "dataset_v1", "--preset", "tiny", "--only", "monitor", "--json"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2
    here = "--master-addr", "127.0.0.1", "--master-port", port
    words = *torchrun, *here, "-m", "foldback_tools", *train, "--out", tmp_path / "two"
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    printed = subprocess.check_output(list(map(str, words)), env=environment, timeout=240)
    assert json.loads(printed)["episodes"] == 1
    assert not list(tmp_path.glob("two/checkpoints*"))
    run(capfd, *train, "--out", tmp_path / "one")
    one, two = (read_monitor(tmp_path / name)[1].head[0].weight for name in ("one", "two"))
    assert 1e-3 < (one - two).abs().max() < 0.2


def test_training_needs_a_data_set(capfd, tmp_path):
    done = run(capfd, "train", tmp_path, "--out", tmp_path / "model")
    assert done.status == 2
    assert "dataset.json" in done.err


def test_a_version_1_data_set_opens_whole():
    (episode,) = Dataset(FIXTURES / "dataset_v1")
    assert episode.actions.shape[1:] == (2, 8)
    assert len(episode.observations) == 3
    assert np.isfinite(episode.observations[0].garment_points).all()
