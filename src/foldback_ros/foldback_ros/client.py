"""Fold from Python: `with connect() as robot: print(robot.fold("towel"))`."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from foldback_msgs import msg
from foldback_msgs.action import Fold, FoldAll
from rclpy.node import Node
from unique_identifier_msgs.msg import UUID

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.events import Observer, Outcome
from foldback_core.laundry.tally import Handled, LaundryOutcome
from foldback_ros.bringup.graph import EVENT_DEPTH, NAMESPACE, SERVER
from foldback_ros.messages.conversions import event_from_msg, outcome_from_msg
from foldback_ros.messages.laundry import handled_from_msg, laundry_from_msg
from foldback_ros.nodes import endpoints
from foldback_ros.nodes.liveness import Peer
from foldback_ros.nodes.running import spinning
from foldback_ros.nodes.waiting import Check, holds_within, wait_until
from foldback_ros.remote.goals import Goals, new_goal_id
from foldback_ros.remote.services import listen_for_twins

_ANSWER_SECONDS = 10.0
_NEVER_SENT = "the goal was canceled before it was sent"


def _fields(
    garment: str, method: str, seed: int, dry_run: bool, fold: str, fit: tuple[float, float] | None
) -> dict[str, Any]:
    """Those that the goals of both actions have."""
    if not 0 <= seed < 2**64:
        raise bad_input(f"seed {seed} does not fit the goal's unsigned 64 bits")
    fields = {"garment": garment, "method": method, "seed": seed, "dry_run": dry_run, "fold": fold}
    return fields | {"fit": "x".join(map(str, fit or ()))}


class FoldClient:
    """Sends goals through `node`, which must be in FoldBack's namespace and spin elsewhere."""

    def __init__(self, node: Node, server_timeout: float = 30.0) -> None:
        self.node = node
        self._server_timeout = server_timeout
        self._events: deque[msg.Event] = deque(maxlen=10 * EVENT_DEPTH)
        # Not the action's feedback, which leaves out the routine events.
        endpoints.subscribe(node, msg.Event, "events", self._on_event, EVENT_DEPTH)
        self._handled: deque[msg.HandledGarment] = deque(maxlen=EVENT_DEPTH)
        feedback = FoldAll.Impl.FeedbackMessage, "fold_all/_action/feedback"
        endpoints.subscribe(node, *feedback, self._on_feedback, EVENT_DEPTH)
        self._folds, self._piles = Goals(node), Goals(node, FoldAll, "fold_all")
        self._goals = self._folds
        self._server = Peer(node, SERVER, _ANSWER_SECONDS)
        self._goal_id: UUID | None = None
        self._canceled = False

    def fold(
        self,
        garment: str = "towel",
        *,
        method: str = "",
        seed: int = 0,
        dry_run: bool = False,
        resume: bool = False,
        put_aside: bool = False,
        fold: str = "",
        fit: tuple[float, float] | None = None,
        on_event: Observer = lambda event: None,
        timeout: float = 1800.0,
    ) -> Outcome:
        """Fold, calling `on_event` on this thread, and return how it ended.

        Raises `FoldBackError` if the server is absent, busy or dies, or after `timeout` seconds.
        Any exception on the way, Ctrl-C included, cancels the goal.
        """
        fields = _fields(garment, method, seed, dry_run, fold, fit)
        goal, finished = Fold.Goal(**fields, resume=resume, put_aside=put_aside), False

        def deliver() -> None:
            nonlocal finished
            while self._events and not finished:
                event = event_from_msg(self._events.popleft())
                finished = event.kind == "finished"
                on_event(event)

        if (result := self._run(self._folds, goal, timeout, deliver)) is None:
            return Outcome(ErrorCode.CANCELED, _NEVER_SENT, 0, 0, 0)
        holds_within(lambda: finished, 1.0, deliver)
        return outcome_from_msg(result)

    def fold_all(
        self,
        garment: str = "auto",
        *,
        method: str = "",
        seed: int = 0,
        dry_run: bool = False,
        fold: str = "",
        fit: tuple[float, float] | None = None,
        on_event: Observer = lambda event: None,
        on_garment: Callable[[Handled], None] = lambda garment: None,
        timeout: float = 8 * 3600.0,
    ) -> LaundryOutcome:
        """Fold the pile onto the stack, calling `on_garment` on this thread after each garment.

        It raises and cancels as `fold` does.
        """
        goal, told = FoldAll.Goal(**_fields(garment, method, seed, dry_run, fold, fit)), 0

        def deliver() -> None:
            nonlocal told
            while self._events:
                on_event(event_from_msg(self._events.popleft()))
            while self._handled:
                told = (handled := handled_from_msg(self._handled.popleft())).number
                on_garment(handled)

        if (result := self._run(self._piles, goal, timeout, deliver)) is None:
            return LaundryOutcome(ErrorCode.CANCELED, _NEVER_SENT)
        outcome = laundry_from_msg(result)
        holds_within(lambda: told >= len(outcome.garments), 1.0, deliver)
        return outcome

    def cancel(self) -> None:
        """Stop this client's fold, if one runs. Safe from `on_event` or from another thread."""
        self._canceled = True
        if (goal_id := self._goal_id) is not None:
            self._goals.request_cancel(goal_id)

    def _on_event(self, message: msg.Event) -> None:
        self._events.append(message)

    def _on_feedback(self, message: Any) -> None:
        self._handled.append(message.feedback.garment)

    def _run(self, goals: Goals, goal: Any, timeout: float, deliver: Check) -> Any:
        """The result, or None if the goal was canceled before it was sent."""
        self._goals, self._canceled = goals, False
        self._await_server()
        if self._canceled:
            return None
        self._events.clear()
        self._handled.clear()
        if (result := self._pursue(goal, timeout, deliver)) is None:
            raise FoldBackError(
                ErrorCode.ROBOT_NOT_READY, "the goal was rejected: another fold is running"
            )
        return result

    def _await_server(self) -> None:
        """Only a new heartbeat counts: an earlier one may be the last of a server that ended."""
        name, now = self.node.resolve_topic_name(self._goals.name), time.monotonic()
        self._server.pin()
        wait_until(
            lambda: self._server.heard_since(now) and self._goals.ready(),
            self._server_timeout,
            f"the {name} action; are the nodes running, with this ROS_DOMAIN_ID and "
            "RMW_IMPLEMENTATION?",
        )
        listen_for_twins(self.node)
        self._server.require()

    def _pursue(self, goal: Any, timeout: float, deliver: Check) -> Any:
        """The result, or None if the goal was rejected. It never leaves the goal running."""

        def check() -> None:
            deliver()
            self._server.require()

        self._goal_id = goal_id = new_goal_id()
        try:
            if not self._goals.send(goal_id, goal, _ANSWER_SECONDS, self._server.require):
                return None
            if self._canceled:  # That request may have overtaken the goal.
                self._goals.request_cancel(goal_id)
            return self._goals.result(goal_id, timeout, check)
        except BaseException:
            self._abandon(goal_id)
            raise
        finally:
            self._goal_id = None

    def _abandon(self, goal_id: UUID) -> None:
        """Cancel a goal that may be running or still on its way, and wait for it to end."""
        self._goals.request_cancel(goal_id)  # Even a server that seems dead may get this.
        check = self._server.require
        with suppress(FoldBackError):
            if holds_within(partial(self._goals.cancel, goal_id), _ANSWER_SECONDS, check):
                self._goals.result(goal_id, _ANSWER_SECONDS, check)


@contextmanager
def connect(namespace: str = NAMESPACE, server_timeout: float = 30.0) -> Iterator[FoldClient]:
    """A client with a node of its own, on the caller's ROS domain."""
    with spinning(partial(Node, "fold_client", namespace=namespace)) as node:
        yield FoldClient(node, server_timeout)
