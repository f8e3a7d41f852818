"""What Baxter publishes, with its quirks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from baxter_core_msgs import msg as baxter
from sensor_msgs.msg import JointState

from foldback_core.robot.baxter import FINGER_JOINTS, FINGER_TRAVEL, JOINT_NAMES
from foldback_core.robot.kinematics import hands_at
from foldback_core.types import ARMS, POSE, Array
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.messages.baxter_topics import Topic
from foldback_ros.messages.conversions import time_to_msg
from foldback_sim.ros.faults import Fault
from foldback_sim.ros.robot import Controller

TOPICS = (
    topics.JOINTS,
    topics.STATE,
    *topics.ENDPOINT,
    *topics.COLLISION,
    *topics.CUFF,
    *topics.GRIPPER,
)
_ORDER = np.argsort(np.ravel(JOINT_NAMES))
_NAMES = ["head_nod", "head_pan", *np.ravel(JOINT_NAMES)[_ORDER].tolist(), "torso_t0"]
_TORSO = -12.57
_CLOCK_DRIFT = 1000.0
"""The robot's clock is not the computer's."""
_PRESSING_FORCE = 120.0


def reports(robot: Controller, everything: bool) -> Iterator[tuple[Topic, Any]]:
    """The arms' joint states and, with `everything`, a message for each of `TOPICS`."""
    if Fault.STALLED_BRIDGE in robot.faults:
        return
    world = robot.world
    stamp = time_to_msg(world.time + _CLOCK_DRIFT)
    if Fault.FINGERS_ONLY not in robot.faults:
        joints = JointState(
            name=_NAMES,
            position=[0.0, 0.0, *world.joints.ravel()[_ORDER].tolist(), _TORSO],
            velocity=[0.0, 0.0, *world.velocities.ravel()[_ORDER].tolist(), 0.0],
        )
        joints.header.stamp = stamp
        yield topics.JOINTS, joints
    if everything:
        yield topics.STATE, _assembly(robot)
        hands = hands_at(world.joints, np.zeros(2))
        for arm in ARMS:
            for topic, message in _arm_reports(robot, arm, hands[arm, POSE]):
                if hasattr(message, "header"):
                    message.header.stamp = stamp
                yield topic, message


def _assembly(robot: Controller) -> baxter.AssemblyState:
    state = baxter.AssemblyState(ready=robot.enabled, enabled=robot.enabled, stopped=robot.stopped)
    state.error = Fault.ROBOT_ERROR in robot.faults
    if robot.stopped:
        pressed = Fault.ESTOP in robot.faults
        state.estop_button = state.ESTOP_BUTTON_PRESSED if pressed else state.ESTOP_BUTTON_RELEASED
        state.estop_source = state.ESTOP_SOURCE_USER
    return state


def _arm_reports(robot: Controller, arm: int, pose: Array) -> Iterator[tuple[Topic, Any]]:
    opening = float(robot.world.opening[arm])
    finger = JointState(name=[FINGER_JOINTS[arm]], position=[opening * FINGER_TRAVEL])
    yield topics.JOINTS, finger
    gripper = robot.grippers[arm].state(opening, robot.world.time)
    if Fault.BLANK_GRIPPER in robot.faults:
        gripper.position = 0.0
    yield topics.GRIPPER[arm], gripper
    endpoint = baxter.EndpointState()
    at, turn = endpoint.pose.position, endpoint.pose.orientation
    at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w = pose.tolist()
    endpoint.wrench.force.z = _PRESSING_FORCE * robot.has(Fault.FORCE, arm)
    yield topics.ENDPOINT[arm], endpoint
    struck = robot.has(Fault.COLLISION, arm)
    yield topics.COLLISION[arm], baxter.CollisionDetectionState(collision_state=struck)
    squeezed = int(robot.has(Fault.CUFF, arm))
    yield topics.CUFF[arm], baxter.DigitalIOState(state=squeezed, is_input_only=True)
