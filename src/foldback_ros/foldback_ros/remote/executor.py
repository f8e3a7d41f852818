"""The `Executor` of another process."""

import threading
import uuid
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from foldback_msgs.msg import Claim
from foldback_msgs.srv import Command
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Actions, Observation, RobotState
from foldback_ros.messages.conversions import actions_to_msg, observation_to_msg, state_from_msg
from foldback_ros.nodes import endpoints
from foldback_ros.nodes.liveness import HEARTBEAT_SECONDS
from foldback_ros.nodes.waiting import holds_within
from foldback_ros.remote.services import Service
from foldback_ros.remote.watchdog import ExecutorWatchdog

COMMAND_SERVICE = "executor/command"
CLAIM_TOPIC = "executor/claim"
STOPPED_TOPIC = "executor/stopped"

MOVING_KINDS = frozenset(
    {
        Command.Request.EXECUTE,
        Command.Request.ROLL_BACK,
        Command.Request.HOME,
        Command.Request.RELEASE,
    }
)

_ANSWER_SECONDS = 120.0
_LEAVING_SECONDS = 3.0
_MOTION_SECONDS = 1800.0
"""Enough for a fold at the lowest speed. The executor bounds each of its own waits."""


def ending(claim_id: str, node: str, reason: FoldBackError) -> Claim:
    """The message that ends a claim."""
    return Claim(
        id=claim_id, node=node, ended=True, error_code=int(reason.code), error_msg=reason.message
    )


def reason_of(claim: Claim) -> FoldBackError:
    """Why a claim ended. One that gives no known reason was canceled."""
    known = claim.error_code and claim.error_code in set(ErrorCode)
    return FoldBackError(
        ErrorCode(claim.error_code) if known else ErrorCode.CANCELED,
        claim.error_msg or f"{claim.node} let go of the arms",
    )


def on_claim_ended(node: Node, callback: Callable[[], None]) -> None:
    """Call back whenever any client tells the executor to stop."""

    def on_claim(claim: Claim) -> None:
        if claim.ended:
            callback()

    endpoints.subscribe(node, Claim, CLAIM_TOPIC, on_claim, 10)


class RemoteExecutor:
    """Holds the arms from `claim` or `begin` until `stop` or `end`. The node must be spinning."""

    def __init__(self, node: Node) -> None:
        self._name = node.get_name()
        self._service = Service(node, Command, COMMAND_SERVICE, "executor")
        self._publisher = endpoints.publisher(node, Claim, CLAIM_TOPIC, 10)
        self._watchdog = ExecutorWatchdog(node)
        self._lock = threading.Lock()
        self._id = self._confirmed = ""
        """Our claim, and the last of ours whose end the executor announced."""
        self._stopped: FoldBackError | None = None
        endpoints.subscribe(node, Claim, STOPPED_TOPIC, self._on_stopped, 10)
        node.create_timer(
            HEARTBEAT_SECONDS, self._repeat, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def claim(self) -> None:
        """Ask for the arms afresh. If another client has them, the next call says so."""
        self.end()
        with self._lock:
            self._id = uuid.uuid4().hex
        self._repeat()

    def stop(self, reason: FoldBackError) -> None:
        """Stop the arms, from any thread. Calls raise `reason` until the next claim."""
        with self._lock:
            if self._stopped is None:
                self._stopped = reason
                if self._id:
                    self._publisher.publish(ending(self._id, self._name, reason))

    def end(self) -> None:
        """Let go of the arms, stopping them if they are moving."""
        self.stop(FoldBackError(ErrorCode.CANCELED, f"{self._name} let go of the arms"))
        with self._lock:
            self._id, self._stopped = "", None

    def leave(self) -> None:
        """`end`, and wait until the executor has heard: a node's last message can die with it."""
        claim_id = self._id
        self.end()
        holds_within(lambda: self._confirmed == claim_id, _LEAVING_SECONDS if claim_id else 0)

    def require_running(self) -> None:
        """Raise if either side has stopped the arms, even between two motions."""
        if stopped := self._stopped:
            raise FoldBackError(stopped.code, stopped.message)

    def begin(self) -> RobotState:
        self.claim()
        return self._call(Command.Request.BEGIN)

    def state(self) -> RobotState:
        return self._call(Command.Request.STATE)

    def see(self, view: Observation) -> bool:
        none = view.points[:0]
        light = replace(view, dense=none, robot=none, image=None, close_up=None)
        return bool(self._ask(Command.Request.SEE, view=[observation_to_msg(light)]).look_again)

    def allow_span(self, span: float) -> None:
        self._ask(Command.Request.ALLOW_SPAN, span=float(span))

    def check(self, actions: Actions) -> None:
        self._call(Command.Request.CHECK, actions=actions_to_msg(actions))

    def execute(self, actions: Actions, record: bool = False) -> RobotState:
        return self._call(Command.Request.EXECUTE, actions=actions_to_msg(actions), record=record)

    def roll_back(self, release: tuple[int, ...]) -> RobotState:
        return self._call(Command.Request.ROLL_BACK, release=[int(arm) for arm in release])

    def home(self) -> RobotState:
        return self._call(Command.Request.HOME)

    def release(self) -> RobotState:
        """Open both grippers where they are."""
        return self._call(Command.Request.RELEASE)

    def _call(self, kind: int, **fields: Any) -> RobotState:
        return state_from_msg(self._ask(kind, **fields).state)

    def _ask(self, kind: int, **fields: Any) -> Command.Response:
        request = Command.Request(claim=self._id, kind=kind, **fields)
        moving = kind in MOVING_KINDS
        timeout = _MOTION_SECONDS if moving else _ANSWER_SECONDS
        with self._watchdog.motion() if moving else nullcontext():
            return self._service.call(request, timeout, self.require_running)

    def _repeat(self) -> None:
        with self._lock:
            if self._id and self._stopped is None:
                self._publisher.publish(Claim(id=self._id, node=self._name))

    def _on_stopped(self, claim: Claim) -> None:
        with self._lock:
            if claim.node == self._name:
                self._confirmed = claim.id
            if claim.id == self._id and self._stopped is None:
                self._stopped = reason_of(claim)


class GoalExecutor(RemoteExecutor):
    """Keeps one claim until `end`, so that a stop between two folds of a goal is not forgotten."""

    def begin(self) -> RobotState:
        return self._call(Command.Request.BEGIN) if self._id else super().begin()
