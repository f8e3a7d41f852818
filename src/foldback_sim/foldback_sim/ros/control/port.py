"""A robot's controllers and broadcasters, under the names that its cell file gives them."""

import math
from functools import partial

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from foldback_core.robot.settings import RobotSettings
from foldback_core.types import ARMS, Array
from foldback_ros.messages.conversions import time_to_msg
from foldback_ros.nodes import endpoints
from foldback_ros.remote.controllers import trajectory_actions
from foldback_sim.cell.world import World
from foldback_sim.ros.control.gripper import GripperController
from foldback_sim.ros.control.trajectory import TrajectoryController
from foldback_sim.ros.faults import BAXTER_ONLY, Fault

_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_UNLOADED_FORCE = 29.0  # N
_PRESSING_FORCE = 120.0  # N
_SAG = 0.6  # rad
_THICK_OPENING = 0.2  # of the fingers' travel


class ControlledRobot:
    """Both a port and its robot. An e-stop deactivates the controllers, as a UR's driver does."""

    FAULTS = frozenset(Fault) - BAXTER_ONLY

    def __init__(self, node: Node, world: World, settings: RobotSettings, enabled: bool) -> None:
        self.robot, self.world, self._settings = self, world, settings
        self.sent, self.sent_at = world.joints.copy(), -math.inf
        self._faults: dict[Fault, int] = {} if enabled else {Fault.DISABLE: 0}
        self._controllers = []
        for action, arms in trajectory_actions(settings).items():
            names = [name for arm in arms for name in settings.arms[arm].driver_joints]
            positions = world.joints[arms].ravel()
            nearest = partial(self._nearest, arms)
            controller = TrajectoryController(node, action, names, positions, nearest)
            self._controllers.append((arms, controller))
        self._grippers = [
            GripperController(node, arm.gripper_action, settings.gripper) for arm in settings.arms
        ]
        kinds = {
            topic: kind
            for arm in settings.arms
            for topic, kind in (
                (arm.joint_states_topic, JointState),
                (arm.wrench_topic, WrenchStamped),
                (arm.running_topic, Bool),
                (arm.estop_topic, Bool),
            )
            if topic
        }
        self._publishers = {
            topic: endpoints.publisher(node, kind, topic, _LATCHED if kind is Bool else 10)
            for topic, kind in kinds.items()
        }
        self._flags: dict[str, bool] = {}

    def streaming(self) -> bool:
        """No command comes each tick, so there is nothing by which the clock could run faster."""
        return False

    def await_commands(self, patience: float) -> None:
        """There are none to wait for."""

    def inject(self, fault: Fault, active: bool, arm: int) -> None:
        if not active:
            self._faults.pop(fault, None)
        elif fault == Fault.SAG:
            self.world.push(
                arm, self.world.joints[arm] + _SAG * (np.arange(len(self.sent[arm])) == 1)
            )
        elif fault == Fault.NEW_GARMENT:
            self.world = self.world.with_garment(self.world.scene)
        else:
            self._faults[fault] = arm

    def take_commands(self) -> None:
        world, now = self.world, self.world.time
        running = not self._faults.keys() & {Fault.ESTOP, Fault.DISABLE}
        for arms, controller in self._controllers:
            measured = world.joints[arms].ravel(), world.velocities[arms].ravel()
            if controller.update(now, *measured, running):
                self.sent_at = now
            self.sent[arms] = controller.setpoint.reshape(len(arms), -1)
        for arm, gripper in enumerate(self._grippers):
            gripper.update(now, self._opening(arm))
        if Fault.LATE_RESULTS not in self._faults:
            actions = [controller.action for _, controller in self._controllers]
            for action in actions + [gripper.action for gripper in self._grippers]:
                action.send_results(now)

    def advance(self, seconds: float) -> None:
        world = self.world
        for arm in ARMS:
            world.command(arm, (world.joints if Fault.STUCK in self._faults else self.sent)[arm])
            if self._faults.get(Fault.JAMMED_GRIPPER) != arm:
                world.grip(arm, self._grippers[arm].closing)
        world.advance(seconds)

    def report(self, everything: bool) -> None:
        states = {arm.joint_states_topic: JointState() for arm in self._settings.arms}
        gripper = self._settings.gripper
        wrapped = self.world.cell.model.nearest(self.world.joints, 0.0)
        for index, arm in enumerate(self._settings.arms):
            finger = gripper.closed + self._opening(index) * (gripper.open - gripper.closed)
            joints = {arm.prefix + arm.gripper_joint: finger}
            if Fault.FINGERS_ONLY not in self._faults:
                joints |= zip(arm.driver_joints, wrapped[index].tolist(), strict=True)
            for name in sorted(joints):
                states[arm.joint_states_topic].name.append(name)
                states[arm.joint_states_topic].position.append(joints[name])
            if everything:
                self._report_hazards(index)
        for topic, state in states.items():
            state.header.stamp = time_to_msg(self.world.time)
            self._publishers[topic].publish(state)

    def _report_hazards(self, index: int) -> None:
        arm, stopped = self._settings.arms[index], Fault.ESTOP in self._faults
        for topic, value in ((arm.estop_topic, stopped), (arm.running_topic, not stopped)):
            if topic and self._flags.get(topic) != value:
                self._flags[topic] = value
                self._publishers[topic].publish(Bool(data=value))
        if arm.wrench_topic:
            felt = WrenchStamped()
            pressed = self._faults.get(Fault.FORCE) == index
            felt.wrench.force.z = _UNLOADED_FORCE + _PRESSING_FORCE * pressed
            self._publishers[arm.wrench_topic].publish(felt)

    def _nearest(self, arms: list[int], angles: Array) -> Array:
        """The angles of those arms' joints, in the turns that the joints are in."""
        pose = self.world.joints.copy()
        pose[arms] = angles.reshape(len(arms), -1)
        return self.world.cell.model.nearest(pose, self.world.joints)[arms].ravel()

    def _opening(self, arm: int) -> float:
        thick = self._faults.get(Fault.THICK_CLOTH) == arm
        return max(float(self.world.opening[arm]), _THICK_OPENING * thick)
