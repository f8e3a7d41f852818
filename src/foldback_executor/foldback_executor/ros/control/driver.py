"""`TrajectoryArms` over `FollowJointTrajectory`, the joint states and the gripper actions."""

from collections.abc import Callable

import numpy as np
from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.arms import TICK_SECONDS
from foldback_core.robot.settings import RobotSettings
from foldback_core.types import ARMS, Array, Joints
from foldback_executor.ros.base_driver import BaseDriver
from foldback_executor.ros.control.goals import SentGoal
from foldback_executor.ros.control.gripper import ActionGripper
from foldback_executor.ros.control.listener import ControlListener
from foldback_executor.settings import DriverSettings
from foldback_ros.bringup.simulation_guard import other_robot
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.waiting import Check, holds_within
from foldback_ros.remote.controllers import Brake, trajectory_actions

_POINT_TICKS = 5
"""A controller joins positions and velocities by cubics, as the stream itself was made."""
_CAUSE_SECONDS = 0.2
_ARRIVED_ANGLE = 0.004
_Result = FollowJointTrajectory.Result
_TOLERANCES = (_Result.PATH_TOLERANCE_VIOLATED, _Result.GOAL_TOLERANCE_VIOLATED)


def trajectory_of(names: list[str], stream: Array) -> JointTrajectory:
    """From (M, J) positions, a tick apart. With no stamp it starts on arrival, on any clock."""
    speeds = np.gradient(stream, TICK_SECONDS, axis=0)
    speeds[-1] = 0.0  # A controller rejects any other.
    points = []
    for tick in range(len(stream) - 1, 0, -_POINT_TICKS)[::-1]:
        sec, nanosec = divmod(round((tick + 1) * TICK_SECONDS * 1e9), 10**9)
        point = JointTrajectoryPoint(time_from_start=Duration(sec=sec, nanosec=nanosec))
        point.positions, point.velocities = stream[tick].tolist(), speeds[tick].tolist()
        points.append(point)
    return JointTrajectory(joint_names=names, points=points)


def _failure(goal: SentGoal) -> FoldBackError | None:
    if goal.rejected:
        return FoldBackError(
            ErrorCode.DISABLED,
            f"{goal.action} rejected the trajectory: its controller is inactive, or has other "
            "joints than the cell file's; see its log",
        )
    if goal.result is None:
        return None
    code, text = goal.result.error_code, goal.result.error_string or "no cause given"
    if goal.status == GoalStatus.STATUS_CANCELED:
        return FoldBackError(ErrorCode.CANCELED, f"another node canceled the goal of {goal.action}")
    if goal.status == GoalStatus.STATUS_SUCCEEDED and code == _Result.SUCCESSFUL:
        return None
    return FoldBackError(
        ErrorCode.TRACKING_ERROR if code in _TOLERANCES else ErrorCode.DISABLED,
        f"{goal.action} aborted the trajectory ({code}): {text}",
    )


class ControlArms(BaseDriver):
    """It never switches a controller, and its goals leave the controllers' tolerances in force."""

    def __init__(
        self,
        node: FoldBackNode,
        robot: RobotSettings,
        settings: DriverSettings,
        check: Check,
        on_message: Callable[[], None],
    ) -> None:
        super().__init__(node, check)
        self._robot, self._settings = robot, settings
        self.listener = ControlListener(node, robot, on_message)
        self._brake = Brake(node, robot)
        self._shares = trajectory_actions(robot)
        self._clients = {n: ActionClient(node, FollowJointTrajectory, n) for n in self._shares}
        self._grippers = [ActionGripper(node, robot, self.listener, arm) for arm in ARMS]
        self._goals: list[SentGoal] = []
        self._targets: list[tuple[SentGoal, Joints]] = []
        """The latest goals, each with where it ends."""

    def configure(self, settings: DriverSettings) -> None:
        self._settings = settings

    def link_problem(self) -> FoldBackError | None:
        if problem := self._wrong_robot() or self.listener.joint_silence(
            self._settings.stale_after
        ):
            return problem
        if not self._settings.dry_run and (problem := self.listener.hazard_silence()):
            return problem
        clients = self._clients | {gripper.action: gripper.client for gripper in self._grippers}
        absent = [name for name, client in clients.items() if not client.server_is_ready()]
        if absent or not self._brake.ready:
            return FoldBackError(
                ErrorCode.STALE_STATE,
                f"nothing serves {(absent or [*clients])[0]}; start its controller, and check the "
                "action's name and type in the cell file's robot section",
            )
        return None

    def hazard(self) -> FoldBackError | None:
        return None if self._settings.dry_run else self.listener.hazard(self._settings.force_limit)

    def notice_closed_grippers(self) -> None:
        self._closed |= [self.listener.opening(arm) < 0.5 for arm in ARMS]

    def joints(self) -> Joints:
        return self.listener.reported_joints()

    def command(self, joints: Joints) -> None:
        goals, self._goals = self._goals, []
        for goal in goals:
            goal.abandon()
        if goals and not self._wrong_robot():
            self._brake.apply()

    def follow(self, stream: Array) -> None:
        goals = {action: self._goal_for(action, stream) for action in self._shares}
        self._goals = [SentGoal(self._node, self._clients[a], a, goals[a]) for a in goals]
        self._targets = [(goal, stream[-1]) for goal in self._goals]

    def relax(self) -> None:
        """A goal succeeds within a tolerance, and its controller then goes on pushing."""
        targets, self._targets, measured = self._targets, [], self.joints()
        for goal, target in targets:
            errors = np.abs(self.listener.model.nearest(measured, target) - target)
            short = errors[self._shares[goal.action]].max() > _ARRIVED_ANGLE
            if goal.status == GoalStatus.STATUS_SUCCEEDED and short and not self.link_problem():
                hold = self._goal_for(goal.action, np.stack([measured, measured]))
                SentGoal(self._node, self._clients[goal.action], goal.action, hold)

    def start_delay(self) -> float:
        return max(goal.delay for goal in self._goals)

    def followed(self) -> bool:
        ended = all(goal.result is not None for goal in self._goals)
        for goal in self._goals:
            goal.require_answer()
            if failure := _failure(goal):
                self.relax()
                self.command(self.joints())
                # An abort can overtake the report of the stop that caused it.
                holds_within(self.hazard, _CAUSE_SECONDS)
                raise self.hazard() or failure
        if ended:
            self._goals = []
        return ended

    def misplaced_fingers(self) -> list[int]:
        return [arm for arm in ARMS if not (self._closed[arm] or self._grippers[arm].at_open())]

    def grip(self, arm: int, closed: bool) -> None:
        self._grippers[arm].move(closed)
        self._closed[arm] = closed

    def fingers_done(self, arm: int) -> bool:
        return self._grippers[arm].done()

    def _goal_for(self, action: str, stream: Array) -> FollowJointTrajectory.Goal:
        arms = self._shares[action]
        names = [name for arm in arms for name in self._robot.arms[arm].driver_joints]
        trajectory = trajectory_of(names, stream[:, arms].reshape(len(stream), -1))
        return FollowJointTrajectory.Goal(trajectory=trajectory)

    def _wrong_robot(self) -> FoldBackError | None:
        return other_robot(self._node, robot=self._robot) if self._settings.simulated else None
