"""The clouds of a bag: those of a cloud topic, or those that depth and colour images make."""

import re
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.robot.camera_frames import CLOUD_TOPIC, info_topic
from foldback_core.types import Array, Cloud
from foldback_ros.messages.depth_images import ALIGN, decode_images
from foldback_ros.messages.point_cloud import decode_cloud
from foldback_tools.data.exchange.bags.files import messages
from foldback_tools.data.exchange.bags.images import camera_info, encoding_of, is_depth, raw_image
from foldback_tools.data.exchange.bags.timing import sending_times

_LONGEST_LATENCY = 1.0  # s from capture to arrival; stamps that are older are of another clock
_TRANSPORT = re.compile(r"/compressed(Depth)?$")


class CloudHistory:
    """Notes when each frame came, and reads one only when it is asked for."""

    def __init__(self, bag: Any) -> None:
        self._bag = bag
        self.topics = _cloud_topic(bag) or _image_topics(bag)
        self._arrivals: dict[str, list[int]] = {topic: [] for topic in self.topics}
        self._times: dict[str, list[tuple[float, float]]] = {topic: [] for topic in self.topics}

    def add(self, topic: str, nanoseconds: int, arrival: float, stamp: float) -> None:
        """`nanoseconds` is the bag's own time for the message. The others are from its start."""
        self._arrivals[topic].append(nanoseconds)
        self._times[topic].append((arrival, stamp))

    def times(self, topic: str = "") -> Array:
        """(M,) when each cloud was captured, or each frame of `topic`."""
        arrivals, stamps = np.reshape(self._times[topic or self.topics[0]], (-1, 2)).T
        return sending_times(arrivals, stamps, _LONGEST_LATENCY)

    def cloud(self, index: int) -> Cloud:
        first, time = self._message(self.topics[0], index), float(self.times()[index])
        if len(self.topics) == 1:
            return replace(decode_cloud(first), stamp=time)
        color = self._message(self.topics[1], int(abs(self.times(self.topics[1]) - time).argmin()))
        depth_info, color_info = _infos(self._bag, self.topics)
        cloud = decode_images(raw_image(first), depth_info, raw_image(color), color_info)
        return replace(cloud, stamp=time)

    def _message(self, topic: str, index: int) -> Any:
        """Several may have arrived at the same instant."""
        arrival = self._arrivals[topic][index]
        together = messages(self._bag, (topic,), start=arrival, stop=arrival + 1)
        return next(islice(together, index - self._arrivals[topic].index(arrival), None))[2]


def _topics_of(bag: Any, *kinds: str) -> list[str]:
    types = [f"sensor_msgs/msg/{kind}" for kind in kinds]
    return sorted({c.topic for c in bag.connections if c.msgtype in types and c.msgcount})


def _first(bag: Any, topic: str) -> Any:
    return next(messages(bag, (topic,)))[2]


def _cloud_topic(bag: Any) -> tuple[str, ...]:
    """The ZED wrapper's, or else the only one, or none if there is none."""
    topics = _topics_of(bag, "PointCloud2")
    registered = [topic for topic in topics if topic.endswith("/cloud_registered")]
    for candidates in ([CLOUD_TOPIC] if CLOUD_TOPIC in topics else [], registered, topics):
        if len(candidates) == 1 or not topics:
            return tuple(candidates)
    raise bad_input(
        f"it has no message on {CLOUD_TOPIC}, and several other cloud topics: {', '.join(topics)}"
    )


def _image_topics(bag: Any) -> tuple[str, ...]:
    """A depth topic, and a colour topic in the same frame. Raw images come before compressed."""
    images = {topic: _first(bag, topic) for topic in _topics_of(bag, "Image", "CompressedImage")}
    depths = [topic for topic in images if is_depth(images[topic]) and "depth" in topic.lower()]
    colors = [topic for topic in images if not is_depth(images[topic])]
    if not (depths and colors):
        raise bad_input(
            f"it has no message on {CLOUD_TOPIC}, no other PointCloud2, and no "
            f"{'colour' if depths else 'depth'} image"
        )
    frames = {topic: image.header.frame_id for topic, image in images.items()}
    pairs = [(d, c) for d in depths for c in colors if frames[d] == frames[c]]
    # A RealSense's unaligned depth may share its frame with an infrared image.
    pairs = [p for p in pairs if not encoding_of(images[p[1]]).startswith("mono")] or pairs
    if not pairs:
        raise bad_input(f"its depth on {depths[0]} is not aligned to a colour image; {ALIGN}")
    if len(cameras := sorted({frames[depth] for depth, _ in pairs})) > 1:
        raise bad_input(f"it has the images of several cameras: {', '.join(cameras)}")
    return pairs[0]


def _infos(bag: Any, topics: tuple[str, ...]) -> tuple[Any, Any]:
    """Of the depth and the colour image. They are aligned, so either's can stand for both."""
    wanted = [info_topic(_TRANSPORT.sub("", topic)) for topic in topics]
    if not (found := [topic for topic in wanted if topic in _topics_of(bag, "CameraInfo")]):
        raise bad_input(f"its images have no CameraInfo; record {wanted[0]} too")
    return camera_info(_first(bag, found[0])), camera_info(_first(bag, found[-1]))
