"""What is needed of a robot's driver by a command that only listens."""

import pytest
from sensor_msgs.msg import JointState

from foldback_camera.settings import SourceSettings
from foldback_core.errors import FoldBackError
from foldback_core.formats.cell_file import cell_of_robot
from foldback_tools.cell.live_cell import ControlledCell

UR5E = cell_of_robot("ur5e-pair")


def test_the_joints_are_read_before_any_program_has_run_or_any_force_is_published(probe):
    state = JointState()
    for arm in UR5E.robot.arms:
        state.name += [*arm.driver_joints, arm.prefix + arm.gripper_joint]
        state.position.extend([*arm.home, 0.02])
    publisher = probe.create_publisher(JointState, "/joint_states", 10)
    probe.create_timer(0.05, lambda: publisher.publish(state))
    live = ControlledCell(probe, SourceSettings(), 60, UR5E.robot)
    assert live.joints() == pytest.approx(UR5E.model.home)
    with pytest.raises(FoldBackError, match="force_torque_sensor_broadcaster/wrench"):
        ControlledCell(probe, SourceSettings(), 0, UR5E.robot).await_hazards()
