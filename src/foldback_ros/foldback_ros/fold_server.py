"""The Fold and FoldAll actions: core's loops, with the other nodes in their roles."""

import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from foldback_msgs import msg
from foldback_msgs.action import Fold, FoldAll
from pydantic import Field
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.qos import QoSProfile

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.events import ROUTINE, Event, Observer, Outcome
from foldback_core.formats.files import user_path
from foldback_core.formats.fold_log import FoldLog
from foldback_core.laundry.logs import FoldLogs
from foldback_core.laundry.loop import fold_all
from foldback_core.laundry.tally import Handled, LaundryOutcome
from foldback_core.loop import fold
from foldback_core.settings import Method, Settings, Task, method_named
from foldback_core.types import Checkpoint
from foldback_ros.bringup.graph import EVENT_DEPTH, SERVER, run_mode
from foldback_ros.messages.conversions import event_to_msg, outcome_to_msg
from foldback_ros.messages.laundry import handled_to_msg, laundry_to_msg
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.running import run_node
from foldback_ros.nodes.waiting import holds_within
from foldback_ros.remote.executor import GoalExecutor
from foldback_ros.remote.peers import FoldPeers
from foldback_ros.remote.roles import (
    RemoteCamera,
    RemoteMonitor,
    RemotePlanner,
)
from foldback_ros.rviz.markers import MarkerObserver

_WATCH_SECONDS = 0.1
_WIND_DOWN_SECONDS = 5.0
_DELIVERY_SECONDS = 0.3


class ServerSettings(Settings):
    answer_timeout: float = Field(
        60.0, gt=0, le=3600, description="How long camera, policy or monitor may take to answer, s"
    )
    liveness_timeout: float = Field(
        3.0, ge=0.5, le=60, description="A node without a heartbeat for this long is dead, s"
    )
    start_timeout: float = Field(
        60.0, gt=0, le=3600, description="How long a goal waits for a node never yet heard, s"
    )
    dry_run: bool = Field(False, description="Make every goal a dry run")
    simulated: bool = Field(False, description="Say in the logs that the cell is simulated")
    full_feedback: bool = Field(
        False, description="Put routine events in the feedback and the node's log too"
    )
    log_dir: str = Field(
        "~/.ros/foldback", min_length=1, description="The folder that gets a log of each fold"
    )


class FoldServer(FoldBackNode):
    """Runs one goal at a time, on a thread of its own."""

    def __init__(self) -> None:
        super().__init__(SERVER)
        self._limits = limits = self.settings(ServerSettings)
        method = self.settings(Method, "method")
        self._method_name = method.name
        self._overrides = method.model_dump(exclude_unset=True, exclude={"name"})
        method_named(self._method_name, self._overrides)  # Refused now, not at the first goal.

        self._camera = RemoteCamera(self, limits.answer_timeout, self._check)
        self._planner = RemotePlanner(self, limits.answer_timeout, self._check)
        self._monitor = RemoteMonitor(self, limits.answer_timeout, self._check)
        self._arms = GoalExecutor(self)
        self._peers = FoldPeers(self, limits.liveness_timeout, limits.start_timeout)

        self._busy = self._watching = self._closing = False
        self._interruption: FoldBackError | None = None
        self._last_error = ""
        self._checkpoint: Checkpoint | None = None
        self._events = self.create_publisher(msg.Event, "events", EVENT_DEPTH)
        self.create_wall_timer(_WATCH_SECONDS, self._watch)
        self._announcing = self.create_wall_timer(_WATCH_SECONDS, self._announce)
        serve = partial(
            ActionServer,
            self,
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
            feedback_pub_qos_profile=QoSProfile(depth=EVENT_DEPTH),
        )
        self._servers = serve(Fold, "fold", self._fold), serve(FoldAll, "fold_all", self._fold_all)

    def problem(self) -> str:
        silent = self._peers.silent()
        return f"no heartbeat from {', '.join(silent)}" if silent else self._last_error

    def wind_down(self, reason: FoldBackError) -> None:
        self._closing = True
        if self._busy:
            self._interrupt(reason)
            holds_within(lambda: not self._busy, _WIND_DOWN_SECONDS)
            time.sleep(_DELIVERY_SECONDS)  # rclpy does not say when a result has been sent.

    def _announce(self) -> None:
        if not self._peers.silent():
            self._announcing.cancel()
            action = self.resolve_topic_name("fold")
            mode = run_mode(self._limits.dry_run, self._limits.simulated)
            self.get_logger().info(f"ready for goals on {action}. {mode}")

    def _on_goal(self, _goal: Any) -> GoalResponse:
        if self._busy or self._closing:
            self.get_logger().warning("rejected a goal: another fold is running")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def _on_accepted(self, handle: Any) -> None:
        """Not called if the acceptance could not be sent, so only here does the goal begin."""
        self._arms.end()  # Forgets a stop that came just as the last goal ended.
        self._interruption, self._busy = None, True
        handle.execute()

    def _on_cancel(self, _handle: Any) -> CancelResponse:
        self._interrupt(FoldBackError(ErrorCode.CANCELED, "the goal was canceled"))
        return CancelResponse.ACCEPT

    def _watch(self) -> None:
        if self._watching:
            try:
                self._peers.require()
            except FoldBackError as error:
                self._interrupt(error)

    def _interrupt(self, reason: FoldBackError) -> None:
        """Stop the arms, and make the loop's next call to any role raise the first such reason."""
        if self._interruption is None:
            self._interruption = reason
            self._arms.stop(reason)

    def _check(self) -> None:
        if self._interruption is not None:
            raise self._interruption
        self._arms.require_running()  # An e-stop during inference ends the goal at once.

    async def _fold(self, handle: Any) -> Fold.Result:
        return outcome_to_msg(await self._execute(handle, self._attempt))

    async def _fold_all(self, handle: Any) -> FoldAll.Result:
        return laundry_to_msg(await self._execute(handle, self._attempt_all))

    async def _execute(self, handle: Any, attempt: Callable[[Any], Any]) -> Any:
        outcome = await self.in_thread(lambda: attempt(handle))
        if outcome.code == ErrorCode.NONE:
            handle.succeed()
        elif outcome.code == ErrorCode.CANCELED and handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        self._last_error = outcome.message if outcome.code else ""
        self._busy = False
        return outcome

    def _attempt(self, handle: Any) -> Outcome:
        tell = self._teller(lambda event: handle.publish_feedback(Fold.Feedback(event=event)))
        try:
            task = self._task(handle.request, handle.request.put_aside)
            if handle.request.resume and self._checkpoint is None:
                raise bad_input("there is no unfinished fold to resume")
            resume = self._checkpoint if handle.request.resume else None
            self._peers.gather(self._check)
            log = FoldLog(self._log_path(), task, self._limits.simulated)
            observers: list[Observer] = [log, tell, MarkerObserver(self, task)]
            self._watching = True
            roles = self._camera, self._planner, self._monitor, self._arms
            optional = self._planner.preparer(), self._monitor.inspector()
            outcome = fold(task, *roles, observers, resume, *optional)
            # A goal that was refused, or only drawn, has left the garment as it was.
            if outcome.stages_planned and not task.dry_run:
                self._checkpoint = outcome.checkpoint
            return outcome
        except Exception as error:
            failure = self.explain(error)
            tell(Event("finished", self.now(), failure.message, 0, 0, 0, code=failure.code))
            return Outcome(failure.code, failure.message, 0, 0, 0)
        finally:
            self._watching = False
            self._arms.end()

    def _attempt_all(self, handle: Any) -> LaundryOutcome:
        done: list[Handled] = []

        def on_garment(handled: Handled) -> None:
            done.append(handled)
            handle.publish_feedback(FoldAll.Feedback(garment=handled_to_msg(handled)))

        try:
            task = self._task(handle.request)
            self._peers.gather(self._check)
            logs = FoldLogs(user_path(self._limits.log_dir), task, self._limits.simulated)
            observers: list[Observer] = [logs, self._teller(), MarkerObserver(self, task)]
            self._watching = True
            self._checkpoint = self._checkpoint if task.dry_run else None
            roles = self._camera, self._planner, self._monitor, self._arms
            optional = self._planner.preparer(), self._monitor.inspector()
            return fold_all(task, self.cell, *roles, *optional, observers, on_garment)
        except Exception as error:
            failure = self.explain(error)
            return LaundryOutcome.of(failure.code, failure.message, done)
        finally:
            self._watching = False
            self._arms.end()

    def _task(self, goal: Any, put_aside: bool = False) -> Task:
        method = method_named(goal.method or self._method_name, self._overrides)
        dry_run = goal.dry_run or self._limits.dry_run
        values = {"garment": goal.garment, "method": method, "seed": goal.seed, "dry_run": dry_run}
        values |= {"put_aside": put_aside, "fold": goal.fold, "fit": goal.fit or None}
        return Task.parse(values, "goal")

    def _log_path(self) -> Path:
        return user_path(self._limits.log_dir) / f"fold-{datetime.now():%Y%m%d-%H%M%S-%f}.jsonl"

    def _teller(self, feed_back: Callable[[msg.Event], None] = lambda event: None) -> Observer:
        def tell(event: Event) -> None:
            message = event_to_msg(event)
            self._events.publish(message)
            if self._limits.full_feedback or event.kind not in ROUTINE:
                feed_back(message)
                self.get_logger().info(f"{event.kind}: {event.message}")

        return tell


def main() -> None:
    run_node(FoldServer)


if __name__ == "__main__":
    main()
