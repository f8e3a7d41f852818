import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import yaml

from foldback_core.robot.baxter import FINGER_JOINTS, URDF
from foldback_core.robot.camera_frames import CLOUD_TOPIC
from foldback_tools.data.exchange.bags.arms import GRIPPER_TOPICS
from support import made_recordings as made
from support.outside_formats import imported, write_bag


@pytest.mark.parametrize(
    ("name", "storage", "grippers"),
    [("one.bag", "ros1", "state"), ("two", "sqlite3", "fingers"), ("three", "mcap", "state")],
)
def test_a_bag_imports_to_the_same_trajectory(tmp_path, capfd, name, storage, grippers):
    outcome = imported(capfd, write_bag(tmp_path / name, storage, grippers), tmp_path / "out")
    made.assert_is_the_demonstration(outcome.episodes[name], within=0.001)
    for step, view in outcome.episodes[name].observations.items():
        assert view.stamp == pytest.approx(made.TIMES[step]), "the camera's latency is undone"
        np.testing.assert_allclose(view.state.hands[:, :3], made.hands()[step, :, :3], atol=0.001)
    assert "--cell" in outcome.json["notes"][0]


def test_a_storage_file_with_no_metadata_and_no_definitions_is_read(tmp_path, capfd):
    """As a recorder from before Iron leaves it when it is killed."""
    bag = write_bag(tmp_path / "killed", "sqlite3")
    (bag / "metadata.yaml").unlink()
    with closing(sqlite3.connect(bag / "killed.db3")) as database, database:
        database.execute("DELETE FROM message_definitions")
    episodes = imported(capfd, bag, tmp_path / "out").episodes
    made.assert_is_the_demonstration(episodes["killed.db3"], within=0.001)


def test_the_topics_that_are_read_are_those_of_the_live_cell():
    bridge = yaml.safe_load((Path(__file__).parents[4] / "config/bridge.yaml").read_text())
    assert {"/robot/joint_states", *GRIPPER_TOPICS} < {entry["topic"] for entry in bridge["topics"]}
    assert all(f'name="{joint}"' in URDF.read_text() for joint in FINGER_JOINTS)


def test_each_broken_bag_says_what_it_lacks(tmp_path, capfd):
    (source := tmp_path / "in").mkdir()
    good = write_bag(source / "good.bag", "ros1")
    (source / "torn.bag").write_bytes(good.read_bytes()[:100_000])
    write_bag(source / "blind.bag", "ros1", without=CLOUD_TOPIC)
    write_bag(source / "armless.bag", "ros1", without="/robot/joint_states")
    write_bag(source / "bridged.bag", "ros1", grippers="none")
    write_bag(source / "long.bag", "ros1", latency=1300)
    outcome = imported(capfd, source, tmp_path / "out")
    causes = {row["episode"].removesuffix(".bag"): row["cause"] for row in outcome.json["skipped"]}
    expected = {"torn": "cannot read", "blind": CLOUD_TOPIC, "armless": "/robot/joint_states"}
    expected |= {"bridged": "left gripper is never seen open", "long": "limit is 1200 s"}
    assert list(outcome.episodes) == ["good.bag"]
    assert causes.keys() == expected.keys()
    assert all(words in causes[name] for name, words in expected.items())
