"""Robots as data: the shipped ones, a lab's own, and those that do not fit."""

import io
from pathlib import Path

import numpy as np
import pytest
import yaml
from ikpy.chain import Chain
from scipy.spatial.transform import Rotation

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import cell_of_robot, load_cell, save_cell
from foldback_core.robot.kinematics import hands_at, hands_in, link_frames, solve_path
from foldback_core.robot.motion import check_home, check_motion
from foldback_core.robot.orientation import hand_orientation
from foldback_core.robot.settings import RobotSettings
from foldback_core.robot.transit import lead_in
from foldback_core.types import ARMS, RobotState
from foldback_ros.rviz.description import describe
from support import made_recordings as made

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:ikpy")

UR5E = cell_of_robot("ur5e-pair")
UR5E_DH = {
    "a": (0, -0.425, -0.3922, 0, 0, 0),
    "d": (0.1625, 0, 0, 0.1333, 0.0997, 0.0996),
    "alpha": (np.pi / 2, 0, 0, np.pi / 2, -np.pi / 2, 0),
}
"""As Universal Robots publishes them."""
LINKS = [("0 0 1", 0.2), ("0 1 0", 0.1), ("0 -1 0", 0.5), ("0 1 0", 0.5), ("0 0 -1", 0.05)]
"""A lab's arm of five joints: each one's axis, and its height over the one before."""
HOME = [0.0, 0.5, -1.5, 1.14, 0.0]


def labs_urdf():
    parts = ['<robot name="lab"><link name="l0"/><link name="tip"/>']
    for n, (axis, height) in enumerate(LINKS, 1):
        parts.append(
            f'<link name="l{n}"><visual><geometry><mesh filename="package://lab/l{n}.stl"/>'
            f'</geometry></visual></link><joint name="j{n}" type="revolute">'
            f'<parent link="l{n - 1}"/><child link="l{n}"/><origin xyz="0 0 {height}"/>'
            f'<axis xyz="{axis}"/><limit lower="-2.{n}" upper="2.9" velocity="{n}"/></joint>'
        )
    tip = '<parent link="l5"/><child link="tip"/><origin xyz="0 0 0.12"/>'
    return "".join([*parts, f'<joint name="tool" type="fixed">{tip}</joint></robot>'])


def labs_cell(folder, urdf=None, left=None, **changes):
    arms = {
        side: {
            "joints": ["j1", "j2", "j3", "j4", "j5"],
            "fingertip": "tip",
            "home": HOME,
            "mount": [0.1, y, TABLE_Z, 0, 0, 0],
            "prefix": f"{side}/",
            "gripper_joint": "jaw",
        }
        for side, y in (("left", 0.3), ("right", -0.3))
    }
    arms["left"] |= left or {}
    robot = {"name": "lab", "urdf": "lab.urdf", "gripper": {"open": 0, "closed": 0.8}, **arms}
    (folder / "lab.urdf").write_text(urdf or labs_urdf())
    text = yaml.dump({"version": 1, "robot": robot | {"angle_tolerance": 0.8} | changes})
    (folder / "cell.yaml").write_text(text)
    return folder / "cell.yaml"


def at_home(cell):
    return RobotState(0.0, cell.model.home, hands_in(cell, cell.model.home))


def test_the_ur5e_has_the_published_kinematics_and_limits():
    robot = UR5E.model
    for angles in np.random.default_rng(0).uniform(-3, 3, (20, 6)):
        flange = np.diag([-1.0, -1, 1, 1])  # The vendor's `base` is `base_link`, half turned.
        for theta, a, d, alpha in zip(angles, *UR5E_DH.values(), strict=True):
            step = np.eye(4)
            step[:3, :3] = Rotation.from_euler("ZX", [theta, alpha]).as_matrix()
            step[:3, 3] = a * np.cos(theta), a * np.sin(theta), d
            flange = flange @ step
        tip = link_frames(0, angles, None, robot)[-1]
        np.testing.assert_allclose(tip[:3, :3], flange[:3, :3], atol=1e-6)
        expected = flange[:3] @ (0, 0, 0.18, 1) + UR5E.robot.left.mount[:3]
        np.testing.assert_allclose(tip[:3, 3], expected, atol=1e-6)
    assert np.degrees(robot.upper[0]) == pytest.approx([360, 360, 180, 360, 360, 360])
    assert np.degrees(robot.max_speed) == pytest.approx(180)
    check_home(UR5E)


def test_joints_may_turn_about_any_axis(tmp_path):
    robot = cell_of_robot(str(labs_cell(tmp_path))).model
    chain = Chain.from_urdf_file(str(tmp_path / "lab.urdf"), ["l0"], symbolic=False)
    for angles in np.random.default_rng(0).uniform(-2, 2, (10, 5)):
        expected = chain.forward_kinematics([0, *angles, 0])
        expected[:3, 3] += 0.1, 0.3, TABLE_Z
        np.testing.assert_allclose(link_frames(0, angles, None, robot)[-1], expected, atol=1e-9)


def test_five_joints_reach_each_position_with_the_nearest_orientation(tmp_path):
    cell, actions = cell_of_robot(str(labs_cell(tmp_path))), made.hands()
    state = at_home(cell)
    path = check_motion(lead_in(state.hands, actions), state, cell)[-len(actions) :]
    tips = np.array([hands_in(cell, joints) for joints in path])
    np.testing.assert_allclose(tips[..., :2], actions[..., :2], atol=0.001)
    np.testing.assert_allclose(tips[..., 2], actions[..., 2], atol=0.003)  # The fingers' rims.
    strict = cell_of_robot(str(labs_cell(tmp_path, angle_tolerance=0.02))).model
    assert not solve_path(0, actions[:, 0], strict.home[0], None, strict)[1].all()


@pytest.mark.parametrize(
    ("orientation", "roll"), [("planned", -0.3), ("planned", 0.0), ("planned", 0.3), ("own", 0.7)]
)
def test_a_stiff_arms_fingers_both_reach_the_table_and_neither_goes_into_it(orientation, roll):
    cell = Cell.parse({"robot": {"name": "ur5e-pair", "orientation": orientation}})
    state, actions = at_home(UR5E), made.hands(pick_z=TABLE_Z - 0.015)
    turn = Rotation.from_euler("yx", [np.pi - 0.5, roll])
    actions[..., 3:7] = turn.as_quat()
    path = check_motion(lead_in(state.hands, actions), state, cell)
    hands = np.array([link_frames(0, joints[0], None, UR5E.model)[-2] for joints in path])
    for finger in (part for part in UR5E.model.parts[0] if part.is_finger):
        for shape in (finger.shape, finger.shape.placed(finger.opened)):
            lowest = min(shape.placed(hand).vertices[:, 2].min() for hand in hands)
            assert lowest == pytest.approx(TABLE_Z - 0.002, abs=3e-4)


def test_hands_pick_close_together_however_the_plan_turns_them():
    state, actions = at_home(UR5E), made.hands(pick_y=0.03)
    actions[..., 3:7] = 0, 1, 0, 0
    planned = Cell.parse({"robot": {"name": "ur5e-pair", "orientation": "planned"}})
    with pytest.raises(FoldBackError, match="bringing the arms within"):
        check_motion(lead_in(state.hands, actions), state, planned)
    path = check_motion(lead_in(state.hands, actions), state, UR5E)[-len(actions) :]
    tips = np.array([hands_in(UR5E, joints) for joints in path])
    np.testing.assert_allclose(tips[..., :3], actions[..., :3], atol=0.003)


def test_a_motion_in_pieces_turns_the_hands_as_it_does_whole():
    state = at_home(UR5E)
    actions = lead_in(state.hands, made.hands())
    whole = check_motion(actions, state, UR5E)
    np.testing.assert_allclose(
        check_motion(state.hands[None], state, UR5E)[0], state.joints, 0, 1e-3
    )
    midway = RobotState(0.0, whole[2], hands_in(UR5E, whole[2]))
    np.testing.assert_allclose(check_motion(actions[3:], midway, UR5E), whole[3:], atol=0.01)


def test_a_hand_tilts_farther_to_reach_farther_and_a_wrist_is_never_asked_too_much(tmp_path):
    cell = cell_of_robot(str(labs_cell(tmp_path, angle_tolerance=0.02)))
    places = np.array([(x, 0.1, TABLE_Z + 0.01) for x in (0.6, 1.0, 1.17)])
    turns = hand_orientation(0, places, cell, places - (0, 0.1, 0))
    tilts = np.degrees(np.arccos(-turns.apply((0, 0, 1))[:, 2]))
    assert tilts[0] == pytest.approx(25, abs=1) and tilts[2] > 40
    np.testing.assert_allclose(turns.apply((0, 1, 0))[:, 2], 0, atol=1e-9)
    poses = np.hstack([places, turns.as_quat()])
    assert solve_path(0, poses, cell.model.home[0], None, cell.model)[1].all()


def test_max_speed_limits_every_joint_and_stands_in_where_the_urdf_has_none(tmp_path):
    file = labs_cell(tmp_path, **edited('velocity="1"', 'velocity="0"'), max_speed=2.5)
    assert cell_of_robot(str(file)).model.max_speed[0].tolist() == [2.5, 2, 2.5, 2.5, 2.5]


def test_a_urdfs_fingers_say_which_way_the_hand_closes(tmp_path):
    fingers = "".join(
        f'<link name="{name}"><collision><geometry><box size="0.01 0.01 0.04"/></geometry>'
        f'</collision></link><joint name="{name}" type="prismatic"><parent link="l5"/>'
        f'<child link="{name}"/><origin xyz="0 0 0.1"/><axis xyz="1 0 0"/></joint>'
        for name in ("jaw", "other_jaw")
    )
    gripper = {"open": 0.02, "closed": 0, "mimic": {"other_jaw": -1}}
    file = labs_cell(tmp_path, **edited("</robot>", f"{fingers}</robot>"), gripper=gripper)
    travels = [p.opened[:3, 3] for p in cell_of_robot(str(file)).model.parts[0] if p.is_finger]
    np.testing.assert_allclose(
        sorted(map(list, travels), key=lambda t: t[1]), [(0, -0.02, 0), (0, 0.02, 0)], atol=1e-9
    )


def test_another_robots_arms_are_kept_apart():
    state = at_home(UR5E)
    with pytest.raises(FoldBackError, match="bringing the arms within"):
        check_motion(lead_in(state.hands, made.hands(pick_y=0.01)), state, UR5E)


def test_a_held_joint_is_part_of_the_mount(tmp_path):
    arm = {"joints": ["j2", "j3", "j4", "j5"], "home": HOME[1:]}
    values = yaml.safe_load(labs_cell(tmp_path, held={"j1": 0.2}).read_text())["robot"]
    values |= {side: values[side] | arm for side in ("left", "right")}
    held = Cell.parse({"robot": values | {"urdf": tmp_path / "lab.urdf"}}).model
    whole = cell_of_robot(str(labs_cell(tmp_path))).model
    expected = link_frames(1, [0.2, *HOME[1:]], None, whole)[-1]
    np.testing.assert_allclose(link_frames(1, HOME[1:], None, held)[-1], expected, atol=1e-9)


def test_a_cell_file_keeps_what_was_said_of_its_robot_and_no_more(tmp_path):
    own, file = cell_of_robot(str(labs_cell(tmp_path))), tmp_path / "saved.yaml"
    changed = Cell.parse({"robot": {"name": "ur5e-pair", "left": {"wrench_topic": ""}}})
    written = []
    for cell in (Cell(), UR5E, changed, own):
        save_cell(cell, file)
        assert load_cell(file) == cell
        written.append(yaml.safe_load(file.read_text()).get("robot"))
    assert written[:3] == [None, "ur5e-pair", {"name": "ur5e-pair", "left": {"wrench_topic": ""}}]
    assert written[3]["urdf"] == "lab.urdf"


def edited(old, new):
    return {"urdf": labs_urdf().replace(old, new)}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"left": {"joints": ["j1", "j2", "elbow", "j4", "j5"]}}, "no joint elbow"),
        ({"left": {"joints": ["j2", "j1", "j3", "j4", "j5"]}}, "are j1, j2, j3, j4, j5, in that"),
        ({"left": {"fingertip": "tcp"}}, "no link tcp, which left.fingertip names"),
        ({"left": {"home": [0, 0]}}, "home has 2 angles, for 5 joints"),
        ({"left": {"home": [0, 0, -97, 82, 0]}}, "left.home puts j3 at -97 rad"),
        ({"left": {"home": [0, 0, 0, 0, 0]}}, "robot.left.home puts the fingertips at"),
        ({"left": {"home": [0, 1.0, -1.6, 0.54, 0]}}, "into the table"),
        ({"left": {"mount": [0.1, -0.25, TABLE_Z, 0, 0, 0]}}, "between the arms"),
        ({"left": {"mount": [100, 300, 0, 0, 0, 0]}}, "first value of robot.left.mount is 100"),
        ({"left": {"prefix": "right/"}}, "both arms have the joint right/j1"),
        ({"left": {"fingertips": "tip"}}, "robot.left.fingertips"),
        ({"gripper": {"open": 0}}, "robot.gripper.closed"),
        (edited('<limit lower="-2.3" upper="2.9" velocity="3"/>', ""), "j3 has no lower or upper"),
        (edited('velocity="2"', 'velocity="0"'), "the joint j2 cannot move"),
        ({"gripper": {"open": 0, "closed": 1, "mimic": {"thumb": 1}}}, "no joint thumb"),
        (edited('"j4" type="revolute"', '"j4" type="prismatic"'), "j4 is prismatic"),
        (edited('<parent link="l0"/>', '<parent link="l3"/>'), "form a loop"),
        (edited('<parent link="l2"/>', '<parent link="l9"/>'), "the parent of the joint j3"),
        (edited("0 0 0.12", "0 0 ${length}"), "${length}"),
        (edited("</robot>", ""), "no element found"),
        (edited('<link name="l0"/>', '<x:a xmlns:x="http://ros.org/wiki/xacro"/>'), "expand it"),
        ({"name": "baxter", "left": {"joints": ["j1"] * 5}}, "only the arms' home can be set"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(tmp_path, changes, cause):
    file = labs_cell(tmp_path, **changes)
    with pytest.raises(FoldBackError) as caught:
        load_cell(file, measured=False)
    assert caught.value.code == ErrorCode.BAD_INPUT
    assert cause in caught.value.message and str(file) in caught.value.message


def test_an_unknown_robot_and_an_uncalibrated_one_are_named(tmp_path):
    with pytest.raises(FoldBackError, match="none of baxter, ur5e-pair"):
        Cell.parse({"robot": "ur5"})
    with pytest.raises(FoldBackError, match="run `foldback calibrate`"):
        load_cell(labs_cell(tmp_path))


def test_the_manuals_example_is_a_whole_section(tmp_path):
    root = Path(__file__).parents[3]
    page = (root / "docs/robots.md").read_text()
    texts = [part.split("```")[0] for part in page.split("```yaml")[1:]]
    texts += [path.read_text() for path in root.glob("examples/*.yaml")]
    assert len([RobotSettings.parse(yaml.safe_load(text)["robot"]) for text in texts]) >= 4


def test_rviz_is_given_the_arms_that_the_checks_use():
    robot, angles = UR5E.model, np.random.default_rng(0).uniform(-3, 3, (2, 6))
    tips = hands_at(angles, np.zeros(2), None, robot)[:, :3]
    for arm in ARMS:
        file = io.StringIO(describe(robot))
        chain = Chain.from_urdf_file(file, ["base", robot.joint_names[arm][0]], symbolic=False)
        hand = chain.forward_kinematics([0, *angles[arm], 0])
        np.testing.assert_allclose(hand[:3] @ (0, 0, robot.fingertip_offset, 1), tips[arm])
