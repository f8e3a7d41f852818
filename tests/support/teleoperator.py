"""Someone else's program at the robot's command topics, as a person teleoperates through."""

import json

import numpy as np
from baxter_core_msgs.msg import EndEffectorCommand, JointCommand
from std_msgs.msg import Float64

from foldback_core.robot.baxter import JOINT_NAMES
from foldback_core.robot.kinematics import solve_path
from foldback_core.types import ARMS, GRIPPER, STEP_SECONDS
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.nodes.waiting import wait_until
from foldback_ros.remote.simulator_controls import SimulatorControls

_GRIPPER_ID = 65538
_FINGER_SECONDS = 0.6


class Teleoperator:
    """It keeps the simulator's time, and cannot start without a simulator."""

    def __init__(self, node):
        self.sim = SimulatorControls(node)
        self._streams = [topic.publisher(node, 1) for topic in topics.JOINT_COMMAND]
        self._grippers = [topic.publisher(node, 1) for topic in topics.GRIPPER_COMMAND]
        self._ratios = [topic.publisher(node, 1) for topic in topics.SPEED_RATIO]
        self._closed = np.zeros(2)
        ends = [*self._streams, *self._grippers, *self._ratios]
        wait_until(lambda: all(end.get_subscription_count() for end in ends), 120, "the simulator")
        self.sim.wait(0.1)

    def perform(self, actions):
        """Follow the actions, and stand still wherever the fingers must move."""
        pose = self.sim.track().joints[-1]
        path = np.stack([solve_path(a, actions[:, a], pose[a])[0] for a in ARMS], axis=1)
        for target, closed in zip(path, actions[..., GRIPPER], strict=True):
            self._move(pose, target, max(STEP_SECONDS, np.abs(target - pose).max()))
            if (closed != self._closed).any():
                self._move(target, target, _FINGER_SECONDS / 2)
                self._closed = closed
                self._move(target, target, _FINGER_SECONDS)
            pose = target
        self._move(pose, pose, _FINGER_SECONDS)

    def _move(self, start, stop, seconds):
        begun, share = self.sim.now, 0
        for arm in ARMS:
            args = json.dumps({"position": 100 * (1 - self._closed[arm])})
            order = EndEffectorCommand(id=_GRIPPER_ID, command="go", args=args, sender="/cuff_go")
            self._grippers[arm].publish(order)
            self._ratios[arm].publish(Float64(data=1.0))
        while share < 1:
            now = self.sim.now
            share = min((now - begun) / seconds, 1)
            for arm, angles in enumerate((start + share * (stop - start)).tolist()):
                command = JointCommand(mode=1, names=JOINT_NAMES[arm], command=angles)
                self._streams[arm].publish(command)
            wait_until(lambda now=now: self.sim.now > now, 60, "the simulator's clock")
