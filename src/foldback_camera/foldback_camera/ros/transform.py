"""The camera's place in TF, for rviz. FoldBack itself reads nothing from TF."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation

from foldback_core.types import Array

_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_LATEST_ONLY = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def _matrix(link: TransformStamped) -> Array:
    turn, shift, matrix = link.transform.rotation, link.transform.translation, np.eye(4)
    matrix[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
    matrix[:3, 3] = shift.x, shift.y, shift.z
    return matrix


def attachment(frame: str, in_base: Array, links: dict[str, TransformStamped]) -> TransformStamped:
    """The link from `base` that puts `frame` at `in_base`, given others' `links` by child.

    A frame has one parent, and a driver's URDF has usually given the camera's frame one. So the
    link goes to the root of the camera's own tree.
    """
    links = dict(links)
    while link := links.pop(frame, None):
        frame, in_base = link.header.frame_id, in_base @ np.linalg.inv(_matrix(link))
    link = TransformStamped(child_frame_id=frame)
    link.header.frame_id = "base"
    x, y, z = in_base[:3, 3].tolist()
    link.transform.translation = Vector3(x=x, y=y, z=z)
    x, y, z, w = Rotation.from_matrix(in_base[:3, :3]).as_quat().tolist()
    link.transform.rotation = Quaternion(x=x, y=y, z=z, w=w)
    return link


class CameraTransform:
    """Keeps `frame` at `in_base` on `/tf_static`. Raises `ImportError` without `tf2_msgs`."""

    def __init__(self, node: Node, frame: str, in_base: Array) -> None:
        from tf2_msgs.msg import TFMessage

        self._message_type, self._frame, self._in_base = TFMessage, frame, in_base
        self._links: dict[str, TransformStamped] = {}
        self._sent: TransformStamped | None = None
        self._publisher = node.create_publisher(TFMessage, "/tf_static", _LATEST_ONLY)
        node.create_subscription(TFMessage, "/tf_static", self._on_links, _QOS)
        self._publish()

    def _on_links(self, message: Any) -> None:
        others = (link for link in message.transforms if link.header.frame_id != "base")
        self._links |= {link.child_frame_id: link for link in others}
        self._publish()

    def _publish(self) -> None:
        link = attachment(self._frame, self._in_base, self._links)
        if link != self._sent:
            self._sent = link
            self._publisher.publish(self._message_type(transforms=[link]))
