"""Bags as a split, a crash or simulated time leaves them."""

import sqlite3
from contextlib import closing

import pytest

from support import made_recordings as made
from support.outside_formats import EPOCH, imported, write_bag

HALVES = (-1, 3), (3, 99)


def storage_file(path, **options):
    """A ROS 1 bag, or a file of rosbag2's with no metadata beside it."""
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".bag":
        return write_bag(path, "ros1", **options)
    storage = "mcap" if path.suffix == ".mcap" else "sqlite3"
    folder = write_bag(path.parents[1] / path.stem, storage, **options)
    return (folder / path.name).rename(path)


def kill(mcap, more=b""):
    """Without its summary and footer, and with the start of a chunk that was never finished."""
    data = mcap.read_bytes()
    summary = int.from_bytes(data[-28:-20], "little")
    mcap.write_bytes(data[: summary - 13] + more)


@pytest.mark.parametrize(
    "names",
    [
        ("fold_9.db3", "fold_10.db3"),
        ("fold_2026-03-01-10-15-00_0.bag", "fold_2026-03-01-10-15-03_1.bag"),
    ],
)
def test_the_parts_of_a_split_recording_are_one_episode(tmp_path, capfd, names):
    for name, span in zip(names, HALVES, strict=True):
        storage_file(tmp_path / "in" / name, span=span)
    outcome = imported(capfd, tmp_path / "in", tmp_path / "out")
    (episode,) = outcome.episodes.values()
    made.assert_is_the_demonstration(episode, within=0.001)
    assert f"joined {names[0]} to {names[1]}" in outcome.json["notes"][0]


def test_numbered_demonstrations_stay_apart_and_half_of_one_is_noted(tmp_path, capfd):
    storage_file(tmp_path / "in/demo_0.bag")
    storage_file(tmp_path / "in/demo_1.bag", span=HALVES[0], start=EPOCH + 30 * 10**9)
    outcome = imported(capfd, tmp_path / "in", tmp_path / "out")
    assert list(outcome.episodes) == ["demo_0.bag", "demo_1.bag"]
    assert "demo_1.bag begins or ends with a closed gripper" in outcome.json["notes"][0]


@pytest.mark.parametrize("metadata", [False, True])
def test_a_split_recording_that_was_killed_imports_whole_and_is_unchanged(
    tmp_path, capfd, metadata
):
    storage_file(tmp_path / "in/fold_0.mcap", span=HALVES[0])
    last = storage_file(tmp_path / "in/fold_1.mcap", span=HALVES[1])
    kill(last, b"\x06" + (10**6).to_bytes(8, "little") + bytes(50))
    if metadata:
        (tmp_path / "fold_0/metadata.yaml").rename(tmp_path / "in/metadata.yaml")
    before = last.read_bytes()
    outcome = imported(capfd, tmp_path / "in", tmp_path / "out")
    (episode,) = outcome.episodes.values()
    made.assert_is_the_demonstration(episode, within=0.001)
    assert any("fold_1.mcap was never closed" in note for note in outcome.json["notes"])
    assert last.read_bytes() == before


def test_messages_from_before_the_simulated_clock_are_left_out(tmp_path, capfd):
    bag = storage_file(tmp_path / "in/sim.db3")
    with closing(sqlite3.connect(bag)) as database, database:
        database.execute(
            "INSERT INTO messages (topic_id, timestamp, data) "
            "SELECT topic_id, 0, data FROM messages LIMIT 5"
        )
    outcome = imported(capfd, bag, tmp_path / "out")
    made.assert_is_the_demonstration(outcome.episodes["sim.db3"], within=0.001)
    assert "at time 0" in outcome.json["notes"][0]


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        (["a.bag"], "rosbag reindex"),
        (["a.mcap"], "mcap recover"),
        (["a.db3", "a.db3-wal"], "wal_checkpoint"),
        (["a_0.mcap.zstd", "a_1.mcap"], "zstd --test"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_command_that_mends_it(tmp_path, capfd, files, remedy):
    for name in files:
        (tmp_path / name).write_bytes(b"as a crash left it")
    outcome = imported(capfd, tmp_path, tmp_path / "out")
    assert (outcome.status, remedy in outcome.err) == (2, True), outcome.err


def test_a_recording_with_an_unclosed_part_does_not_import_in_pieces(tmp_path, capfd):
    storage_file(tmp_path / "in/fold_0.bag", span=HALVES[0])
    (tmp_path / "in/fold_1.bag.active").write_bytes(b"#ROSBAG V2.0\n")
    outcome = imported(capfd, tmp_path / "in", tmp_path / "out")
    assert (outcome.status, "rosbag reindex" in outcome.err) == (2, True)


@pytest.mark.parametrize("name", ["fold.mcap", "fold.db3"])
def test_a_compressed_file_imports_with_no_metadata(tmp_path, capfd, name):
    from rosbags.rosbag2.reader import zstd

    plain = storage_file(tmp_path / "in" / name)
    (packed := tmp_path / f"{name}.zstd").write_bytes(zstd.compress(plain.read_bytes()))
    (episode,) = imported(capfd, packed, tmp_path / "out").episodes.values()
    made.assert_is_the_demonstration(episode, within=0.001)


@pytest.mark.parametrize("name", ["fold.mcap", "fold.db3"])
def test_a_topic_whose_definition_is_unknown_is_skipped(tmp_path, capfd, name):
    def with_another(types, messages):
        return [*messages, ("/other", 1.0, types["std_msgs/msg/Bool"](True))]

    bag = storage_file(tmp_path / "in" / name, alter=with_another)
    if bag.suffix == ".mcap":
        schema = b"std_msgs/msg/Bool\x07\0\0\0"
        assert schema + b"ros2msg" in bag.read_bytes()
        bag.write_bytes(bag.read_bytes().replace(schema + b"ros2msg", schema + b"unknown"))
    else:
        with closing(sqlite3.connect(bag)) as database, database:
            rows = "message_definitions SET encoding = 'unknown' WHERE topic_type LIKE '%Bool'"
            assert database.execute(f"UPDATE {rows}").rowcount == 1
    before = bag.read_bytes()
    (episode,) = imported(capfd, bag, tmp_path / "out").episodes.values()
    made.assert_is_the_demonstration(episode, within=0.001)
    assert bag.read_bytes() == before
