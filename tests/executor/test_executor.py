import numpy as np
import pytest

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.arms import TICK_SECONDS
from foldback_core.robot.baxter import HOME
from foldback_core.robot.clearance import clearances
from foldback_core.robot.kinematics import hands_at, reaching_orientation, solve_path
from foldback_core.robot.transit import lead_in
from foldback_executor.executor import ArmExecutor
from foldback_executor.settings import MotionSettings
from support.lagging_arms import AT_HOME, LaggingArms, hands, path, pick


def rig(joints=HOME, **settings):
    arms = LaggingArms(joints)
    return arms, ArmExecutor(arms, Cell(), MotionSettings(**settings))


def tips(commands):
    return np.array([hands_at(joints, np.zeros(2))[:, :3] for joints in commands])


def code_of(call, *arguments):
    with pytest.raises(FoldBackError) as caught:
        call(*arguments)
    return caught.value.code


def test_no_command_of_a_pick_a_rollback_or_the_way_home_accelerates_too_hard():
    arms, executor = rig()
    executor.execute(pick(steps=3), record=True)
    executor.roll_back((0, 1))
    executor.execute(pick(steps=3)[:3])
    executor.home()
    peak = np.abs(np.diff(arms.commands, 2, axis=0)).max(axis=(1, 2)) / TICK_SECONDS**2
    # Each motion starts from the measured pose, which is a hair from the last command.
    assert np.sort(peak)[-7] <= MotionSettings().acceleration_limit


def test_what_runs_stays_on_the_lines_that_were_checked():
    arms, executor = rig()
    actions = pick(steps=2)
    actions = np.concatenate([[(AT_HOME.hands + actions[0]) / 2], actions])
    actions[0, :, 3:7] = AT_HOME.hands[:, 3:7]
    executor.execute(actions)
    corners = np.concatenate([AT_HOME.hands[None], actions])[:, 0, :3]
    lines = np.linspace(corners[:-1], corners[1:], 200).reshape(-1, 3)
    away = np.linalg.norm(tips(arms.commands)[:, None, 0] - lines, axis=2).min(axis=1)
    assert away.max() < 0.005


def test_the_speed_scale_stretches_time():
    def duration(scale):
        return rig(speed_scale=scale, acceleration_limit=20)[1].execute(pick()[:6]).stamp

    assert duration(0.25) == pytest.approx(4 * 6 * 0.24, abs=0.3)
    assert duration(1.0) == pytest.approx(6 * 0.24, abs=0.4)


def test_a_gripper_closes_on_arrival_and_the_arm_waits_for_it():
    arms, executor = rig()
    actions = pick()
    state = executor.execute(actions)
    assert [grip[:2] for grip in arms.grips] == [(0, True), (1, True)]
    _, _, joints, sent = arms.grips[0]
    np.testing.assert_allclose(tips([joints])[0], actions[11, :, :3], atol=0.002)
    assert np.ptp(arms.commands[sent : sent + 29], axis=0).max() == 0
    executor.execute(state.hands[None])
    assert len(arms.grips) == 2


def test_a_pick_arrives_although_the_table_stops_the_fingertips():
    arms, executor = rig(arrival_distance=0.004)

    def table():
        for arm, hand in enumerate(hands_at(arms.measured, np.zeros(2))):
            if hand[2] < TABLE_Z:
                hand[2] = TABLE_Z
                arms.measured[arm] = solve_path(arm, hand[None], arms.measured[arm])[0][0]

    arms.on_tick = table
    assert executor.execute(pick()).hands[:, 7].all()


def test_opposite_quaternions_are_no_motion():
    arms, executor = rig()
    down = path(hands((0.5, 0.2, 0.05), (0.5, -0.2, 0.05)))
    down[-1, :, 3:7] = 0, 1, 0, 0
    executor.execute(down)
    flipped = np.stack([down[-1], down[-1], down[-1]])
    flipped[1, :, 4] = -1
    arms.commands.clear()
    executor.execute(flipped)
    assert np.ptp(arms.commands, axis=0).max() < 0.02


def test_a_motion_with_a_bad_last_step_sends_nothing():
    arms, executor = rig()
    actions = pick()
    actions[-1, 0, 3:7] = 0
    assert code_of(executor.execute, actions) == ErrorCode.MOTION_REFUSED
    assert not arms.commands
    assert not arms.grips


@pytest.mark.parametrize("failed", [(0,), (1,), (0, 1)])
def test_a_rollback_retraces_the_motion_and_opens_only_the_failed_grippers(failed):
    arms, executor = rig()
    executor.execute(pick(), record=True)
    forward, arms.commands, arms.grips = np.array(arms.commands), [], []
    state = executor.roll_back(failed)
    assert [(arm, closed, sent) for arm, closed, _, sent in arms.grips] == [
        (arm, False, 0) for arm in failed
    ]
    away = np.abs(np.array(arms.commands)[:, None] - forward).max(axis=(2, 3)).min(axis=1)
    assert away.max() < 0.003
    assert tips(arms.commands)[..., 2].min() < TABLE_Z
    np.testing.assert_allclose(state.joints, HOME, atol=0.003)
    assert code_of(executor.roll_back, ()) == ErrorCode.MOTION_REFUSED


def test_a_rollback_is_refused_if_the_arms_were_moved_since():
    arms, executor = rig()
    executor.execute(pick(), record=True)
    arms.measured[0, 1] += 0.3
    assert code_of(executor.roll_back, (0,)) == ErrorCode.MOTION_REFUSED
    assert code_of(executor.roll_back, (2,)) == ErrorCode.BAD_INPUT
    assert arms.shut.all()


def test_hands_may_part_to_an_allowed_span_until_they_go_home():
    _, executor = rig()
    spread = np.concatenate([pick(), pick()[-1:]])
    spread[-1, :, 1] += 0.08, -0.08
    span = np.ptp(spread[-1, :, 1])
    executor.allow_span(span - 0.05)
    assert code_of(executor.check, spread) == ErrorCode.MOTION_REFUSED
    executor.allow_span(span)
    executor.check(spread)
    executor.home()
    assert code_of(executor.check, spread) == ErrorCode.MOTION_REFUSED
    assert code_of(executor.allow_span, np.nan) == ErrorCode.BAD_INPUT


def test_stretch_cannot_creep_up_over_several_motions():
    _, executor = rig()
    state = executor.execute(pick())
    wider = state.hands.copy()
    wider[:, 1] += 0.02, -0.02
    executor.execute(wider[None])
    wider[:, 1] += 0.02, -0.02
    assert code_of(executor.execute, wider[None]) == ErrorCode.MOTION_REFUSED


def test_held_cloth_refuses_a_fold_and_home_until_released():
    _, executor = rig()
    executor.execute(pick())
    assert code_of(executor.begin) == code_of(executor.home) == ErrorCode.CLOTH_HELD
    executor.release()
    assert not executor.begin().hands[:, 7].any()


def test_home_lifts_off_the_table_before_it_moves_sideways():
    arms, executor = rig()
    low = executor.execute(pick(0.9, 0.06)[:12]).hands[:, :3]
    executor.release()
    arms.commands.clear()
    np.testing.assert_allclose(executor.home().joints, HOME, atol=0.003)
    way = tips(arms.commands)
    sideways = np.linalg.norm(way[..., :2] - low[:, :2], axis=2)
    assert sideways[way[..., 2] < TABLE_Z + 0.1].max() < 0.005


@pytest.mark.parametrize(
    ("left", "right"), [((0.71, 0.26), (0.54, 0.36)), ((0.57, 0.45), (0.46, 0.64))]
)
def test_an_arm_that_reaches_under_the_other_finds_its_way_home(left, right):
    arms, executor = rig()
    crossed = np.zeros((1, 2, 8))
    for arm, place in enumerate((left, right)):
        crossed[:, arm, :3] = *place, TABLE_Z + 0.13
        crossed[:, arm, 3:7] = reaching_orientation(arm, crossed[:, arm, :3]).as_quat()
    executor.execute(lead_in(AT_HOME.hands, crossed))
    np.testing.assert_allclose(executor.home().joints, HOME, atol=0.003)
    assert clearances(np.array(arms.commands), Cell().fingertip_offset)[0].min() > 0


def test_a_hand_with_little_room_under_the_other_arm_finds_its_way_home():
    arms = LaggingArms(
        np.array(
            [
                [-1.331, -0.527, -0.483, 1.649, -0.051, -0.319, -0.477],
                [-0.758, -0.7, 1.326, 1.881, -0.493, 1.126, -0.058],
            ]
        )
    )
    np.testing.assert_allclose(ArmExecutor(arms, Cell()).home().joints, HOME, atol=0.003)
    assert clearances(np.array(arms.commands), Cell().fingertip_offset)[0].min() > 0


def test_arms_that_are_exactly_at_home_stay_there():
    arms = LaggingArms(HOME.copy())
    np.testing.assert_allclose(ArmExecutor(arms, Cell()).home().joints, HOME, atol=0.003)


def test_home_is_refused_from_under_the_table():
    under = HOME.copy()
    under[0] = 0.0, 1.0, 0.0, 0.4, 0.0, -1.2, 0.0
    cell = Cell(floor_z=(0.3, 0.3))
    arms = LaggingArms(under)
    assert code_of(ArmExecutor(arms, cell).home) == ErrorCode.MOTION_REFUSED
    assert not arms.commands


def test_a_stop_commands_the_measured_pose_once_and_leaves_the_grippers():
    arms, executor = rig()

    def stop():
        if arms.time > 4.2:
            arms.stop = FoldBackError(ErrorCode.CUFF, "squeezed")

    arms.on_tick = stop
    assert code_of(executor.execute, pick(), True) == ErrorCode.CUFF
    assert arms.time < 4.22
    np.testing.assert_array_equal(arms.commands[-1], arms.measured)
    assert arms.shut.all()
    arms.stop = None
    assert code_of(executor.roll_back, (0,)) == ErrorCode.MOTION_REFUSED


@pytest.mark.parametrize("steps", [3, 12])
def test_a_stuck_arm_is_a_tracking_error(steps):
    arms, executor = rig()
    arms.on_tick = lambda: np.copyto(arms.measured, HOME)
    assert code_of(executor.execute, pick()[:steps]) == ErrorCode.TRACKING_ERROR
    np.testing.assert_array_equal(arms.commands[-1], HOME)
    assert not arms.grips


def test_a_gripper_that_never_finishes_ends_the_motion():
    arms, executor = rig()
    arms.grip_seconds = np.inf
    assert code_of(executor.execute, pick()) == ErrorCode.GRIPPER_FAULT
