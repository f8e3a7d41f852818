from xml.etree import ElementTree

import numpy as np
import pytest
from ikpy.chain import Chain
from scipy.spatial.transform import Rotation

from foldback_core.robot import baxter
from foldback_core.robot.baxter import HOME, JOINT_NAMES, LOWER, UPPER
from foldback_core.robot.kinematics import hands_at, link_frames, reaching_orientation, solve_path
from foldback_core.types import ARM_NAMES, ARMS
from support.vendor import vendor_file

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:ikpy")


def ikpy_hand(urdf, arm):
    """ikpy's forward kinematics of the hand, by the joints that lead there from `base`."""
    parents = {
        joint.find("child").get("link"): (joint.find("parent").get("link"), joint.get("name"))
        for joint in ElementTree.parse(urdf).findall("joint")
    }
    elements = [f"{ARM_NAMES[arm]}_hand"]
    while elements[0] != "base":
        elements[:0] = parents[elements[0]]
    chain = Chain.from_urdf_file(str(urdf), base_elements=elements)
    names = [link.name for link in chain.links]

    def forward(angles):
        named = dict(zip(JOINT_NAMES[arm], angles, strict=True))
        frames = chain.forward_kinematics([named.get(n, 0.0) for n in names], full_kinematics=True)
        return frames[names.index(f"{ARM_NAMES[arm]}_hand")]

    return forward


@pytest.mark.parametrize("arm", ARMS)
@pytest.mark.parametrize("source", ["ours", "vendor"])
def test_forward_and_inverse_kinematics_agree_with_ikpy(source, arm):
    forward = ikpy_hand(baxter.URDF if source == "ours" else vendor_file("urdf/baxter.urdf"), arm)
    random = np.random.default_rng(0)
    for angles in random.uniform(LOWER, UPPER, (30, 7)):
        np.testing.assert_allclose(link_frames(arm, angles)[7], forward(angles), atol=1e-6)
    for tip in random.uniform((0.4, -0.2, -0.14), (0.85, 0.2, 0.1), (20, 1, 3)):
        orientation = reaching_orientation(arm, tip)
        angles, reached = solve_path(arm, np.hstack([tip, orientation.as_quat()]), HOME[arm])
        hand = forward(angles[0])
        assert reached[0]
        np.testing.assert_allclose(hand[:3] @ (0, 0, baxter.FINGERTIP_OFFSET, 1), tip[0], atol=1e-3)
        np.testing.assert_allclose(hand[:3, :3], orientation.as_matrix()[0], atol=0.02)


@pytest.mark.parametrize("arm", ARMS)
def test_joint_limits_are_the_vendors(arm):
    vendor = ElementTree.parse(vendor_file("urdf/baxter.urdf"))
    for robot in (vendor, ElementTree.parse(baxter.URDF)):
        limits = [robot.find(f"joint[@name='{name}']/limit") for name in JOINT_NAMES[arm]]
        for key, ours in {"lower": LOWER, "upper": UPPER, "velocity": baxter.MAX_SPEED}.items():
            np.testing.assert_allclose([float(limit.get(key)) for limit in limits], ours)


def test_fingers_are_the_vendors_long_ones():
    folder = vendor_file("urdf/electric_gripper")
    gripper = ElementTree.parse(folder / "rethink_electric_gripper.xacro")
    finger = ElementTree.parse(folder / "fingers/extended_narrow.xacro")
    length = float(finger.find(".//{*}property[@name='finger_length']").get("value"))
    mount, knuckle = (
        float(gripper.find(f".//joint[@name='{name}']/origin").get("xyz").split()[-1])
        for name in ("${side}_gripper_base", "${gripper_side}_gripper_l_finger_joint")
    )
    assert mount + knuckle + length == pytest.approx(baxter.FINGERTIP_OFFSET)
    assert float(gripper.find(".//joint/limit").get("upper")) == baxter.FINGER_TRAVEL


@pytest.mark.parametrize(
    ("offset", "tip"), [(0.025, (0.5726, 0.1812, 0.2462)), (0.1577, (0.5797, 0.1833, 0.1137))]
)
def test_the_untucked_left_hand_is_where_it_is_known_to_be(offset, tip):
    np.testing.assert_allclose(hands_at(HOME, np.zeros(2), offset)[0, :3], tip, atol=1e-4)


def test_a_seed_just_outside_a_limit_is_clipped():
    seed = np.array([0.0, -0.3, 0.0, -0.0505, 0.0, 1.0, 0.0])
    bent = np.array([0.0, -0.4, 0.0, 0.3, 0.0, 1.0, 0.0])
    angles, reached = solve_path(0, hands_at(np.stack([bent, bent]), np.zeros(2))[:1], seed)
    assert reached[0]
    assert ((angles >= LOWER) & (angles <= UPPER)).all()


def test_a_target_out_of_reach_is_not_reported_reached():
    pose = np.hstack([[2.0, 0.0, 0.0], Rotation.from_euler("y", 90, degrees=True).as_quat()])
    assert not solve_path(0, pose[None], HOME[0])[1][0]
