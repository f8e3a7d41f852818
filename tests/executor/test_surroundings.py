"""Obstacles and intruders, as points at fixed places around arms that only lag."""

from dataclasses import replace

import numpy as np
import pytest

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import reaching_orientation
from foldback_core.robot.transit import lead_in
from foldback_core.types import Cloud, Observation
from foldback_executor.executor import ArmExecutor
from support.lagging_arms import LaggingArms

CELL = Cell()
NOTHING = np.zeros((0, 3))
FRAME_SECONDS = 1 / 15


def block(x, y, size=(0.06, 0.06, 0.1), z=TABLE_Z, spacing=0.01):
    axes = [np.arange(0, each + 1e-6, spacing) for each in size]
    corner = np.array([x - size[0] / 2, y - size[1] / 2, z])
    return np.stack(np.meshgrid(*axes), -1).reshape(-1, 3) + corner


TOWEL = block(0.68, 0, (0.3, 0.5, 0))
TABLE = block(0.68, 0, (0.9, 1.3, 0), spacing=0.03)
FOREARM = block(0.9, 0.6, (0.07, 0.3, 0.02), z=0.0)


class Camera:
    """Shows the table and whatever `shows` gives for a time, or nothing at all for None."""

    latency = -1e-6

    def __init__(self, arms, shows):
        self.arms, self.shows, self.sent_at = arms, shows, -1.0

    def offered(self):
        return True

    def take(self):
        now = self.arms.now()
        if now < self.sent_at + FRAME_SECONDS or (points := self.shows(now)) is None:
            return []
        self.sent_at = now
        return [Cloud(points, None, "base", now - self.latency)]

    def waiting_time(self):
        return self.arms.now()


def cell_with(things=NOTHING, shows=None):
    arms = LaggingArms()
    executor = ArmExecutor(arms, CELL, frames=Camera(arms, shows) if shows else None)
    executor.begin()
    look(executor, things)
    return arms, executor


def view_of(executor, things):
    state, eye = executor.state(), np.array(CELL.camera.position)
    garment, table = np.ones(len(TOWEL), bool), np.array(CELL.table)
    view = Observation(state.stamp, state, TOWEL, garment, table, NOTHING, NOTHING, eye)
    return replace(view, obstacles=things)


def look(executor, things):
    if executor.see(view_of(executor, things)):
        executor.see(view_of(executor, things))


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


def test_an_obstacle_of_one_view_alone_is_asked_about_and_does_not_count():
    _, executor = cell_with()
    assert executor.see(view_of(executor, block(0.54, 0.2)))
    assert not executor.see(view_of(executor, NOTHING))
    executor.check(through(executor, *REACH))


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


def test_one_bad_frame_stops_nothing():
    _, executor = cell_with(shows=from_time(0.5, 0.5 + FRAME_SECONDS, np.vstack([TABLE, FOREARM])))
    executor.execute(through(executor, *REACH))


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
