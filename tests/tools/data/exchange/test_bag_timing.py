"""A bag's motion is timed as it happened, however its messages arrived."""

import numpy as np
import pytest

from foldback_tools.data.exchange.bags.timing import sending_times
from support import made_recordings as made
from support.outside_formats import imported, write_bag

SENT = np.arange(300) * 0.02
STALLED = np.where((SENT > 2.4) & (SENT < 4), 4, SENT)


@pytest.mark.parametrize(
    "clock",
    [0, -0.4, 1000, np.where(SENT > 1, 50, 0), np.where(SENT > 5, -50, 0)],
    ids=["right", "behind", "far ahead", "set forward", "set back"],
)
def test_stamps_undo_a_stall_on_any_clock(clock):
    np.testing.assert_allclose(sending_times(STALLED, SENT + clock), SENT, atol=1e-9)


def test_without_stamps_a_bunch_is_spread_over_its_stall():
    np.testing.assert_allclose(sending_times(SENT, 0 * SENT), SENT, atol=1e-9)
    np.testing.assert_allclose(sending_times(STALLED, 0 * SENT), SENT, atol=0.17)


def test_a_carry_that_arrives_in_a_bunch_keeps_its_path_and_its_clouds(tmp_path, capfd):
    def stalled(_, messages):
        return [(topic, 4.3 if 2.5 < at < 4.3 else at, each) for topic, at, each in messages]

    outcome = imported(capfd, write_bag(tmp_path / "a", "mcap", alter=stalled), tmp_path / "out")
    made.assert_is_the_demonstration(outcome.episodes["a"], within=0.001)
    assert outcome.episodes["a"].observations.keys() == made.episode().observations.keys()


def test_angles_that_were_lost_in_a_stall_are_noted(tmp_path, capfd):
    def dropped(_, messages):
        return [message for message in messages if not 2.5 < message[1] < 4.3]

    outcome = imported(capfd, write_bag(tmp_path / "a", "mcap", alter=dropped), tmp_path / "out")
    assert "a has no angles for 1.9 s" in outcome.json["notes"][0]
