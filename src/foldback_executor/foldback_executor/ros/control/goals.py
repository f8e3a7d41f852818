"""An action's goal, sent from a thread that does not spin and then polled."""

from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.nodes.node import FoldBackNode

_ANSWER_SECONDS = 1.0


class SentGoal:
    """Each has its own result, so one that comes late is never taken for a later goal's."""

    def __init__(self, node: FoldBackNode, client: ActionClient, action: str, goal: Any) -> None:
        self.action, self._now = action, node.now
        self.sent_at = node.now()
        self._answered_at: float | None = None
        self.rejected = self._abandoned = False
        self.status = GoalStatus.STATUS_UNKNOWN
        self.result: Any = None

        def send() -> None:
            if not self._abandoned:
                client.send_goal_async(goal).add_done_callback(self._on_answer)

        # From any other thread, rclpy can get the answer before it has noted the request.
        assert node.executor is not None
        node.executor.create_task(send)

    @property
    def delay(self) -> float:
        """From sending to the server's answer, or until now."""
        return (self._now() if self._answered_at is None else self._answered_at) - self.sent_at

    def require_answer(self) -> None:
        if self._answered_at is None and self.delay > _ANSWER_SECONDS:
            message = f"{self.action} did not answer a goal within {_ANSWER_SECONDS:g} s"
            raise FoldBackError(ErrorCode.STALE_STATE, message)

    def abandon(self) -> None:
        """A cancel can overtake its goal, so one that is accepted from now on is canceled then."""
        self._abandoned = True

    def _on_answer(self, future: Any) -> None:
        handle = future.result()
        self._answered_at, self.rejected = self._now(), not handle.accepted
        if handle.accepted:
            handle.get_result_async().add_done_callback(self._on_result)
            if self._abandoned:
                handle.cancel_goal_async()

    def _on_result(self, future: Any) -> None:
        self.status = future.result().status
        self.result = future.result().result
