"""An observer that shows a fold in rviz."""

import numpy as np
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from visualization_msgs.msg import Marker, MarkerArray

from foldback_core.events import Event
from foldback_core.formats.fold_log_records import entry_of
from foldback_core.settings import Task
from foldback_core.types import POSITION
from foldback_ros.rviz import layers

TOPIC = "markers"
QOS = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""Every array is the whole picture, so an rviz that starts late needs only the last."""


def _publisher(node: Node) -> Publisher:
    """One for all of a node's folds, so that the last picture outlives its fold."""
    name = node.resolve_topic_name(TOPIC)
    existing = next((each for each in node.publishers if each.topic_name == name), None)
    return existing or node.create_publisher(MarkerArray, TOPIC, QOS)


class MarkerObserver:
    """Publishes the newest cloud, plan, verdicts and repair of one fold on `markers`."""

    def __init__(self, node: Node, task: Task) -> None:
        self._publisher = _publisher(node)
        self._radius = task.method.exclusion_radius
        self._layers: dict[str, list[Marker]] = {}
        self._table = np.zeros(3)
        self._hands = np.zeros((2, 3))

    def __call__(self, event: Event) -> None:
        entry, drawn = entry_of(event), self._layers
        if entry.kind in ("preparing", "recognised"):
            drawn = self._layers = {"cloud": drawn.get("cloud", [])}
            drawn["preparation"] = layers.scripted(entry) + layers.landmarks(entry.landmarks)
        if entry.inspection:
            judged = entry.kind != "planned"
            drawn["expected"] = layers.expectation(entry.inspection, self._table, judged)
        drawn["status"] = layers.status(entry)
        if entry.seen and event.observation:
            drawn["cloud"] = layers.cloud(entry.seen)
            self._table = event.observation.table
            self._hands = event.observation.state.hands[:, POSITION]
        if entry.plan:
            drawn["plan"] = layers.plan(entry.plan)
        if entry.verdicts:
            drawn["verdicts"] = layers.verdicts(entry.verdicts, self._hands)
        if entry.failed_picks:
            drawn["exclusion"] = layers.exclusion(entry.failed_picks, self._table, self._radius)
            drawn["candidates"] = layers.candidates(entry.candidates)
        markers = [marker for layer in drawn.values() for marker in layer]
        for number, marker in enumerate(markers):
            marker.id = number
        self._publisher.publish(MarkerArray(markers=[Marker(action=Marker.DELETEALL), *markers]))
