"""The executor node: the only one that commands the arms."""

import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from foldback_msgs.srv import Command

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.formats.cell_file import cell_of_robot
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.robot.motion import check_motion, refusal
from foldback_core.robot.settings import DEFAULT_ROBOT
from foldback_core.space.self_filter import robot_mask
from foldback_core.types import POSITION, RobotState
from foldback_executor.executor import ArmExecutor
from foldback_executor.follower import Follower
from foldback_executor.ros.admission import admit
from foldback_executor.ros.claims import Claims, ClaimState
from foldback_executor.ros.driver import BaxterArms
from foldback_executor.ros.heartbeats import Heartbeats
from foldback_executor.ros.watch_frames import TopicFrames
from foldback_executor.settings import DriverSettings
from foldback_executor.trajectory_follower import TrajectoryFollower
from foldback_ros.bringup.simulation_guard import GUARD_SECONDS, leave_if_other_robot
from foldback_ros.messages.conversions import actions_from_msg, observation_from_msg, state_to_msg
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.parameters import Adjustable
from foldback_ros.nodes.running import run_node
from foldback_ros.nodes.waiting import holds_within
from foldback_ros.remote.executor import COMMAND_SERVICE, MOVING_KINDS
from foldback_ros.remote.watchdog import Controllers

if TYPE_CHECKING:
    from foldback_executor.ros.control.driver import ControlArms

_Request = Command.Request
_GAP_SECONDS = 2.0
"""Arms at rest ride out a gap in the robot's state of this long."""
_WIND_DOWN_SECONDS = 5.0
_FLUSH_SECONDS = 0.3
_WARNING_SECONDS = 5.0
_ADJUSTABLE = ("speed_scale", "accept_robot_error")
"""Read again for each new client, so that nothing changes under a fold."""


class ExecutorNode(FoldBackNode):
    def __init__(self) -> None:
        super().__init__("executor")
        self._parameters_now = Adjustable(self, DriverSettings, _ADJUSTABLE).current
        self._options = self._parameters_now()
        self._started, self._robot = False, self._cell_at_start().controlled
        if self._options.simulated:
            self.create_wall_timer(GUARD_SECONDS, self._refuse_other_robot)
        _compile_checks()
        self._serving: ClaimState | None = None
        self._claims = Claims(self, self._options.claim_timeout)
        self._heartbeats = Heartbeats(self, self._options.pause_after)
        self._frames = TopicFrames(self)
        self._arms = self._driver()
        self.serve(Command, COMMAND_SERVICE, self._answer)

    def problem(self) -> str:
        if self.cell_file is None:
            return "no cell_file, so the arms will not move; run `foldback calibrate`"
        return str(self._arms.link_problem() or self._arms.hazard() or "")

    def wind_down(self, reason: FoldBackError) -> None:
        in_use = self._claims.holder or self._serving
        self._claims.close(reason)
        if in_use:
            holds_within(lambda: self._serving is None, _WIND_DOWN_SECONDS)
            time.sleep(_FLUSH_SECONDS)

    @cached_property
    def _mover(self) -> ArmExecutor:
        if self.cell.controlled != self._robot:
            raise bad_input(f"{self.cell_file} is of another robot than the executor began with")
        kind = TrajectoryFollower if self._robot else Follower
        follower = partial(kind, silent_node=self._silent_node)
        return ArmExecutor(self._arms, self.cell, self._options, follower, self._frames)

    def _cell_at_start(self) -> Cell:
        """A simulator may not have written its file yet, and `robot` then says what it will be."""
        named = cell_of_robot(self._options.robot or DEFAULT_ROBOT)
        if not (self.cell_file and self.cell_file.exists()):
            return named
        if self._options.robot and named.model.name != self.cell.model.name:
            raise bad_input(
                f"robot is {self._options.robot}, and {self.cell_file} is a calibration of "
                f"{self.cell.model.name}; write one with `foldback calibrate --robot`"
            )
        return self.cell

    def _driver(self) -> "BaxterArms | ControlArms":
        watching = self._options, self._require_running, self._latch_hazard
        if self._robot is None:
            return BaxterArms(self, *watching)
        from foldback_executor.ros.control.driver import (
            ControlArms,  # Baxter needs no control_msgs.
        )

        simulated, pause_after = self._options.simulated, self._options.pause_after
        Controllers(robot=self._robot, simulated=simulated, pause_after=pause_after).announce(self)
        return ControlArms(self, self._robot, *watching)

    def _refuse_other_robot(self) -> None:
        """Once it has had a client, the node stays to say why each command is refused."""
        if not self._started:
            leave_if_other_robot(self, robot=self._robot)

    def _require_running(self) -> None:
        if self._serving:
            self._serving.require_running()

    def _silent_node(self) -> str:
        name = self._heartbeats.silent(self._serving) if self._serving else ""
        if name:
            message = f"the arms wait for the {name} node, whose heartbeat is late"
            self.get_logger().warning(message, throttle_duration_sec=_WARNING_SECONDS)
        return name

    def _latch_hazard(self) -> None:
        """On every message, so that a cuff squeezed and let go between two motions still counts."""
        if (hold := self._claims.holder) and hold.admitted and (found := self._arms.hazard()):
            self._claims.stop(hold, found)

    def _answer(self, request: Command.Request, response: Command.Response) -> None:
        self._serving = hold = self._claims.named(request.claim)
        try:
            run = self._call_for(request, response)
            self._prepare(hold, request.kind in MOVING_KINDS)
            response.state = state_to_msg(run() or self._mover.state())
        except FoldBackError as error:
            if error.code >= ErrorCode.CANCELED:
                self._claims.stop(hold, error)
                self.get_logger().warning(f"stopped: {error.code.name}: {error}")
            raise
        finally:
            self._serving = None

    def _call_for(
        self, request: Command.Request, response: Command.Response
    ) -> Callable[[], RobotState | None]:
        mover, actions = self._mover, actions_from_msg(request.actions)

        def see() -> None:
            if not request.view:
                raise bad_input("the command SEE needs a view")
            response.look_again = bool(mover.see(observation_from_msg(request.view[0])))

        calls: dict[int, Callable[[], RobotState | None]] = {
            _Request.BEGIN: mover.begin,
            _Request.STATE: mover.state,
            _Request.CHECK: lambda: mover.check(actions),
            _Request.EXECUTE: lambda: mover.execute(actions, request.record),
            _Request.ROLL_BACK: lambda: mover.roll_back(tuple(request.release)),
            _Request.HOME: mover.home,
            _Request.RELEASE: mover.release,
            _Request.SEE: see,
            _Request.ALLOW_SPAN: lambda: mover.allow_span(request.span),
        }
        if request.kind not in calls:
            raise bad_input(f"the executor has no command of kind {request.kind}")
        return calls[request.kind]

    def _prepare(self, hold: ClaimState, moving: bool) -> None:
        if moving and self._options.dry_run:
            raise refusal("the executor was started with dry_run")
        if not hold.admitted:
            self._options = self._parameters_now()
            admit(self._arms, self.cell, self._options, hold.require_running)
            self._mover.start_afresh(self._options.lead_in)
            self._mover.set_speed(self._options.speed_scale)
            hold.admitted = self._started = True
        holds_within(lambda: not self._arms.link_problem(), _GAP_SECONDS, hold.require_running)


def _compile_checks() -> None:
    """Or the first motion would wait for the compiler."""
    hands = hands_at(HOME, np.zeros(2))
    state, cell = RobotState(0.0, HOME, hands), Cell()
    check_motion(hands[None], state, cell)
    robot_mask(hands[:, POSITION], np.array(cell.camera.position), state, cell, 0.0)


def main() -> None:
    run_node(ExecutorNode)


if __name__ == "__main__":
    main()
