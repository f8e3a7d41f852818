"""The ros2_control driver, against the simulated controllers behind their real actions."""

import io

import numpy as np
import pytest
import yaml
from action_msgs.msg import GoalStatusArray
from builtin_interfaces.msg import Duration, Time
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import cell_of_robot
from foldback_core.robot.kinematics import hands_in
from foldback_executor.ros.control.driver import trajectory_of
from foldback_learn.dataset import Dataset
from foldback_ros.bringup.simulation_guard import other_robot
from foldback_ros.nodes.running import background_node
from foldback_ros.nodes.waiting import wait_until
from foldback_ros.remote.controllers import Brake
from foldback_sim.ros.control.trajectory import is_valid
from support.command import run
from support.continuous_arm import continuous_robot
from support.robot_rig import failure, rise, shared_rig

UR5E = cell_of_robot("ur5e-pair")
LEFT = UR5E.robot.left
OTHER = {
    "name": "ur5e-pair",
    "gripper": {"action_type": "GripperCommand", "open": 0.0, "closed": 0.8},
    **{
        side: {"trajectory_action": "/arms/follow_joint_trajectory", "estop_topic": "/estop"}
        for side in ("left", "right")
    },
}
"""The other gripper action, one controller for both arms, and a robot that names its e-stop."""


@pytest.fixture(scope="class")
def rig():
    with shared_rig({"robot": "ur5e-pair", "source": "depth"}, robot="ur5e-pair") as rig:
        yield rig


class TestUr5ePair:
    @pytest.fixture
    def state(self, rig):
        return rig.recover()

    def test_a_recorded_motion_is_rolled_back_and_one_gripper_opened(self, rig, state):
        lifted = rig.arms.execute(rise(state, 0.1, 2, closed=1), record=True)
        assert lifted.joints.shape == (2, 6)
        assert lifted.hands[:, 2] == pytest.approx(state.hands[:, 2] + 0.1, abs=0.003)
        back = rig.arms.roll_back((1,))
        assert back.joints == pytest.approx(state.joints, abs=0.005)
        assert back.hands[:, 7].tolist() == [1, 0]

    @pytest.mark.parametrize(
        ("fault", "code", "words"),
        [
            ("estop", ErrorCode.DISABLED, "robot_program_running is false"),
            ("disable", ErrorCode.DISABLED, "aborted the trajectory (-1)"),
            ("force", ErrorCode.FORCE_LIMIT, "left hand feels 120 N"),
            ("stuck", ErrorCode.TRACKING_ERROR, "aborted the trajectory (-4)"),
            ("fingers_only", ErrorCode.STALE_STATE, "left_shoulder_pan_joint on /joint_states"),
        ],
    )
    def test_a_fault_stops_both_arms_and_is_named(self, rig, state, fault, code, words):
        """The motion is long enough for a stuck joint to pass the controller's tolerance."""
        motion = rig.under_way(rise(state, 0.22, 12), 0.02)
        with rig.fault(fault) as fault_at:
            error = failure(motion.result, 60)
            stop = rig.stop_after(fault_at, None, UR5E)
        assert (error.code, words in error.message) == (code, True), error
        assert not stop.problems and stop.distance < 0.08

    def test_a_cancel_ends_the_trajectories(self, rig, state):
        motion = rig.under_way(rise(state, 0.15, 8), 0.02)
        asked_at = rig.sim.now
        rig.arms.stop(FoldBackError(ErrorCode.CANCELED, "enough"))
        assert failure(motion.result, 60).code == ErrorCode.CANCELED
        stop = rig.stop_after(asked_at, None, UR5E)
        assert not stop.problems and stop.distance < 0.08

    def test_a_goal_of_someone_else_on_one_arm_stops_the_other_too(self, rig, state):
        client = ActionClient(rig.probe, FollowJointTrajectory, LEFT.trajectory_action)
        wait_until(client.server_is_ready, 60, "the controller")
        hold = trajectory_of(list(LEFT.driver_joints), np.tile(state.joints[0], (30, 1)))
        motion = rig.under_way(rise(state, 0.15, 8), 0.02)
        client.send_goal_async(FollowJointTrajectory.Goal(trajectory=hold))
        assert "preempted" in failure(motion.result, 60).message
        assert not rig.stop_after(rig.sim.now, None, UR5E).problems

    def test_a_cancel_by_someone_else_is_not_taken_for_success(self, rig, state):
        brake = Brake(rig.probe, UR5E.robot)
        wait_until(lambda: brake.ready, 60, "the controllers")
        motion = rig.under_way(rise(state, 0.15, 8), 0.02)
        brake.apply()
        assert failure(motion.result, 60).code == ErrorCode.CANCELED

    def test_arms_held_back_within_the_goal_tolerance_do_not_push_on(self, rig, state):
        with rig.fault("stuck") as since:
            assert "did not settle" in failure(rig.arms.execute, rise(state, 0.03, 1)).message
            rig.sim.wait(0.3)
        rig.sim.wait(0.3)
        assert np.ptp(rig.sim.track(since).joints, axis=0).max() < 0.002

    def test_a_rejected_goal_moves_nothing(self, rig, state):
        with rig.fault("disable") as since:
            assert "rejected the trajectory" in failure(rig.arms.execute, rise(state)).message
        assert np.ptp(rig.sim.track(since).joints, axis=0).max() < 0.002

    def test_a_late_result_times_out_and_is_not_taken_for_the_next(self, rig, state):
        with rig.fault("late_results"):
            assert failure(rig.arms.execute, rise(state, 0.02, 1)).code == ErrorCode.TIMEOUT
            rig.arms.claim()
            motion = rig.under_way(rise(state := rig.arms.state(), 0.1, 6), 0.02)
        assert motion.result(60).hands[:, 2] == pytest.approx(state.hands[:, 2] + 0.1, abs=0.003)

    def test_fingers_that_stall_on_cloth_have_closed_and_jammed_ones_have_not(self, rig, state):
        close = rise(state, 0, 0, closed=1)
        with rig.fault("thick_cloth"):
            assert rig.arms.execute(close).hands[:, 7].all()
        rig.arms.release()
        with rig.fault("jammed_gripper", 1):
            error = failure(rig.arms.execute, close)
        assert error.code == ErrorCode.GRIPPER_FAULT and "right gripper" in error.message

    def test_the_doctor_passes_it(self, rig, state, capfd):
        patient = ("--timeout=30", "--set", "cloud_timeout=30", "--set", "stamps=arrival")
        file = rig.nodes.folder / "cell.yaml"
        found = run(capfd, "doctor", file, "--camera=depth", *patient, "--json").json
        statuses = {check["check"]: check["status"] for check in found["checks"]}
        assert found["ready"], found
        assert {statuses[name] for name in ("driver", "controllers", "robot", "area")} == {"ok"}

    def test_a_demonstration_is_recorded_with_its_images(
        self, rig, state, capfd, monkeypatch, tmp_path
    ):
        actions = rise(state, 0.06, 3, closed=1)
        actions[-1, :, 7] = 0
        script = ["", "", "k", "q"]

        class Keyboard(io.StringIO):
            def readline(self):
                if len(script) == 3:
                    rig.sim.wait(0.5)
                    rig.arms.execute(actions)
                    rig.sim.wait(0.5)
                return script.pop(0) + "\n"

        monkeypatch.setattr("sys.stdin", Keyboard())
        flags = ("--camera=depth", "--images", "--use-sim-time", "--timeout=30", "--json")
        file = rig.nodes.folder / "cell.yaml"
        done = run(capfd, "record", "--garment=a", "--out", tmp_path, "--cell", file, *flags)
        assert done.json["kept"] == 1, done.err
        [episode] = dataset = Dataset(tmp_path)
        assert episode.observations[0].state.joints == pytest.approx(state.joints, abs=0.01)
        assert dataset.info.robot == "ur5e-pair" and dataset.video(*dataset.names()).jpegs


def test_the_other_gripper_action_and_one_controller_for_both_arms(tmp_path):
    (file := tmp_path / "other.yaml").write_text(yaml.dump({"version": 1, "robot": OTHER}))
    with shared_rig({"robot": str(file)}, robot=str(file)) as rig:
        state = rig.arms.begin()
        motion = rig.under_way(rise(state, 0.15, 8, closed=1), 0.02)
        with rig.fault("estop"):
            # An e-stop also ends the robot's program, and either report may come first.
            assert failure(motion.result, 60).code in (ErrorCode.ESTOP, ErrorCode.DISABLED)
            wait_until(lambda: "e-stopped" in failure(rig.arms.begin).message, 60, "the e-stop")
        assert failure(rig.arms.begin).code == ErrorCode.CLOTH_HELD
        assert rig.recover().joints == pytest.approx(state.joints, abs=0.005)


def test_continuous_joints_that_are_reported_from_minus_pi_to_pi_go_the_short_way(tmp_path):
    cell = {"version": 1, "robot": continuous_robot(tmp_path)}
    (file := tmp_path / "continuous.yaml").write_text(yaml.dump(cell))
    with shared_rig({"robot": str(file)}, robot=str(file)) as rig:
        home, since = rig.arms.begin().joints, rig.sim.now
        turned = home.copy()
        turned[0, 0] = 2.9
        way = [hands_in(UR5E, joints) for joints in np.linspace(home, turned, 5)]
        assert rig.arms.execute(np.array(way)).joints == pytest.approx(turned, abs=0.01)
        assert rig.arms.home().joints == pytest.approx(UR5E.model.home, abs=0.005)
        assert np.ptp(rig.sim.track(since).joints, axis=0).max() < 0.4


def test_a_simulation_notices_a_controller_that_is_not_its_own(probe):
    assert other_robot(probe, robot=UR5E.robot) is None
    with background_node("left_arm_controller") as real:
        real.create_publisher(GoalStatusArray, f"{LEFT.trajectory_action}/_action/status", 1)
        wait_until(lambda: other_robot(probe, robot=UR5E.robot), 60, "the controller")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda t: t.joint_names.pop(),
        lambda t: t.points.clear(),
        lambda t: t.points[1].positions.pop(),
        lambda t: t.points[-1].velocities.__setitem__(0, 0.001),
        lambda t: setattr(t.points[1], "time_from_start", Duration()),
        lambda t: setattr(t.header, "stamp", Time(sec=1)),
    ],
)
def test_our_trajectories_pass_the_controllers_checks_and_spoilt_ones_do_not(spoil):
    trajectory = trajectory_of(["a", "b"], np.linspace([0, 0], [0.1, 0.2], 23))
    assert is_valid(trajectory, ["b", "a"], 100.0)
    assert list(trajectory.points[-1].positions) == [0.1, 0.2]
    spoil(trajectory)
    assert not is_valid(trajectory, ["b", "a"], 100.0)
