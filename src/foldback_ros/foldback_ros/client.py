"""Fold from Python: `with connect() as robot: print(robot.fold("towel"))`."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from foldback_msgs import msg
from foldback_msgs.action import Fold
from rclpy.action import ActionClient
from rclpy.node import Node

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.events import Observer, Outcome
from foldback_ros.bringup.graph import EVENT_DEPTH, NAMESPACE, SERVER
from foldback_ros.messages.conversions import event_from_msg, outcome_from_msg
from foldback_ros.nodes.liveness import Peer
from foldback_ros.nodes.running import spinning
from foldback_ros.nodes.waiting import holds_within, wait_until

_ANSWER_SECONDS = 10.0


class FoldClient:
    """Sends goals through `node`, which must be in FoldBack's namespace and spin elsewhere."""

    def __init__(self, node: Node, server_timeout: float = 30.0) -> None:
        self.node = node
        self._server_timeout = server_timeout
        self._events: deque[msg.Event] = deque(maxlen=10 * EVENT_DEPTH)
        # Not the action's feedback: rclpy drops whatever of it the result overtakes.
        node.create_subscription(msg.Event, "events", self._on_event, EVENT_DEPTH)
        self._action = ActionClient(node, Fold, "fold")
        # Last: a server drops its answer to a client that it has not yet discovered, and it
        # discovers endpoints in order, so a heartbeat then shows that answers can arrive.
        self._server = Peer(node, SERVER, _ANSWER_SECONDS)
        self._handle: Any = None

    def fold(
        self,
        garment: str = "towel",
        *,
        method: str = "",
        seed: int = 0,
        dry_run: bool = False,
        resume: bool = False,
        on_event: Observer = lambda event: None,
        timeout: float = 1800.0,
    ) -> Outcome:
        """Fold, calling `on_event` on this thread, and return how it ended.

        Raises `FoldBackError` if the server is absent, busy or dies, or after `timeout` seconds.
        Any exception on the way, Ctrl-C included, cancels the goal.
        """
        if not 0 <= seed < 2**64:
            raise bad_input(f"seed {seed} does not fit the goal's unsigned 64 bits")
        goal = Fold.Goal(garment=garment, method=method, seed=seed, dry_run=dry_run, resume=resume)
        finished = False

        def deliver() -> None:
            nonlocal finished
            while self._events and not finished:
                event = event_from_msg(self._events.popleft())
                finished = event.kind == "finished"
                on_event(event)
            self._server.require()

        result = self._send(goal).get_result_async()
        try:
            wait_until(result.done, timeout, "the fold to end", deliver)
        except BaseException:
            self.cancel()
            holds_within(lambda: result.done() or not self._server.alive(), _ANSWER_SECONDS)
            raise
        finally:
            self._handle = None
        holds_within(lambda: finished, 1.0, deliver)
        return outcome_from_msg(result.result().result)

    def cancel(self) -> None:
        """Stop this client's fold, if one runs. Safe from `on_event` or from another thread."""
        if (handle := self._handle) is not None:
            handle.cancel_goal_async()

    def _on_event(self, message: msg.Event) -> None:
        self._events.append(message)

    def _send(self, goal: Fold.Goal) -> Any:
        name = self.node.resolve_topic_name("fold")
        wait_until(
            lambda: self._server.alive() and self._action.server_is_ready(),
            self._server_timeout,
            f"the {name} action; are the nodes running, on this ROS_DOMAIN_ID?",
        )
        self._events.clear()
        answer = self._action.send_goal_async(goal)
        wait_until(answer.done, _ANSWER_SECONDS, f"{name} to accept the goal, which may be running")
        if not answer.result().accepted:
            raise FoldBackError(
                ErrorCode.ROBOT_NOT_READY, "the goal was rejected: another fold is running"
            )
        self._handle = answer.result()
        return self._handle


@contextmanager
def connect(namespace: str = NAMESPACE, server_timeout: float = 30.0) -> Iterator[FoldClient]:
    """A client with a node of its own, on the caller's ROS domain."""
    with spinning(partial(Node, "fold_client", namespace=namespace)) as node:
        yield FoldClient(node, server_timeout)
