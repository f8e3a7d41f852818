"""ROS 1 and ROS 2 bags of Baxter's topics and a cloud topic. A bag is one demonstration."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.extras import require
from foldback_core.robot.camera_frames import CLOUD_TOPIC
from foldback_core.robot.motion import MAX_STEPS
from foldback_core.types import STEP_SECONDS, Array, Cloud
from foldback_learn.dataset import Episode
from foldback_tools.data.exchange.bags.arms import GRIPPER_TOPICS, JOINTS_TOPIC, ArmHistory
from foldback_tools.data.exchange.bags.files import open_bag, recordings
from foldback_tools.data.exchange.source import Request, Source
from foldback_tools.data.recordings import Recording

MAX_MESSAGES = 2_000_000
"""On the topics that are read."""
_CLOCK_JUMP = 0.5
"""A clock that really starts at 0 has its next message within this, s."""
_LONGEST_LATENCY = 1.0
"""A cloud stamped longer than this before it arrived was stamped by another clock, s."""


def open_source(paths: list[Path], request: Request) -> Source:
    require("rosbags", "bags")
    episodes = [
        (request.name_of(parts[0]), partial(_episode, parts, request))
        for parts in recordings(paths)
    ]
    return Source(episodes)


def _episode(parts: list[Path], request: Request) -> Episode:
    if len(parts) > 1:
        request.note(f"joined {parts[0].name} to {parts[-1].name}, which are one recording")
    with open_bag(parts, request.note) as bag:
        topic, arms, arrivals, captures = _cloud_topic(bag), ArmHistory(), [], []
        start = _start(bag, topics := (JOINTS_TOPIC, *GRIPPER_TOPICS, topic), request)
        _check_size(bag, start, topics)
        for name, arrival, message in _messages(bag, topics, start=start):
            seconds = (arrival - start) / 1e9
            if name == topic:
                arrivals.append(arrival)
                captures.append(seconds - _latency(message, arrival))
            else:
                arms.add(name, seconds, message)
        times, joints, hands = arms.trajectory(request.cell.fingertip_offset)
        cloud_times: Array = np.array(captures)
        recording = Recording(
            times,
            hands,
            cloud_times,
            lambda i: _cloud(bag, topic, arrivals[i], captures[i]),
            joints,
        )
        return request.episode(recording)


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


def _start(bag: Any, topics: tuple[str, ...], request: Request) -> int:
    """Under simulated time, a recorder stamps messages 0 until it first hears the clock."""
    if bag.start_time > 0:
        return bag.start_time
    first = next((arrival for _, arrival, _ in _messages(bag, topics, start=1)), None)
    if first is None:
        raise bad_input("all its messages arrived at time 0: the recorder never heard /clock")
    if first <= _CLOCK_JUMP * 1e9:
        return 0
    request.note("left out the messages at time 0, from before the recorder heard /clock")
    return first


def _check_size(bag: Any, start: int, topics: tuple[str, ...]) -> None:
    if (seconds := (bag.end_time - start) / 1e9) > (longest := MAX_STEPS * STEP_SECONDS):
        raise bad_input(f"it lasts {seconds:.0f} s; the limit is {longest:.0f} s")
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
