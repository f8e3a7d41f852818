"""An action server whose goals are worked on by the simulation's thread, one at a time."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.node import Node
from rclpy.task import Future

_MONITOR_SECONDS = 0.05
"""A controller sends its results from a timer, at its `action_monitor_rate`."""
_RESULT_SECONDS = 10

Ending = Literal["succeed", "abort", "canceled"]


@dataclass
class _Goal:
    request: Any
    ended: Future


class ServedAction:
    def __init__(self, node: Node, kind: Any, name: str, accepts: Callable[[Any], bool]) -> None:
        self._node = node
        self.active: _Goal | None = None
        self._goals: dict[bytes, _Goal] = {}
        self._news: deque[tuple[_Goal, bool]] = deque()
        self._results: list[tuple[float, _Goal, Ending, Any]] = []
        self._server = ActionServer(
            node,
            kind,
            name,
            self._execute,
            goal_callback=lambda goal: (
                GoalResponse.ACCEPT if accepts(goal) else GoalResponse.REJECT
            ),
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
            result_timeout=_RESULT_SECONDS,
        )

    def update(self, now: float, preempted: Any, canceled: Any) -> tuple[Any, bool]:
        """Any goal that has just become the active one, and whether one was just canceled."""
        begun, stopped = None, False
        while self._news:
            goal, cancels = self._news.popleft()
            if not cancels:
                self.end(now, "abort", preempted)
                self.active, begun, stopped = goal, goal.request, False
            elif goal is self.active:
                self.end(now, "canceled", canceled)
                begun, stopped = None, True
        return begun, stopped

    def end(self, now: float, how: Ending, result: Any) -> None:
        """Of the active goal, if there is one."""
        if self.active:
            due = math.ceil(now / _MONITOR_SECONDS) * _MONITOR_SECONDS
            self._results.append((due, self.active, how, result))
            self.active = None

    def send_results(self, now: float) -> None:
        while self._results and self._results[0][0] <= now and (executor := self._node.executor):
            _, goal, how, result = self._results.pop(0)
            goal.ended.set_result((how, result))
            executor.wake()

    def _on_accepted(self, handle: Any) -> None:
        goal = _Goal(handle.request, Future(executor=self._node.executor))
        self._goals[bytes(handle.goal_id.uuid)] = goal
        self._news.append((goal, False))
        handle.execute()

    def _on_cancel(self, handle: Any) -> CancelResponse:
        if goal := self._goals.get(bytes(handle.goal_id.uuid)):
            self._news.append((goal, True))
        return CancelResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        how, result = await self._goals[key := bytes(handle.goal_id.uuid)].ended
        del self._goals[key]
        getattr(handle, how)()
        return result
