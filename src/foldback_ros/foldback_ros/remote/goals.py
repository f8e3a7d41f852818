"""An action of the fold server through its three services, with goals known by their ids.

rclpy's `ActionClient` sends a request before it registers the future, and so loses an answer
that another thread reads in between. It can also cancel only a goal that it heard accepted.
"""

import uuid
from contextlib import suppress
from typing import Any

from action_msgs.msg import GoalInfo
from action_msgs.srv import CancelGoal
from foldback_msgs.action import Fold
from rclpy.node import Node
from unique_identifier_msgs.msg import UUID

from foldback_core.errors import FoldBackError
from foldback_ros.bringup.graph import SERVER
from foldback_ros.nodes.waiting import Check, ask
from foldback_ros.remote.services import Service

_CANCEL_SECONDS = 1.0


def new_goal_id() -> UUID:
    return UUID(uuid=list(uuid.uuid4().bytes))


class Goals:
    """`node` must spin elsewhere."""

    def __init__(self, node: Node, action: Any = Fold, name: str = "fold") -> None:
        self.name, self._kinds = name, (kinds := action.Impl)
        self._send = Service(node, kinds.SendGoalService, f"{name}/_action/send_goal", SERVER)
        self._result = Service(node, kinds.GetResultService, f"{name}/_action/get_result", SERVER)
        self._cancel = Service(node, CancelGoal, f"{name}/_action/cancel_goal", SERVER)

    def ready(self) -> bool:
        """A goal is sent only once it could also be canceled."""
        return all(service.ready() for service in (self._send, self._result, self._cancel))

    def send(self, goal_id: UUID, goal: Any, timeout: float, check: Check) -> bool:
        """Whether the goal was accepted."""
        request = self._kinds.SendGoalService.Request(goal_id=goal_id, goal=goal)
        return ask(self._send.client, request, timeout, "the goal to be accepted", check).accepted

    def result(self, goal_id: UUID, timeout: float, check: Check) -> Any:
        """The goal's result, once it has ended."""
        request = self._kinds.GetResultService.Request(goal_id=goal_id)
        return ask(self._result.client, request, timeout, "the fold to end", check).result

    def request_cancel(self, goal_id: UUID) -> None:
        """Without waiting. A goal that has not yet reached the server is not affected."""
        self._cancel.client.call_async(_cancel_request(goal_id))

    def cancel(self, goal_id: UUID) -> bool:
        """Whether the server confirms that it knows the goal, which is then ending or over."""
        with suppress(FoldBackError):
            request = _cancel_request(goal_id)
            answer = ask(self._cancel.client, request, _CANCEL_SECONDS, "the goal to be canceled")
            return answer.return_code != CancelGoal.Response.ERROR_UNKNOWN_GOAL_ID
        return False


def _cancel_request(goal_id: UUID) -> CancelGoal.Request:
    return CancelGoal.Request(goal_info=GoalInfo(goal_id=goal_id))
