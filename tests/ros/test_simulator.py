"""The simulator shows the quirks of the cell that it stands in for."""

import json

import numpy as np
import pytest
from baxter_core_msgs.msg import EndEffectorCommand, JointCommand
from foldback_msgs.srv import Score
from sensor_msgs.msg import PointCloud2

from foldback_core.errors import ErrorCode
from foldback_core.robot.baxter import HOME, JOINT_NAMES
from foldback_core.robot.camera_frames import CLOUD_TOPIC
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.messages.conversions import time_from_msg
from foldback_ros.nodes.waiting import call, wait_until
from foldback_ros.remote.simulator_controls import SimulatorControls
from foldback_sim.cell.world import World
from foldback_sim.ros.faults import Fault
from foldback_sim.ros.reports import reports
from foldback_sim.ros.robot import Controller
from foldback_sim.scene import Scene
from support.robot_rig import failure, simulator_spec


def controller(enabled=True):
    return Controller(World(Scene()), enabled)


def run_for(robot, seconds):
    for _ in range(round(seconds / 0.01)):
        robot.advance(0.01)


def turn_shoulder(robot, mode=1):
    command = JointCommand(mode=mode, names=["left_s0"], command=[1.0])
    robot.receive(topics.JOINT_COMMAND[0], command)
    run_for(robot, 1.0)
    return robot.world.joints[0, 0] - HOME[0, 0]


def test_one_command_moves_at_the_default_ratio_until_its_timeout():
    assert turn_shoulder(controller()) == pytest.approx(0.3 * 1.5 * 0.2, abs=0.006)


def test_a_disabled_robot_and_another_mode_move_nothing():
    assert turn_shoulder(controller(enabled=False)) == turn_shoulder(controller(), mode=2) == 0


def test_joint_states_have_17_names_and_the_fingers_come_alone():
    names = [m.name for topic, m in reports(controller(), True) if topic == topics.JOINTS]
    assert names[0][:4] == ["head_nod", "head_pan", "left_e0", "left_e1"]
    assert (len(names[0]), set(names[0]) > set(JOINT_NAMES[1])) == (17, True)
    assert names[1:] == [["l_gripper_l_finger_joint"], ["r_gripper_l_finger_joint"]]


def test_a_stop_needs_the_button_released_then_a_reset_then_enable():
    robot = controller()

    def enabled_after(*steps):
        for topic in steps:
            robot.receive(topic, topic.type(data=True) if topic == topics.ENABLE else topic.type())
        return robot.enabled

    robot.inject(Fault.ESTOP, True, 0)
    assert not enabled_after(topics.RESET, topics.ENABLE)
    robot.inject(Fault.ESTOP, False, 0)
    assert not enabled_after(topics.ENABLE)
    assert enabled_after(topics.RESET, topics.ENABLE)


def test_a_gripper_moves_only_once_calibrated_and_then_reports_a_miss():
    robot = controller(enabled=False)

    def state_after(command, args=""):
        order = EndEffectorCommand(id=65538, command=command, args=args, sender="test", sequence=7)
        robot.receive(topics.GRIPPER_COMMAND[0], order)
        run_for(robot, 1.1)
        return dict(reports(robot, True))[topics.GRIPPER[0]]

    assert state_after("go", '{"position": 0}').position == 100
    assert state_after("calibrate").calibrated == 1
    closed = state_after("go", '{"position": 0}')
    assert (closed.position, closed.missed, closed.gripping) == (0, 1, 0)
    assert (closed.command_sender, closed.command_sequence) == ("test", 7)
    assert state_after("go", "not JSON").error == 1


def test_the_node_sends_the_wrappers_clouds_and_scores_and_draws(nodes, probe, tmp_path):
    clouds, simulator = [], SimulatorControls(probe)
    probe.create_subscription(PointCloud2, CLOUD_TOPIC, clouds.append, 2)
    nodes.start([simulator_spec(nodes.folder, out=str(tmp_path / "out"))])
    wait_until(lambda: len(clouds) > 2, 120, "clouds", nodes.check)
    assert (clouds[0].header.frame_id, clouds[0].point_step) == ("zed_left_camera_frame", 16)
    assert (np.diff([time_from_msg(cloud.header.stamp) for cloud in clouds[:3]]) > 0).all()
    assert failure(simulator.inject, "gremlins").code == ErrorCode.BAD_INPUT

    client = probe.create_client(Score, "simulator/score")
    assert failure(call, client, Score.Request(events="{"), 60).code == ErrorCode.BAD_INPUT
    score = json.loads(call(client, Score.Request(events="[]"), 240).score)
    assert (score["success"], score["stages_completed"]) == (False, 0)
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".gif", ".png", ".npz"}
