"""What the arms do while a node is silent."""

from functools import partial

import numpy as np
import pytest

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.arms import TICK_SECONDS
from foldback_executor.executor import ArmExecutor
from foldback_executor.follower import Follower
from foldback_executor.settings import MotionSettings
from foldback_executor.trajectory_follower import TrajectoryFollower
from support.lagging_arms import ControlledArms, LaggingArms, pick
from support.watched_table import FOREARM, NOTHING, TABLE, Camera, look

DRIVERS = pytest.mark.parametrize(
    ("kind", "follower"), [(LaggingArms, Follower), (ControlledArms, TrajectoryFollower)]
)


def rig(kind, follower, silent, shows=lambda time: TABLE):
    """`silent(time)` says whether the camera is. The track has the joints at each tick."""
    arms, track = kind(), []
    arms.on_tick = lambda: track.append(arms.joints())
    follower = partial(follower, silent_node=lambda: "camera" if silent(arms.time) else "")
    executor = ArmExecutor(arms, Cell(), MotionSettings(), follower, shows and Camera(arms, shows))
    look(executor, NOTHING)
    return arms, executor, track


def between(track, start, end):
    return np.array(track[round(start / TICK_SECONDS) : round(end / TICK_SECONDS)])


@DRIVERS
@pytest.mark.parametrize("since", [0.0, 0.05, 0.7, 1.9, 3.3, 4.4])
def test_the_arms_stand_while_a_node_is_silent_and_then_go_on_along_the_path(kind, follower, since):
    _, executor, usual = rig(kind, follower, lambda time: False)
    goal = executor.execute(pick())
    arms, executor, track = rig(kind, follower, lambda time: since <= time < since + 2)
    assert executor.execute(pick()).hands == pytest.approx(goal.hands, abs=0.002)
    assert np.ptp(between(track, since + 0.25, since + 2), axis=0).max() < 0.002
    away = np.abs(np.array(track)[:, None] - usual).max(axis=(2, 3))
    assert away.min(axis=1).max() < 0.03 and away.min(axis=0).max() < 0.03
    assert len(arms.grips) == 2


@DRIVERS
def test_a_node_that_stays_silent_ends_the_motion(kind, follower):
    _, executor, track = rig(kind, follower, lambda time: time > 1)
    with pytest.raises(FoldBackError, match="camera") as caught:
        executor.execute(pick())
    assert caught.value.code == ErrorCode.NODE_DEAD
    assert np.ptp(track[125:], axis=0).max() < 0.002


@DRIVERS
def test_the_arms_do_not_go_on_if_someone_has_come_during_the_pause(kind, follower):
    def shows(time):
        return np.vstack([TABLE, FOREARM]) if time > 2.9 else TABLE if time < 1 else None

    _, executor, track = rig(kind, follower, lambda time: 1 < time < 2.5, shows)
    with pytest.raises(FoldBackError) as caught:
        executor.execute(pick())
    assert caught.value.code == ErrorCode.WORKSPACE_ENTERED
    assert np.ptp(track[125:], axis=0).max() < 0.002


@DRIVERS
def test_unwatched_arms_go_on_only_after_a_pause_too_short_to_pass_for_a_stop(kind, follower):
    rig(kind, follower, lambda time: 1 < time < 1.8, None)[1].execute(pick())
    _, executor, _ = rig(kind, follower, lambda time: 1 < time < 2.3, None)
    with pytest.raises(FoldBackError) as caught:
        executor.execute(pick())
    assert caught.value.code == ErrorCode.NODE_DEAD


@DRIVERS
def test_arms_that_are_pushed_away_during_a_pause_do_not_go_on(kind, follower):
    def silent(time):
        arms.measured[0, 0] += 0.4 * (1.5 < time < 1.515)
        return 1 < time < 2

    arms, executor, _ = rig(kind, follower, silent)
    with pytest.raises(FoldBackError) as caught:
        executor.execute(pick())
    assert caught.value.code == ErrorCode.TRACKING_ERROR
