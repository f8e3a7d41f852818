"""Whether another node's process still runs, and runs only once, judged in wall time."""

import os
import socket
import time
from collections.abc import Sequence

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Empty, String

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.nodes import endpoints

HEARTBEAT_SECONDS = 0.1
HEARTBEAT_QOS = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
PROCESS_QOS = QoSProfile(depth=4, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Deep enough that one of two processes cannot keep displacing the other."""


def heartbeat_topic(name: str) -> str:
    return f"{name}/heartbeat"


def process_topic(name: str) -> str:
    return f"{name}/process"


def _process_name(pid: int) -> str:
    return f"process {pid} on {socket.gethostname()}"


class Heartbeat:
    """Tells peers that this node lives, and in which process."""

    def __init__(self, node: Node) -> None:
        name = node.get_name()
        self._process = String(data=_process_name(os.getpid()))
        self._processes = endpoints.publisher(node, String, process_topic(name), PROCESS_QOS)
        self._beats = endpoints.publisher(node, Empty, heartbeat_topic(name), HEARTBEAT_QOS)

    def beat(self) -> None:
        self._processes.publish(self._process)
        self._beats.publish(Empty())


class Pulse:
    """The heartbeat of another node of the same namespace."""

    def __init__(self, node: Node, name: str) -> None:
        self.name = name
        self._heard: float | None = None
        endpoints.subscribe(node, Empty, heartbeat_topic(name), self._on_beat, HEARTBEAT_QOS)

    @property
    def ever_heard(self) -> bool:
        return self._heard is not None

    def heard_since(self, moment: float) -> bool:
        """`moment` is by `time.monotonic`."""
        return self._heard is not None and self._heard >= moment

    def heard_within(self, seconds: float) -> bool:
        return self.heard_since(time.monotonic() - seconds)

    def _on_beat(self, _message: Empty) -> None:
        self._heard = time.monotonic()


class Peer(Pulse):
    """Another node of the same namespace, dead once it has been silent for `timeout` seconds.

    Make it after any client of that node. Endpoints are discovered in order, so a heartbeat then
    shows that the node knows where to send its answers.
    """

    def __init__(self, node: Node, name: str, timeout: float) -> None:
        self._timeout = timeout
        self._processes: dict[str, tuple[float, float]] = {}
        """When each was first and last heard, since `pin`."""
        endpoints.subscribe(node, String, process_topic(name), self._on_process, PROCESS_QOS)
        super().__init__(node, name)

    def alive(self) -> bool:
        return self.heard_within(self._timeout)

    def fallen_silent(self) -> bool:
        """Heard once, but not for half of its timeout."""
        return self.ever_heard and not self.heard_within(self._timeout / 2)

    def runs_as(self, pid: int) -> bool:
        """Whether this machine's process of that id has been heard as the node."""
        return _process_name(pid) in self._processes

    def pin(self) -> None:
        """Forget the node's earlier processes: the next one heard is the one to `require`."""
        self._processes = {}

    def require(self) -> None:
        """Raise `NODE_DEAD` unless the node is alive, and as `require_one_process` does."""
        if not self.ever_heard:
            raise FoldBackError(ErrorCode.NODE_DEAD, f"the {self.name} node has not started")
        if not self.alive():
            raise FoldBackError(
                ErrorCode.NODE_DEAD,
                f"the {self.name} node is dead: no heartbeat for {self._timeout:g} s",
            )
        self.require_one_process()

    def require_one_process(self) -> None:
        """Raise if the node runs twice, or was replaced: its successor never got our requests."""
        heard = self._processes.copy()
        if len(heard) < 2:
            return
        firsts, lasts = zip(*heard.values(), strict=True)
        if min(lasts) >= max(firsts):
            raise FoldBackError(
                ErrorCode.ROBOT_NOT_READY,
                f"the {self.name} node runs {len(heard)} times, as {' and '.join(heard)}; "
                "end all but one",
            )
        raise FoldBackError(
            ErrorCode.NODE_DEAD,
            f"the {self.name} node was started again meanwhile, as {list(heard)[-1]}",
        )

    def _on_process(self, message: String) -> None:
        now, heard = time.monotonic(), self._processes
        heard[message.data] = heard.get(message.data, (now, now))[0], now


def require_all(peers: Sequence[Peer]) -> None:
    """Raise unless all are alive, each in one process.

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
