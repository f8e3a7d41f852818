import numpy as np
import pytest

from foldback_core.cell import TABLE_Z, Cell, Limits
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.robot.motion import check_motion, solve_motion
from foldback_core.settings import Box
from foldback_core.types import RobotState
from support.lagging_arms import AT_HOME, hands, path, pick

CELL = Cell()


def refused(actions, state=AT_HOME, cell=CELL, **more):
    with pytest.raises(FoldBackError) as caught:
        check_motion(actions, state, cell, **more)
    assert caught.value.code == ErrorCode.MOTION_REFUSED
    return caught.value.message


def apart(span, closed=(0, 0), x=0.65, z=0.0):
    return hands((x, span / 2, z), (x, -span / 2, z), closed)


def test_the_angles_reach_every_action():
    actions = pick()
    reached = [hands_at(joints, np.zeros(2)) for joints in check_motion(actions, AT_HOME, CELL)]
    np.testing.assert_allclose(np.array(reached)[..., :3], actions[..., :3], atol=1e-3)


@pytest.mark.parametrize("x", [0.4, 0.7, 0.95])
def test_fingertips_may_pick_11_cm_apart(x):
    assert len(check_motion(pick(x, 0.055), AT_HOME, CELL)) == 18


@pytest.mark.parametrize(
    ("where", "value", "cause"),
    [
        (0, np.nan, "not finite"),
        (7, np.inf, "not finite"),
        (slice(3, 7), 0.0, "quaternion"),
        (slice(3, 7), 1e300, "quaternion"),
        (slice(0, 3), (2.0, 0.0, 0.0), "outside the workspace"),
        (2, TABLE_Z - 0.021, "below the table"),
    ],
)
def test_a_bad_step_is_refused_with_its_cause_and_count(where, value, cause):
    actions = pick()
    actions[9:11, 1, where] = value
    message = refused(actions)
    assert cause in message
    assert "2 of 18 steps" in message
    assert "step 9, right arm" in message


@pytest.mark.parametrize("shape", [(0, 2, 8), (3, 16), (3, 2, 7), (5001, 2, 8), ()])
def test_a_motion_of_the_wrong_shape_is_refused(shape):
    assert str(shape) in refused(np.zeros(shape))


def test_a_target_out_of_reach_is_refused_even_inside_the_workspace():
    roomy = Cell(limits=Limits(workspace=Box(low=(-3, -3, -3), high=(3, 3, 3))))
    assert "out of reach" in refused(path(hands((2, 0, 0), (0.6, -0.2, 0.1)), steps=20), cell=roomy)


def test_a_joint_jump_is_refused():
    assert "jump" in refused(pick(), cell=Cell(limits=Limits(joint_jump=0.01)))


def test_a_motion_must_start_near_the_measured_pose():
    assert "measured pose" in refused(pick()[5:])


def test_arms_may_not_pass_through_each_other_between_two_clear_steps():
    first = path(hands((0.6, 0.1, 0.0), (0.75, -0.1, 0.0)))
    last = hands((0.6, -0.15, 0.0), (0.75, 0.15, 0.0))
    check_motion(first, AT_HOME, CELL)
    assert "of each other" in refused(np.concatenate([first, [last, first[-1]]]))


def test_a_wrist_may_not_enter_the_table_behind_a_fingertip_that_is_above_it():
    actions = path(hands((1.08, 0.25, TABLE_Z - 0.018), (0.6, -0.2, 0.1)))
    stubby = Cell(fingertip_offset=0.02)
    actions[:, 0, 0] = np.minimum(actions[:, 0, 0], 0.9)
    state = RobotState(0.0, HOME, hands_at(HOME, np.zeros(2), 0.02))
    assert "link below the table" in refused(
        np.concatenate([state.hands[None], actions]), state, stubby
    )


def test_two_holding_hands_may_not_stretch_the_cloth():
    grasp = apart(0.3, (1, 1))
    check_motion(path(grasp, apart(0.2, (1, 1)), apart(0.34)), AT_HOME, CELL)
    check_motion(path(apart(0.3, (1, 0)), apart(0.6)), AT_HOME, CELL)
    check_motion(path(grasp, apart(0.3), apart(0.5, (1, 1)), apart(0.5)), AT_HOME, CELL)
    assert "pulling" in refused(path(grasp, apart(0.355)))


def test_stretch_is_measured_from_a_grasp_made_before_the_motion():
    holding = RobotState(0.0, HOME, hands_at(HOME, np.ones(2)))
    check_motion(holding.hands[None], holding, CELL)
    assert "pulling" in refused(holding.hands[None], holding, grasp_span=0.2)


def test_only_an_empty_hand_may_pass_the_tables_edge_and_cloth_may_come_back():
    cell = Cell(edges=((0.2, -0.6), (0.7, -0.6), (0.7, 0.6), (0.2, 0.6)))
    grasp = apart(0.3, (1, 0))
    check_motion(path(grasp, apart(0.3), apart(0.3, x=0.8)), AT_HOME, cell)
    assert "table's edge" in refused(path(grasp, apart(0.3, (1, 0), x=0.72)), cell=cell)
    holding = RobotState(0.0, HOME, hands_at(HOME, np.ones(2)))
    short = Cell(edges=((0.2, -0.6), (0.5, -0.6), (0.5, 0.6), (0.2, 0.6)))
    back = holding.hands[None].copy()
    back[..., 0] -= 0.03
    check_motion(back, holding, short)


def test_a_long_step_is_solved_along_its_straight_line():
    actions = np.concatenate([path(apart(0.4, x=0.45)), [apart(0.4, x=0.9)]])
    motion = solve_motion(actions, AT_HOME, CELL)
    knots = motion.joints[motion.steps[-2] :]
    tips = np.array([hands_at(joints, np.zeros(2))[0, :3] for joints in knots])
    assert np.diff(tips[:, 0]).max() < 0.041
    np.testing.assert_allclose(tips[:, 1:], np.tile((0.2, 0.0), (len(tips), 1)), atol=1e-3)
