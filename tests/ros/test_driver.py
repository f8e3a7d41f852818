"""The driver and the operator's commands, against the quirks of Baxter and its bridges."""

import json
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode
from foldback_core.formats.cell_file import save_cell
from foldback_core.robot.baxter import HOME, JOINT_NAMES, MAX_SPEED
from foldback_executor.ros import pacing
from foldback_executor.ros.hazards import silence
from foldback_executor.ros.listener import BaxterListener
from foldback_ros.bringup.graph import NodeSpec
from foldback_ros.messages import baxter_topics as topics
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.running import spinning
from foldback_ros.nodes.waiting import wait_until
from support.command import run
from support.robot_rig import executor_spec, failure, rise, shared_rig
from support.stand_in_bridge import overhear


@pytest.fixture(scope="module")
def started():
    with shared_rig({"enabled": False}) as rig:
        rig.overheard = overhear(rig.probe)
        yield rig


@pytest.fixture
def rig(started):
    started.overheard.clear()
    yield started
    started.arms.end()


def restart(rig, **parameters):
    rig.nodes.stop("executor")
    rig.nodes.start([executor_spec(rig.nodes.folder, **parameters)])


def sent(rig, topic):
    return [message for where, message in list(rig.overheard) if where == topic]


def test_a_robot_that_ignores_enable_fails_in_time_with_advice_and_no_motion(rig, capfd):
    with rig.fault("disable"):
        restart(rig)
        refused = failure(rig.arms.begin)
        assert not rig.overheard
        result = run(capfd, "enable", "--timeout", 5)
    assert (refused.code, result.status) == (ErrorCode.ROBOT_NOT_READY, 1)
    for text in (refused.message, result.err):
        assert "e-stop" in text
        assert "ROS_IP" in text
    assert {topic for topic, _ in rig.overheard} == {topics.ENABLE}


def test_a_dry_run_checks_motions_and_sends_nothing(rig):
    with rig.fault("disable"):
        restart(rig, dry_run=True)
        actions = rise(rig.arms.begin())
        rig.arms.check(actions)
        assert failure(rig.arms.check, actions * 3).code == ErrorCode.MOTION_REFUSED
        assert "dry_run" in failure(rig.arms.execute, actions).message
        assert "dry_run" in failure(rig.arms.release).message
    assert not rig.overheard


def test_without_a_cell_file_or_with_the_wrong_fingers_nothing_moves(rig, tmp_path):
    restart(rig, cell_file="")
    assert failure(rig.arms.begin).code == failure(rig.arms.home).code == ErrorCode.NOT_CALIBRATED
    save_cell(Cell(fingertip_offset=0.12), tmp_path / "short.yaml")
    restart(rig, cell_file=str(tmp_path / "short.yaml"), dry_run=True)
    error = failure(rig.arms.begin)
    assert error.code == ErrorCode.NOT_CALIBRATED
    assert "0.1577" in error.message
    assert "0.1200" in error.message
    assert not rig.overheard


def test_enable_refuses_a_pressed_estop(rig, capfd):
    with rig.fault("estop"):
        result = run(capfd, "enable", "--timeout", 30)
    assert (result.status, "e-stop is pressed" in result.err) == (1, True)
    assert not rig.overheard


def test_through_a_bridge_that_drops_first_commands_and_blanks_the_grippers(rig, capfd):
    spec = executor_spec(rig.nodes.folder)
    defaults = {k: v for k, v in spec.parameters.items() if k not in ("speed_scale", "lead_in")}
    rig.nodes.start([replace(spec, parameters=defaults)])
    rig.sim.inject("gripper_error", arm=1)
    with rig.fault("blank_gripper"):
        with rig.fault("lazy_bridge"):
            assert "calibrated the right gripper" in run(capfd, "enable", "--timeout", 30).out
        rig.sim.wait(0.2)
        rig.overheard.clear()
        with rig.fault("lazy_bridge") as since:
            state = rig.arms.execute(rise(rig.arms.begin(), 0.04, 1, closed=(1, 0)))
        assert state.hands[:, 7].tolist() == [1, 0]
        rig.arms.end()
        assert "foldback release" in run(capfd, "home", "--timeout", 60).err
        assert run(capfd, "release", "--timeout", 60).status == 0
        assert run(capfd, "home", "--timeout", 60).status == 0
        np.testing.assert_allclose(rig.arms.begin().joints, HOME, atol=0.01)

    track = rig.sim.track(since)
    assert np.abs(track.commands - track.joints)[track.commanded].max() < 0.05
    stream = sent(rig, topics.JOINT_COMMAND[0])
    assert {(m.mode, tuple(m.names)) for m in stream} == {(1, JOINT_NAMES[0])}
    assert np.median(np.diff(track.times[track.commanded])) == pytest.approx(0.01)
    speeds = np.abs(np.diff(track.joints, axis=0)) / np.diff(track.times)[:, None, None]
    assert (np.quantile(speeds, 0.99, axis=0) <= 0.25 * MAX_SPEED).all()
    for topic, value in ((topics.SPEED_RATIO[1], 0.45), (topics.COMMAND_TIMEOUT[1], 0.2)):
        assert {message.data for message in sent(rig, topic)} == {value}
        assert len(sent(rig, topic)) > 10
    orders = sent(rig, topics.GRIPPER_COMMAND[0])
    closing = [m for m in orders if json.loads(m.args) == {"position": 0.0}]
    assert len(closing) > 2
    assert {(m.id, m.command, m.sequence) for m in closing} == {(65538, "go", 1)}
    assert {m.command for m in orders} == {"go"}
    assert not sent(rig, topics.ENABLE) + sent(rig, topics.RESET)


def test_joint_states_are_merged_by_name_and_aged_by_joint(probe):
    listener, publisher = BaxterListener(probe), topics.JOINTS.publisher(probe, 10)
    names = ["head_nod", "head_pan", *sorted(np.ravel(JOINT_NAMES).tolist()), "torso_t0"]
    angles = dict(zip(np.ravel(JOINT_NAMES), HOME.ravel(), strict=True))
    arms = JointState(name=names, position=[angles.get(name, -12.57) for name in names])
    finger = JointState(name=["l_gripper_l_finger_joint"], position=[0.02])
    broken = JointState(name=["left_s0", "left_s1"], position=[np.nan])

    def repeat(*messages):
        return lambda: [publisher.publish(message) for message in messages]

    def merged():
        return listener.finger(0) == 0.02 and np.isfinite(listener.joints()).all()

    wait_until(merged, 30, "the joints", repeat(arms, finger))
    wait_until(lambda: listener.joint_ages().min() > 0.3, 30, "age", repeat(finger, broken))
    np.testing.assert_array_equal(listener.joints(), HOME)
    assert "14 of 14 arm joints" in silence(listener, 0.2).message


@pytest.mark.parametrize(
    ("command", "words"),
    [("enable", "/robot/state"), ("home", "real.launch.py"), ("release", "real.launch.py")],
)
def test_with_nothing_running_a_command_says_what_is_missing(domain, capfd, command, words):
    result = run(capfd, command, "--timeout", 1)
    assert (result.status, words in result.err) == (1, True)


def test_a_bad_setting_is_refused_by_name(nodes):
    nodes.start([NodeSpec("executor", "foldback_executor.ros.node", {"speed_scale": 1.5})])
    assert nodes.running["executor"].wait(120) == 2
    assert "speed_scale" in nodes.output("executor")


def test_on_the_wall_clock_missed_ticks_are_not_made_up_for(domain):
    with spinning(partial(FoldBackNode, "paced")) as node:
        pacer = pacing.Pacer(node)
        pacer.wait(lambda: None)
        time.sleep(0.3)
        start = node.now()
        for _ in range(20):
            pacer.wait(lambda: None)
        assert node.now() - start > 0.19


def test_a_clock_that_stands_still_does_not_hang_the_stream(domain, monkeypatch):
    monkeypatch.setattr(pacing, "_STOPPED_CLOCK_SECONDS", 0.1)
    simulated = [Parameter("use_sim_time", value=True)]
    with spinning(partial(FoldBackNode, "paced", parameter_overrides=simulated)) as node:
        assert failure(pacing.Pacer(node).wait, lambda: None).code == ErrorCode.STALE_STATE
