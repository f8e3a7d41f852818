"""What rviz is given: a robot that urdfdom accepts, and the topics that are really in use."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from foldback_core.cell import Cell
from foldback_core.robot.camera_frames import CLOUD_TOPIC, COLOR_TOPIC, DEPTH_TOPIC, info_topic
from foldback_ros.rviz.description import descriptions
from foldback_ros.rviz.remapping import remappings

RVIZ = Path(__file__).parents[3] / "config/foldback.rviz"


def in_namespaces(prefix):
    return {
        side: {
            "prefix": prefix.format(side),
            "joint_states_topic": f"/{side}/joint_states",
            "trajectory_action": f"/{side}/controller/follow_joint_trajectory",
        }
        for side in ("left", "right")
    }


@pytest.mark.parametrize("arms", [{}, in_namespaces(""), in_namespaces("{}_")])
def test_joint_names_are_unique_and_each_arm_is_moved_by_its_own_topic(arms):
    cell = Cell(robot={"name": "ur5e-pair", **arms})
    urdfs = descriptions(cell)
    for side, arm in zip(("left", "right"), cell.robot.arms, strict=True):
        joints = ElementTree.fromstring(urdfs[arm.joint_states_topic]).findall("joint")
        moves = {joint.get("name"): joint.find("child").get("link") for joint in joints}
        assert len(moves) == len(joints)
        assert all(side in moves[name] for name in arm.driver_joints)


def test_the_configuration_shows_the_default_topics_of_both_kinds_of_camera():
    camera = {"cloud_topic": CLOUD_TOPIC, "depth_topic": DEPTH_TOPIC, "color_topic": COLOR_TOPIC}
    assert remappings(RVIZ, "foldback", camera) == remappings(RVIZ, "/foldback", {}) == []


def test_rviz_follows_the_cameras_topics_and_the_namespace():
    camera = {"depth_topic": "/camera/depth/image_raw", "color_topic": "/camera/color/image_raw"}
    assert dict(remappings(RVIZ, "two", camera)) == {
        DEPTH_TOPIC: "/camera/depth/image_raw",
        info_topic(DEPTH_TOPIC): "/camera/depth/camera_info",
        COLOR_TOPIC: "/camera/color/image_raw",
        "/foldback/robot_description": "/two/robot_description",
        "/foldback/markers": "/two/markers",
    }
