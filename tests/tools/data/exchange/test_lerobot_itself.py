"""Against LeRobot, which needs an environment of its own: name its Python in LEROBOT_PYTHON."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import made_recordings as made
from support.command import run
from support.outside_formats import ANGLE_NAMES, imported, joint_frames

PYTHON = os.environ.get("LEROBOT_PYTHON")
pytestmark = pytest.mark.skipif(not PYTHON, reason="LEROBOT_PYTHON names no Python with lerobot")
SCRIPT = Path(__file__).parents[3] / "support/lerobot_side.py"


def lerobot(scratch, *words):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(scratch / "cache"), "PYTHONPATH": ""}
    subprocess.run([PYTHON, *words], env=os.environ | offline, check=True, timeout=280)


def test_lerobot_loads_our_export(tmp_path, capfd):
    episode = made.filmed_episode()
    data = made.dataset(tmp_path / "data", {"a": episode, "b": episode})
    assert (
        run(
            capfd, "export", data.folder, "--format=lerobot", "--clouds", "--out", tmp_path / "set"
        ).status
        == 0
    )
    lerobot(tmp_path, SCRIPT, "read", tmp_path / "set", tmp_path / "read.npz")
    read, actions = np.load(tmp_path / "read.npz"), episode.actions.reshape(-1, 16)
    assert read["episode_index"].tolist() == [0] * made.STEPS + [1] * made.STEPS
    assert read["observation.images.camera"].shape[1:] == (3, 16, 24)
    assert read["observation.images.camera"][5].mean() == pytest.approx(36 / 255, abs=0.005)
    assert set(read["task"]) == {"Fold the towel."}
    np.testing.assert_allclose(read["action"][made.STEPS :, 0], actions, atol=1e-6)
    np.testing.assert_allclose(read["action"][: made.STEPS - 1, 1], actions[1:], atol=1e-6)
    np.testing.assert_allclose(read["mean"], actions.mean(axis=0), atol=1e-6)
    np.testing.assert_array_equal(
        read["observation.point_cloud"][0], episode.observations[0].points
    )


def test_we_import_what_lerobot_records(tmp_path, capfd):
    np.savez(tmp_path / "frames.npz", names=ANGLE_NAMES, fps=25, **joint_frames(25))
    lerobot(tmp_path, SCRIPT, "write", tmp_path / "set", tmp_path / "frames.npz")
    episodes = imported(capfd, tmp_path / "set", tmp_path / "out").episodes
    assert len(episodes) == 2
    made.assert_is_the_demonstration(episodes["000001"], within=0.001)


SMALL = {
    "act": "chunk_size=16 n_action_steps=16 dim_model=64 dim_feedforward=64 n_encoder_layers=1",
    "diffusion": "horizon=16 n_action_steps=8 down_dims=[32,64] num_inference_steps=5",
}


@pytest.mark.parametrize(("kind", "images"), [("act", True), ("diffusion", True), ("act", False)])
def test_lerobot_trains_on_our_export_and_the_fold_loop_runs_it(tmp_path, capfd, kind, images):
    """Three steps teach it nothing, so its first motion may well be refused."""
    scene = "--garment=napkin", "--size=0.3x0.3", "--rotate=0"
    data, export, out = tmp_path / "data", tmp_path / "set", tmp_path / "trained"
    run(capfd, "demos", *scene, "--count=1", "--out", data, "--video" if images else "--no-video")
    run(capfd, "export", data, "--format=lerobot", "--out", export)
    settings = f"type={kind} device=cpu push_to_hub=false pretrained_backbone_weights=null"
    flags = [f"--policy.{each}" for each in f"{settings} {SMALL[kind]}".split()]
    flags += ["--dataset.repo_id=local/set", f"--dataset.root={export}", f"--output_dir={out}"]
    flags += ["--steps=3", "--batch_size=2", "--num_workers=0", "--trackio.enable=false"]
    lerobot(tmp_path, "-m", "lerobot.scripts.lerobot_train", *flags)
    planner = "--planner=foldback_policy.outside.process:LeRobotPlanner"
    model = out / "checkpoints/last/pretrained_model"
    result = run(capfd, "fold", *scene, planner, "--model", model, "--json").json
    assert "planned" in [event["kind"] for event in result["events"]]
    assert result["error_code"] != "BAD_MODEL"
