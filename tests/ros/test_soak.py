from collections import Counter

import numpy as np
import pytest

from foldback_core.robot.baxter import HOME
from foldback_ros.remote.simulator_controls import Track
from foldback_tools.cell.soak.causes import CAUSES, draw_trials
from foldback_tools.cell.soak.restarts import NODES, draw_restarts
from foldback_tools.cell.soak.stops import measure_stop
from support.command import run


def track(last_command, hold=True, rest=None):
    """A shoulder turns at 0.5 rad/s from 0 s until `rest`."""
    times = np.arange(200) / 100
    joints = np.tile(HOME, (200, 1, 1))
    joints[:, 0, 0] += 0.5 * np.minimum(times, rest or last_command)
    commands = joints.copy() if hold else joints + 0.05
    return Track(times, joints, commands, times <= last_command)


def test_a_stop_is_measured_from_the_track():
    stop = measure_stop(track(1.05), 0.9, 1.0)
    assert (stop.latency, stop.seconds) == pytest.approx((0.05, 0.15))
    assert stop.distance == pytest.approx(0.075 * 0.523, abs=0.001)
    assert not stop.problems
    assert measure_stop(track(0.5), 0.9, 1.0).latency is None


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (track(1.2), "after 0.200 s"),
        (track(1.05, hold=False), "not a measured pose"),
        (track(1.05, rest=5.0), "still moving"),
    ],
)
def test_a_bad_stop_is_a_problem(bad, words):
    assert words in " ".join(measure_stop(bad, 1.0, 1.0).problems)


def test_trials_are_seeded_and_cover_the_causes_evenly():
    trials = draw_trials(200, 8.0, 3)
    assert trials == draw_trials(200, 8.0, 3) != draw_trials(200, 8.0, 4)
    counts = Counter(trial.cause for trial in trials)
    assert (len(counts), set(counts.values())) == (len(CAUSES), {13, 14})


def test_restarts_are_seeded_and_cover_the_nodes_evenly():
    restarts = draw_restarts(200, 3)
    assert restarts == draw_restarts(200, 3) != draw_restarts(200, 4)
    assert Counter(restart.node for restart in restarts) == dict.fromkeys(NODES, 40)


@pytest.mark.timeout(900)
def test_a_short_soak_passes(capfd):
    result = run(capfd, "soak", "--stops", 3, "--cycles", 1, "--within", 3, "--seed", 0, "--json")
    assert result.status == 0, result.out + result.err
    counts = [result.json[key] for key in ("faults", "cycles", "hangs", "orphans")]
    assert counts == [3, 1, 0, 0]
    assert any(row["while_commanding"] for row in result.json["causes"])
