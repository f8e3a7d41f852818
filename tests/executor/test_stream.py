"""The commands between a motion's checked points."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from foldback_core.cell import Cell
from foldback_core.robot.arms import TICK_SECONDS
from foldback_executor.stream import stream_through

ROBOT = Cell().model


def jagged(seed):
    steps = np.random.default_rng(seed).normal(0, 0.3, (8, 2, 7)) ** 3 * 3
    steps[4] = 0
    return np.clip(ROBOT.home + np.cumsum(steps, axis=0), ROBOT.lower, ROBOT.upper)


@pytest.mark.parametrize(("scale", "limit"), [(0.25, 0.5), (1.0, 5.0)])
@pytest.mark.parametrize("seed", range(5))
def test_a_stream_keeps_to_its_limits_from_rest_to_rest_and_never_overshoots(seed, scale, limit):
    knots = jagged(seed)
    stream = stream_through(knots, 0.05, scale, ROBOT, limit)
    np.testing.assert_allclose(stream[-1], knots[-1])
    stream = np.concatenate([knots[[0, 0]], stream, knots[-1:]])
    assert (np.abs(np.diff(stream, axis=0)) / TICK_SECONDS <= scale * ROBOT.max_speed).all()
    assert np.abs(np.diff(stream, 2, axis=0)).max() / TICK_SECONDS**2 <= limit + 1e-6
    travelled, needed = (np.abs(np.diff(x, axis=0)).sum(axis=0) for x in (stream, knots))
    assert (travelled <= needed + 1e-9).all()


def test_limiting_acceleration_leaves_the_path_as_it_is():
    path = stream_through(jagged(0), 0.05, 0.01, ROBOT, np.inf).reshape(-1, 14)
    limited = stream_through(jagged(0), 0.05, 1.0, ROBOT, 2.0).reshape(-1, 14)
    assert KDTree(path).query(limited)[0].max() < 3e-4


def test_only_the_sharp_parts_of_a_path_are_slowed():
    there = np.linspace(ROBOT.home, ROBOT.home + 0.4, 21)
    there_and_back = np.concatenate([there, there[-2::-1]])
    free, limited = (stream_through(there_and_back, 0.05, 1.0, ROBOT, a) for a in (np.inf, 5.0))
    assert len(free) < len(limited) < 1.2 * len(free)


@pytest.mark.parametrize("angle", [0.0, 1e-7, 1e-3, 0.1])
def test_the_shortest_motions_end_where_they_should(angle):
    knots = np.stack([ROBOT.home, ROBOT.home + angle])
    stream = stream_through(knots, TICK_SECONDS, 1.0, ROBOT, 5.0)
    np.testing.assert_allclose(stream[-1], knots[-1])
    assert len(stream) < 50
