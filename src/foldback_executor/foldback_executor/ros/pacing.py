"""Ticks on a node's clock, simulated or not."""

import threading
import time

from rclpy.clock import JumpThreshold
from rclpy.duration import Duration

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.arms import TICK_SECONDS
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.waiting import Check

_STOPPED_CLOCK_SECONDS = 20.0


class Pacer:
    """rclpy's own sleep would wait for ever on a `/clock` that has stopped."""

    def __init__(self, node: FoldBackNode) -> None:
        self._now = node.now
        self._due = 0.0
        self._jumped = threading.Event()
        self._subscription = node.get_clock().create_jump_callback(
            JumpThreshold(min_forward=Duration(nanoseconds=1), min_backward=None),
            post_callback=lambda _jump: self._jumped.set(),
        )

    def wait(self, check: Check) -> None:
        """Return at the next tick. Missed ticks are not made up for in a burst."""
        now = self._now()
        self._due = min(max(self._due + TICK_SECONDS, now + TICK_SECONDS / 2), now + TICK_SECONDS)
        deadline = time.monotonic() + _STOPPED_CLOCK_SECONDS
        while 1e-6 < (left := self._due - self._now()) < 2 * TICK_SECONDS:
            check()
            if time.monotonic() > deadline:
                raise FoldBackError(
                    ErrorCode.STALE_STATE,
                    f"/clock has stood still for {_STOPPED_CLOCK_SECONDS:g} s: "
                    "the simulator is frozen, paused or gone",
                )
            self._jumped.wait(left)
            self._jumped.clear()
