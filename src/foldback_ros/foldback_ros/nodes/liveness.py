"""Whether another node's process still runs, judged by its heartbeat in wall time."""

import time
from collections.abc import Sequence

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Empty

from foldback_core.errors import ErrorCode, FoldBackError

HEARTBEAT_SECONDS = 0.2
HEARTBEAT_QOS = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


def heartbeat_topic(name: str) -> str:
    return f"{name}/heartbeat"


class Peer:
    """Another node of the same namespace, dead once it has been silent for `timeout` seconds."""

    def __init__(self, node: Node, name: str, timeout: float) -> None:
        self.name = name
        self._timeout = timeout
        self._heard: float | None = None
        node.create_subscription(Empty, heartbeat_topic(name), self._on_beat, HEARTBEAT_QOS)

    @property
    def ever_heard(self) -> bool:
        return self._heard is not None

    def heard_since(self, moment: float) -> bool:
        """`moment` is by `time.monotonic`."""
        return self._heard is not None and self._heard >= moment

    def alive(self) -> bool:
        return self.heard_since(time.monotonic() - self._timeout)

    def fallen_silent(self) -> bool:
        """Heard once, but not for half of its timeout."""
        return self.ever_heard and not self.heard_since(time.monotonic() - self._timeout / 2)

    def require(self) -> None:
        """Raise `NODE_DEAD` unless the node is alive."""
        if not self.ever_heard:
            raise FoldBackError(ErrorCode.NODE_DEAD, f"the {self.name} node has not started")
        if not self.alive():
            raise FoldBackError(
                ErrorCode.NODE_DEAD,
                f"the {self.name} node is dead: no heartbeat for {self._timeout:g} s",
            )

    def _on_beat(self, _message: Empty) -> None:
        self._heard = time.monotonic()


def require_all(peers: Sequence[Peer]) -> None:
    """Raise `NODE_DEAD` unless all are alive.

    A broken link silences several at once, and the first to pass its timeout is not the cause.
    """
    try:
        for peer in peers:
            peer.require()
    except FoldBackError:
        silent = [peer.name for peer in peers if peer.fallen_silent()]
        if len(silent) < 2:
            raise
        raise FoldBackError(
            ErrorCode.NODE_DEAD,
            f"several nodes are dead or cut off: no heartbeat from {', '.join(silent)}",
        ) from None
