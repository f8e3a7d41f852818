"""Baxter's controller: what it does with each command topic, over a `World`."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from baxter_core_msgs.msg import JointCommand
from std_msgs.msg import Bool, Empty, Float64

from foldback_core.robot.baxter import JOINT_NAMES
from foldback_core.types import ARMS, Joints
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.messages.baxter_topics import Topic
from foldback_sim.cell.world import World
from foldback_sim.ros.faults import Fault
from foldback_sim.ros.gripper import GripperFirmware

_DEFAULT_TIMEOUT, _DEFAULT_RATIO = 0.2, 0.3
_LAZY_SECONDS = 1.0
_SAG = np.array([0, 0.6, 0, 0, 0, 0, 0])


class Controller:
    """Not thread-safe."""

    def __init__(self, world: World, enabled: bool) -> None:
        self.world = world
        self.enabled, self.stopped = enabled, False
        self.grippers = [GripperFirmware(enabled) for _ in ARMS]
        self.faults: dict[Fault, int] = {}
        """Each fault in force, with its arm."""
        self.sent: Joints = world.joints.copy()
        """The latest position command, whether or not it got through."""
        self.sent_at = -math.inf
        self._timeouts = [_DEFAULT_TIMEOUT] * 2
        self._expires = [math.inf] * 2
        self._first_heard: dict[Topic, float] = {}
        world.speed_ratio = np.full(2, _DEFAULT_RATIO)
        self.handlers: dict[Topic, Callable[[Any], None]] = {
            topics.ENABLE: self._enable,
            topics.RESET: self._reset,
        }
        for arm in ARMS:
            self.handlers |= {
                topics.JOINT_COMMAND[arm]: partial(self._follow, arm),
                topics.COMMAND_TIMEOUT[arm]: partial(self._set_timeout, arm),
                topics.SPEED_RATIO[arm]: partial(self._set_ratio, arm),
                topics.GRIPPER_COMMAND[arm]: partial(self._order_gripper, arm),
            }

    def has(self, fault: Fault, arm: int) -> bool:
        return self.faults.get(fault) == arm

    def inject(self, fault: Fault, active: bool, arm: int) -> None:
        if not active:
            self.faults.pop(fault, None)
            return
        self.faults[fault] = arm
        if fault in (Fault.ESTOP, Fault.DISABLE):
            self.enabled = False
            self.stopped |= fault == Fault.ESTOP
        elif fault == Fault.SAG:
            self.world.push(arm, self.world.joints[arm] + _SAG)
        elif fault == Fault.GRIPPER_ERROR:
            self.grippers[arm].error = True
        elif fault == Fault.LAZY_BRIDGE:
            self._first_heard.clear()
        elif fault == Fault.NEW_GARMENT:
            self.world = self.world.with_garment(self.world.scene)

    def receive(self, topic: Topic, message: Any) -> None:
        """Take a message on one of `handlers`, unless the bridge loses it."""
        now = self.world.time
        if topic in topics.JOINT_COMMAND:
            arm = topics.JOINT_COMMAND.index(topic)
            named = dict(zip(message.names, message.command, strict=False))
            self.sent[arm] = [
                named.get(name, angle)
                for name, angle in zip(JOINT_NAMES[arm], self.sent[arm], strict=True)
            ]
            self.sent_at = now
        early = now < self._first_heard.setdefault(topic, now) + _LAZY_SECONDS
        if not (
            Fault.STALLED_BRIDGE in self.faults or (early and Fault.LAZY_BRIDGE in self.faults)
        ):
            self.handlers[topic](message)

    def advance(self, seconds: float) -> None:
        world = self.world
        for arm in ARMS:
            free = self.enabled and Fault.STUCK not in self.faults and not self.has(Fault.CUFF, arm)
            if world.time >= self._expires[arm] or not free:
                world.command(arm, world.joints[arm])
                self._expires[arm] = math.inf
            if not self.has(Fault.JAMMED_GRIPPER, arm):
                world.grip(arm, self.grippers[arm].closing)
        world.advance(seconds)

    def _follow(self, arm: int, message: JointCommand) -> None:
        if message.mode == JointCommand.POSITION_MODE and np.isfinite(self.sent[arm]).all():
            self.world.command(arm, self.sent[arm])
            self._expires[arm] = self.world.time + self._timeouts[arm]

    def _set_timeout(self, arm: int, message: Float64) -> None:
        if 0 < message.data < math.inf:
            self._timeouts[arm] = message.data

    def _set_ratio(self, arm: int, message: Float64) -> None:
        if 0 <= message.data <= 1:
            self.world.speed_ratio[arm] = message.data

    def _order_gripper(self, arm: int, message: Any) -> None:
        self.grippers[arm].obey(message, self.world.time)

    def _enable(self, message: Bool) -> None:
        self.enabled = message.data and not self.stopped and Fault.DISABLE not in self.faults

    def _reset(self, _message: Empty) -> None:
        self.enabled, self.stopped = False, Fault.ESTOP in self.faults
