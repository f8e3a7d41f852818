"""What every driver of a robot's arms does alike: keep time, and refuse to move when unready."""

from abc import ABC, abstractmethod

import numpy as np

from foldback_core.errors import FoldBackError
from foldback_core.types import Array
from foldback_executor.ros.pacing import Pacer
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.waiting import Check, holds_within

_QUEUE_SECONDS = 0.04
"""Time for the spinning thread to read what has arrived, before it counts as missing."""


class BaseDriver(ABC):
    def __init__(self, node: FoldBackNode, check: Check) -> None:
        """`check` raises once the arms must stop for a reason that the robot does not report."""
        self._node, self._check, self._pacer = node, check, Pacer(node)
        self._closed = np.zeros(2, bool)

    @abstractmethod
    def link_problem(self) -> FoldBackError | None:
        """Why state does not come in, or commands would not go where they should."""

    @abstractmethod
    def hazard(self) -> FoldBackError | None:
        """What the robot reports against moving. It does not matter to a dry run."""

    def now(self) -> float:
        return self._node.now()

    def tick(self) -> None:
        self._pacer.wait(self._check)

    def require_ready(self) -> None:
        self._check()
        if self.link_problem():
            holds_within(lambda: not self.link_problem(), _QUEUE_SECONDS, self._check)
            if problem := self.link_problem():
                raise problem
        if problem := self.hazard():
            raise problem

    def closed(self) -> Array:
        return self._closed.copy()
