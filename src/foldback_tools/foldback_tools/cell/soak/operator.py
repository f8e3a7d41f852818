"""Plays the operator: sends a goal, provokes a stop, and clears the cause."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from signal import Signals

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.events import Outcome
from foldback_core.formats.cell_file import cell_of_robot
from foldback_core.robot.settings import DEFAULT_ROBOT
from foldback_core.types import GRIPPER
from foldback_executor.ros.enabling import Enabler
from foldback_executor.settings import DriverSettings
from foldback_ros.bringup.graph import ROLES, SIMULATOR, START_SECONDS, NodeSpec
from foldback_ros.bringup.processes import NodeProcesses
from foldback_ros.client import FoldClient
from foldback_ros.nodes.liveness import Peer
from foldback_ros.nodes.running import background_node
from foldback_ros.nodes.waiting import wait_until
from foldback_ros.remote.executor import RemoteExecutor, on_claim_ended
from foldback_ros.remote.simulator_controls import SimulatorControls, Track
from foldback_tools.cell.soak.causes import StopTrial
from foldback_tools.cell.soak.stops import STOPPING_LIMIT, Stop, measure_stop, overrun_at

_HANG_SECONDS = 120.0
_WATCH_SECONDS = 0.7
_TRIES = 3
_TIMED = (ErrorCode.NODE_DEAD, ErrorCode.WORKSPACE_ENTERED)


class Operator:
    """A wait that runs out is a hang, and raises `TIMEOUT`."""

    def __init__(self, client: FoldClient, processes: NodeProcesses, specs: list[NodeSpec]) -> None:
        node = client.node
        self._processes, self._specs = processes, {spec.name: spec for spec in specs}
        self._client, self._arms = client, RemoteExecutor(node)
        self._simulator = SimulatorControls(node)
        self._peers = {name: Peer(node, name, START_SECONDS) for name in ROLES}
        self._cell = cell_of_robot(self._specs[SIMULATOR].parameters.get("robot", DEFAULT_ROBOT))
        self._goals = 0
        self._told_at = math.inf
        on_claim_ended(node, self._note_told)

    def run(self, trial: StopTrial) -> Stop:
        """Stop one fold, and leave the cell ready for the next."""
        for _ in range(_TRIES):
            with ThreadPoolExecutor(1) as pool:
                goal = pool.submit(self.fold)
                try:
                    fault_at = self._provoke(trial) if self._reach(trial, goal) else None
                    wait_until(
                        goal.done, _HANG_SECONDS, f"the goal to end after {trial.cause.name}"
                    )
                finally:
                    self._client.cancel()
            outcome = goal.result()
            if fault_at is not None:
                stop = self._judge(trial, fault_at, outcome)
                self._clear(trial)
                self._tidy()
                return stop
            if outcome.code >= ErrorCode.CANCELED:
                break
            self._tidy()  # The policy gave up or finished first, which is no fault of the arms.
        raise FoldBackError(
            outcome.code or ErrorCode.BAD_INPUT,
            f"a fold ended before its fault at {trial.moment:.1f} s: {outcome.message}",
        )

    def fold(self) -> Outcome:
        self._goals += 1
        return self._client.fold(seed=self._goals, timeout=5 * _HANG_SECONDS)

    def _reach(self, trial: StopTrial, goal: Future[Outcome]) -> bool:
        simulator = self._simulator
        due = simulator.streamed + trial.moment

        def reached() -> bool:
            return simulator.streamed > due and simulator.streaming != trial.in_pause

        wait_until(lambda: reached() or goal.done(), 5 * _HANG_SECONDS, "the fault's moment")
        return not goal.done()

    def _provoke(self, trial: StopTrial) -> float:
        cause, now = trial.cause, self._simulator.now
        self._told_at = math.inf
        if cause.fault:
            return self._simulator.inject(cause.fault, True, trial.arm)
        if cause.signal:
            self._processes.running[trial.node].send_signal(cause.signal)
        else:
            self._client.cancel()
        return now

    def _judge(self, trial: StopTrial, fault_at: float, outcome: Outcome) -> Stop:
        self._simulator.wait(_WATCH_SECONDS)
        track = self._simulator.track(since=fault_at - _WATCH_SECONDS)
        stop = measure_stop(track, fault_at, self._known_at(trial, fault_at, track), self._cell)
        if trial.cause.code in _TIMED and (stop.seconds or 0) > STOPPING_LIMIT:
            what = trial.cause.fault or f"death of the {trial.node} node"
            late = f"the arms moved for {stop.seconds:.2f} s after the {what}"
            stop = replace(stop, problems=(*stop.problems, late))
        named = trial.cause.signal is None or trial.node in outcome.message
        if outcome.code in (trial.cause.code, *trial.cause.look_codes) and named:
            return stop
        ended = f"the goal ended with {outcome.code.name}: {outcome.message}"
        return replace(stop, problems=(*stop.problems, ended))

    def _known_at(self, trial: StopTrial, fault_at: float, track: Track) -> float | None:
        """The first moment at which the executor could know of the fault, if there is one."""
        code, settings = trial.cause.code, DriverSettings()
        killed = trial.cause.signal == Signals.SIGKILL and trial.node == "executor"
        if killed or code == ErrorCode.WORKSPACE_ENTERED:
            return None
        if code in (ErrorCode.CANCELED, ErrorCode.NODE_DEAD):
            return self._told_at
        if code == ErrorCode.TRACKING_ERROR:
            return overrun_at(track, settings.tracking_limit)
        return fault_at + (settings.stale_after if code == ErrorCode.STALE_STATE else 0.0)

    def _note_told(self) -> None:
        self._told_at = min(self._told_at, self._simulator.now)

    def _clear(self, trial: StopTrial) -> None:
        if trial.cause.fault:
            self._simulator.inject(trial.cause.fault, False)
        if trial.cause.code in (ErrorCode.ESTOP, ErrorCode.DISABLED) and not self._cell.controlled:
            with background_node("foldback_enable") as node:
                Enabler(node, _HANG_SECONDS).enable()
        if trial.cause.signal:
            peer, process = self._peers[trial.node], self._processes.running[trial.node]
            wait_until(lambda: process.poll() is not None, _HANG_SECONDS, f"{trial.node} to exit")
            self._processes.start([self._specs[trial.node]])
            started = partial(peer.runs_as, self._processes.running[trial.node].pid)
            wait_until(started, START_SECONDS, f"{trial.node} to start", self._processes.check)

    def _tidy(self) -> None:
        self._arms.claim()
        if self._arms.state().hands[:, GRIPPER].any():
            self._arms.release()
        self._arms.home()
        self._arms.end()
        self._simulator.inject("new_garment")
        self._simulator.wait(_WATCH_SECONDS / 2)
