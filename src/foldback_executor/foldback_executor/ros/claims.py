"""Who may move the arms: one live client at a time, until anything stops them."""

import threading
import time
from dataclasses import dataclass

from foldback_msgs.msg import Claim

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.nodes import endpoints
from foldback_ros.nodes.liveness import HEARTBEAT_SECONDS
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.waiting import holds_within
from foldback_ros.remote.executor import CLAIM_TOPIC, STOPPED_TOPIC, ending, reason_of

_REMEMBERED = 64
_HEARING_SECONDS = 10.0


@dataclass
class ClaimState:
    """A claim as the executor knows it. Once stopped it stays so: nothing resumes by itself."""

    id: str
    node: str
    heard: float
    stopped: FoldBackError | None = None
    admitted: bool = False
    """The robot was found ready for it."""

    def require_running(self) -> None:
        if self.stopped:
            raise FoldBackError(self.stopped.code, self.stopped.message)


class Claims:
    """A claim counts only once its topic has brought it, so the way to stop it is known to work."""

    def __init__(self, node: FoldBackNode, timeout: float) -> None:
        self._timeout = timeout
        self._holds: dict[str, ClaimState] = {}
        self._lock = threading.RLock()
        self._closed: FoldBackError | None = None
        self.holder: ClaimState | None = None
        self._announcer = endpoints.publisher(node, Claim, STOPPED_TOPIC, 10)
        endpoints.subscribe(node, Claim, CLAIM_TOPIC, self._on_claim, 10)
        node.create_wall_timer(HEARTBEAT_SECONDS / 2, self._expire)

    def named(self, claim_id: str) -> ClaimState:
        """The claim of a request, which may overtake it on the way here."""
        holds_within(lambda: claim_id in self._holds, _HEARING_SECONDS if claim_id else 0)
        if (hold := self._holds.get(claim_id)) is None:
            raise FoldBackError(
                ErrorCode.BAD_INPUT, f"the request's claim was not heard on {CLAIM_TOPIC}"
            )
        return hold

    def stop(self, hold: ClaimState | None, reason: FoldBackError) -> None:
        """End a claim and tell its client. The first reason stands."""
        with self._lock:
            if hold is None or hold.stopped:
                return
            # A raised error would keep its frames, and the motion in them, alive.
            hold.stopped = FoldBackError(reason.code, reason.message)
            if hold is self.holder:
                self.holder = None
            self._announcer.publish(ending(hold.id, hold.node, reason))

    def close(self, reason: FoldBackError) -> None:
        """End the present claim and every later one."""
        with self._lock:
            self._closed = reason
            self.stop(self.holder, reason)

    def _on_claim(self, claim: Claim) -> None:
        with self._lock:
            hold = self._holds.get(claim.id) or self._take(claim)
            hold.heard = time.monotonic()
            if claim.ended:
                self.stop(hold, reason_of(claim))

    def _take(self, claim: Claim) -> ClaimState:
        hold = ClaimState(claim.id, claim.node, time.monotonic())
        if self._closed:
            self.stop(hold, self._closed)
        elif self.holder:
            busy = f"the arms are in use by {self.holder.node}; cancel that first"
            self.stop(hold, FoldBackError(ErrorCode.ROBOT_NOT_READY, busy))
        else:
            self.holder = hold
        self._holds[claim.id] = hold
        if len(self._holds) > _REMEMBERED:
            del self._holds[next(key for key, old in self._holds.items() if old.stopped)]
        return hold

    def _expire(self) -> None:
        if (hold := self.holder) and time.monotonic() - hold.heard > self._timeout:
            dead = f"the {hold.node} node is dead: no heartbeat for {self._timeout:g} s"
            self.stop(hold, FoldBackError(ErrorCode.NODE_DEAD, dead))
