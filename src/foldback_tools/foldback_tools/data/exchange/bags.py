"""ROS 1 and ROS 2 bags of Baxter's topics and a cloud topic. A bag is one demonstration."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.extras import require
from foldback_core.formats.files import check_size
from foldback_core.robot.camera_frames import CLOUD_TOPIC
from foldback_core.robot.motion import MAX_STEPS
from foldback_core.types import STEP_SECONDS, Array, Cloud
from foldback_learn.dataset import Episode
from foldback_tools.data.exchange.bag_arms import GRIPPER_TOPICS, JOINTS_TOPIC, ArmHistory
from foldback_tools.data.exchange.source import Request, Source, reading
from foldback_tools.data.takes import Take

MAX_MESSAGES = 2_000_000
"""On the topics that are read."""
_MAX_METADATA_BYTES = 16 * 1024**2
_LONGEST_LATENCY = 1.0
"""A cloud stamped longer than this before it arrived was stamped by another clock, s."""


def open_source(paths: list[Path], request: Request) -> Source:
    require("rosbags", "bags")
    return Source([(request.name_of(path), partial(_episode, path, request)) for path in paths])


def _open(path: Path) -> Any:
    """Bags from before Iron carry no message definitions, so they get the standard ones."""
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    if path.is_dir():
        check_size(path / "metadata.yaml", _MAX_METADATA_BYTES, "bag's metadata")
    return AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE))


def _episode(path: Path, request: Request) -> Episode:
    with reading(f"the bag {path.name}"), _open(path) as bag:
        topic, arms, arrivals, captures = _cloud_topic(bag), ArmHistory(), [], []
        _check_size(bag, topic)
        for name, arrival, message in _messages(bag, (JOINTS_TOPIC, *GRIPPER_TOPICS, topic)):
            seconds = (arrival - bag.start_time) / 1e9
            if name == topic:
                arrivals.append(arrival)
                captures.append(seconds - _latency(message, arrival))
            else:
                arms.add(name, seconds, message)
        times, joints, hands = arms.trajectory(request.cell.fingertip_offset)
        cloud_times: Array = np.array(captures)
        take = Take(
            times,
            hands,
            cloud_times,
            lambda i: _cloud(bag, topic, arrivals[i], captures[i]),
            joints,
        )
        return request.episode(take)


def _cloud_topic(bag: Any) -> str:
    """The ZED wrapper's, or else the only one."""
    kind = "sensor_msgs/msg/PointCloud2"
    topics = sorted({c.topic for c in bag.connections if c.msgtype == kind and c.msgcount})
    registered = [topic for topic in topics if topic.endswith("/cloud_registered")]
    for candidates in ([CLOUD_TOPIC] if CLOUD_TOPIC in topics else [], registered, topics):
        if len(candidates) == 1:
            return candidates[0]
    found = f"several other cloud topics: {', '.join(topics)}" if topics else "no other PointCloud2"
    raise bad_input(f"it has no message on {CLOUD_TOPIC}, and {found}")


def _check_size(bag: Any, cloud_topic: str) -> None:
    if (seconds := bag.duration / 1e9) > (longest := MAX_STEPS * STEP_SECONDS):
        raise bad_input(f"it lasts {seconds:.0f} s; the limit is {longest:.0f} s")
    topics = (JOINTS_TOPIC, *GRIPPER_TOPICS, cloud_topic)
    if (count := sum(c.msgcount for c in bag.connections if c.topic in topics)) > MAX_MESSAGES:
        raise bad_input(f"it has {count:,} messages to read; the limit is {MAX_MESSAGES:,}")


def _messages(bag: Any, topics: tuple[str, ...], **span: int) -> Iterator[tuple[str, int, Any]]:
    """The topic, arrival in nanoseconds and contents of each message whose type is defined."""
    known = [c for c in bag.connections if c.topic in topics and c.msgtype in bag.typestore.types]
    for connection, arrival, raw in bag.messages(known, **span):
        yield connection.topic, arrival, bag.deserialize(raw, connection.msgtype)


def _latency(message: Any, arrival: int) -> float:
    seconds = (arrival - message.header.stamp.sec * 10**9 - message.header.stamp.nanosec) / 1e9
    return seconds if 0 <= seconds <= _LONGEST_LATENCY else 0.0


def _cloud(bag: Any, topic: str, arrival: int, captured: float) -> Cloud:
    from foldback_ros.messages.point_cloud import decode_cloud

    _, _, message = next(_messages(bag, (topic,), start=arrival, stop=arrival + 1))
    return replace(decode_cloud(message), stamp=captured)
