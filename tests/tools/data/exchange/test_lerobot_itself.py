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


def lerobot(job, root, file):
    script = Path(__file__).parents[3] / "support/lerobot_side.py"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(file.parent / "cache")}
    subprocess.run(
        [PYTHON, script, job, root, file], env=os.environ | offline, check=True, timeout=280
    )


def test_lerobot_loads_our_export(tmp_path, capfd):
    episode = made.filmed_episode()
    data = made.dataset(tmp_path / "data", {"a": episode, "b": episode})
    assert (
        run(capfd, "export", data.folder, "--format=lerobot", "--out", tmp_path / "set").status == 0
    )
    lerobot("read", tmp_path / "set", tmp_path / "read.npz")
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
    lerobot("write", tmp_path / "set", tmp_path / "frames.npz")
    episodes = imported(capfd, tmp_path / "set", tmp_path / "out").episodes
    assert len(episodes) == 2
    made.assert_is_the_demonstration(episodes["000001"], within=0.001)
