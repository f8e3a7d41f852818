"""The cloud source that the settings name, on a node's clock."""

from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import PointCloud2

from foldback_camera.ros.depth_source import DepthStream
from foldback_camera.ros.zed_process import ZedProcess
from foldback_camera.settings import SourceSettings
from foldback_camera.stream import CloudStream
from foldback_core.types import Cloud
from foldback_ros.messages.point_cloud import decode_cloud
from foldback_ros.nodes.sim_time import seconds_on


def _decode(serialized: bytes, thinned: bool = False) -> Cloud:
    return decode_cloud(deserialize_message(serialized, PointCloud2), thinned)


def open_source(node: Node, settings: SourceSettings) -> CloudStream[Any] | ZedProcess:
    """A topic's source needs `node` to spin on another thread than the one that grabs."""
    clock = partial(seconds_on, node)
    if settings.source == "zed":
        return ZedProcess(settings, clock)
    policy = ReliabilityPolicy.RELIABLE if settings.reliable else ReliabilityPolicy.BEST_EFFORT
    qos = QoSProfile(depth=1, reliability=policy)
    if settings.source == "depth":
        return DepthStream(node, settings, qos, clock)
    stream = CloudStream(settings, _decode, clock, partial(_decode, thinned=True))
    # Raw, so that the spinning thread never deserialises one.
    node.create_subscription(PointCloud2, settings.cloud_topic, stream.put, qos, raw=True)
    return stream
