"""Obstacles and intruders, as points at fixed places around arms that only lag."""

import numpy as np
import pytest

from foldback_core.cell import TABLE_Z
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_in, reaching_orientation
from foldback_core.robot.transit import lead_in
from foldback_core.space.self_filter import robot_mask
from foldback_core.types import Cloud, RobotState
from foldback_executor.executor import ArmExecutor
from foldback_executor.workspace.carried_cloth import CarriedCloth
from foldback_executor.workspace.intrusion import IntrusionDetector
from support.lagging_arms import LaggingArms
from support.watched_table import (
    CELL,
    FOREARM,
    FRAME_SECONDS,
    NOTHING,
    TABLE,
    Camera,
    block,
    look,
    view_of,
)


def cell_with(things=NOTHING, shows=None):
    arms = LaggingArms()
    executor = ArmExecutor(arms, CELL, frames=Camera(arms, shows) if shows else None)
    executor.begin()
    look(executor, things)
    return arms, executor


def through(executor, *stops):
    """Each stop is x, height and gripper for both hands, which are 0.2 m either side of y = 0."""
    actions = np.zeros((len(stops), 2, 8))
    for arm, y in enumerate((0.2, -0.2)):
        places = np.array([(x, y, TABLE_Z + height) for x, height, _ in stops])
        actions[:, arm, :3] = places
        actions[:, arm, 3:7] = reaching_orientation(arm, places).as_quat()
        actions[:, arm, 7] = [closed for _, _, closed in stops]
    return lead_in(executor.state().hands, actions)


REACH = (0.54, 0.1, 0), (0.54, 0, 0)
FOLD = (*REACH, (0.54, 0, 1), (0.68, 0.15, 1), (0.82, 0.01, 1), (0.82, 0.01, 0))
DRAG = (0.82, 0.1, 0), (0.82, 0, 1), (0.97, 0.01, 1), (0.97, 0.01, 0)


def failure(call, *arguments):
    with pytest.raises(FoldBackError) as caught:
        call(*arguments)
    return caught.value


def test_a_motion_into_a_mug_is_refused_with_its_place_before_it_starts():
    arms, executor = cell_with(block(0.54, 0.2))
    error = failure(executor.execute, through(executor, *REACH))
    assert error.code == ErrorCode.MOTION_REFUSED
    assert "obstacle at (0.5" in error.message
    np.testing.assert_array_equal(arms.joints(), HOME)


def test_things_that_are_clear_of_a_fold_do_not_matter():
    _, executor = cell_with(np.vstack([block(1.02, 0), block(0.75, -0.46, (0.06, 0.06, 0.01))]))
    executor.execute(through(executor, *FOLD))
    executor.home()


def test_cloth_is_not_dragged_over_a_phone_that_the_hands_would_miss():
    _, executor = cell_with(block(0.96, 0, (0.06, 0.06, 0.01)))
    executor.check(through(executor, *[(x, height, 0) for x, height, _ in DRAG]))
    assert "the cloth would sweep" in failure(executor.check, through(executor, *DRAG)).message


def test_a_heap_is_kept_farther_from_a_thing_than_flat_cloth_is():
    phone = block(0.96, 0.38, (0.06, 0.06, 0.01))
    _, executor = cell_with(phone)
    executor.check(through(executor, *DRAG))
    executor.see(view_of(executor, phone, block(0.68, 0, (0.3, 0.5, 0.08), spacing=0.02)))
    assert "the cloth would sweep" in failure(executor.check, through(executor, *DRAG)).message


def test_cloth_that_is_let_straight_down_spreads_around_the_hand_and_cloth_that_is_laid_does_not():
    def reach_aside(*stops):
        hands = np.zeros((len(stops), 2, 8))
        hands[:, 0, [0, 2, 7]] = stops
        return CarriedCloth(np.zeros((1, 3))).after(hands)[1][:, 1].max()

    lift = (0, 0, 1), (0, 0.5, 1)
    assert reach_aside(*lift, (0, 0, 0)) == pytest.approx(0.15)
    assert reach_aside(*lift, (0.5, 0, 0)) == pytest.approx(0)


def test_a_heap_sweeps_the_table_between_two_hands_that_part():
    hands = np.zeros((3, 2, 8))
    hands[..., 7], hands[2, :, 0] = 1, 0.5
    hands[..., 1] = np.outer((0.05, 0.4, 0.4), (1, -1))
    swept = CarriedCloth(np.zeros((1, 3))).after(hands)[1]
    assert np.linalg.norm(swept - (0.5, 0, 0), axis=1).min() < 0.03


def test_an_obstacle_of_one_view_alone_is_asked_about_and_does_not_count():
    _, executor = cell_with()
    assert executor.see(view_of(executor, block(0.54, 0.2)))
    assert executor.see(view_of(executor, NOTHING))
    assert not executor.see(view_of(executor, NOTHING))
    executor.check(through(executor, *REACH))


def test_an_obstacle_that_flickers_counts():
    _, executor = cell_with()
    assert executor.see(view_of(executor, block(0.54, 0.2)))
    assert executor.see(view_of(executor, NOTHING))
    assert not executor.see(view_of(executor, block(0.54, 0.2)))
    assert "obstacle" in failure(executor.check, through(executor, *REACH)).message


def test_a_thing_is_remembered_while_an_arm_hides_it_and_forgotten_once_seen_gone():
    _, executor = cell_with(block(0.42, 0.24, (0.02, 0.02, 0.01)))
    onto_it = (0.42, 0.1, 0), (0.42, 0, 0)
    executor.execute(through(executor, (0.6, 0.08, 0)))
    for _ in range(3):
        look(executor, NOTHING)
    assert "obstacle" in failure(executor.check, through(executor, *onto_it)).message
    executor.home()
    for _ in range(3):
        look(executor, NOTHING)
    executor.check(through(executor, *onto_it))


@pytest.mark.parametrize("back", [ArmExecutor.home, lambda executor: executor.roll_back(())])
def test_the_way_back_is_checked_too(back):
    arms, executor = cell_with()
    start = executor.state().hands[0, :3]
    there = executor.execute(through(executor, (0.85, 0.05, 0)), record=True).joints
    look(executor, block(*start[:2], z=start[2]))
    assert "obstacle" in failure(back, executor).message
    np.testing.assert_array_equal(arms.joints(), there)


def from_time(start, end, points):
    return lambda now: points if start <= now < end else TABLE


@pytest.mark.parametrize(
    ("points", "words"),
    [(np.vstack([TABLE, FOREARM]), "come into the workspace at (0.9"), (TABLE[:20], "blind")],
)
def test_an_intruder_or_a_covered_lens_stops_the_arms_in_two_frames(points, words):
    arms, executor = cell_with(shows=from_time(0.5, np.inf, points))
    error = failure(executor.execute, through(executor, *FOLD))
    assert (error.code, words in error.message) == (ErrorCode.WORKSPACE_ENTERED, True)
    assert arms.now() < 0.5 + 2.5 * FRAME_SECONDS
    executor.release()


def test_frames_that_all_come_too_late_count_as_none():
    arms = LaggingArms()
    camera = Camera(arms, lambda now: TABLE)
    camera.latency = 0.8
    executor = ArmExecutor(arms, CELL, frames=camera)
    look(executor, NOTHING)
    assert "frame_age" in failure(executor.execute, through(executor, *FOLD)).message


def glimpses(points, *times):
    """In one frame from each of those times."""
    shown = np.vstack([TABLE, points])
    return lambda now: shown if any(0 <= now - each < 0.07 for each in times) else TABLE


def test_one_bad_frame_far_from_the_arms_only_halts_them_for_a_second():
    arms, executor = cell_with(shows=glimpses(FOREARM, 0.5))
    track = []
    arms.on_tick = lambda: track.append(arms.joints())
    executor.execute(through(executor, *REACH))
    assert np.ptp(track[80:150], axis=0).max() < 0.002 < np.ptp(track[150:], axis=0).max()


def test_a_hand_that_shows_only_now_and_then_stops_the_arms():
    _, executor = cell_with(shows=glimpses(FOREARM, 0.5, 1.2))
    assert failure(executor.execute, through(executor, *FOLD)).code == ErrorCode.WORKSPACE_ENTERED


def test_one_glimpse_of_a_hand_beside_an_arm_stops_it():
    x, y, z = hands_in(CELL, HOME)[0, :3]
    _, executor = cell_with(shows=glimpses(block(x + 0.05, y + 0.19, (0.08, 0.08, 0), z), 0.3))
    assert failure(executor.execute, through(executor, *FOLD)).code == ErrorCode.WORKSPACE_ENTERED


@pytest.mark.parametrize(("height", "is_person"), [(0.22, False), (0.4, True)])
def test_what_an_arm_uncovers_is_a_person_if_it_is_too_high_to_stand_there(height, is_person):
    state, eye = LaggingArms().joints(), np.array(CELL.camera.position)
    at_home = RobotState(0.0, state, hands_in(CELL, state))
    places = block(0.6, 0, (0.7, 1.2, 0), TABLE_Z + height)
    behind = places[robot_mask(places, eye, at_home, CELL, 0.09)]
    detector = IntrusionDetector(CELL, at_home.hands, NOTHING)
    detector.note_pose(0.0, state)
    detector.intruding(Cloud(TABLE, None, "base", 0.0))
    detector.note_pose(0.9, state)
    detector.note_pose(1.0, state + np.outer((1.2, 0), np.eye(7)[0]))
    intruding = detector.intruding(Cloud(np.vstack([TABLE, behind]), None, "base", 1.0))
    assert (len(intruding) > 0, len(detector.uncovered) > 0) == (is_person, not is_person)


def test_carried_cloth_and_what_was_there_before_stop_nothing():
    def shows(now):
        x, _, z, *_, closed = executor.state().hands[0] if now else np.zeros(8)
        flap = block(x, 0, (0, 0.5, max(z - TABLE_Z, 0))) if closed else NOTHING
        return np.vstack([TABLE, flap, block(1.1, 0.6, (0.05, 0.05, 0.5))])

    _, executor = cell_with(shows=shows)
    executor.execute(through(executor, *FOLD))


def test_the_arms_wait_for_late_frames_and_give_up_on_a_silent_camera():
    _, executor = cell_with(shows=from_time(0.3, 1.5, None))
    executor.execute(through(executor, *REACH))
    arms, executor = cell_with(shows=from_time(0.3, np.inf, None))
    goal = through(executor, *FOLD)
    error = failure(executor.execute, goal)
    assert (error.code, "blind" in error.message) == (ErrorCode.WORKSPACE_ENTERED, True)
    assert not arms.closed().any()
