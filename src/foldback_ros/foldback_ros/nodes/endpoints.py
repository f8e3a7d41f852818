"""Publishers and subscriptions without rclpy's default QoS event handlers.

Each handler joins the wait set that rclpy builds for every message, and together they take most of
a node's time. They only warn of mismatched QoS, so leave them out where that cannot arise.
"""

from collections.abc import Callable
from typing import Any

from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, ReliabilityPolicy

WATCH_QOS = QoSProfile(depth=2, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Of the watch's frames. One that is lost is not sent again, since the next is of more use."""


def publisher(node: Node, kind: Any, topic: str, qos: QoSProfile | int) -> Publisher:
    events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(kind, topic, qos, event_callbacks=events)


def subscribe(
    node: Node, kind: Any, topic: str, callback: Callable[[Any], None], qos: QoSProfile | int
) -> None:
    events = SubscriptionEventCallbacks(use_default_callbacks=False)
    node.create_subscription(kind, topic, callback, qos, event_callbacks=events)
