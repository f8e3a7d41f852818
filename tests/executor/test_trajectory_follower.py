"""What the follower makes of controllers that report nothing wrong."""

import numpy as np
import pytest

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import cell_of_robot
from foldback_core.robot.arms import TICK_SECONDS
from foldback_executor.settings import MotionSettings
from foldback_executor.trajectory_follower import TrajectoryFollower

CELL = cell_of_robot("ur5e-pair")
STREAM = np.linspace(CELL.model.home, CELL.model.home + np.eye(6)[0], 100)


class SilentArms:
    """Each follows at its own share of the pace, as far as the row `last`. No result comes."""

    def __init__(self, paces, last):
        self.paces, self.last, self.ticks = np.array(paces), last, 0
        self.stream = STREAM

    def now(self):
        return self.ticks * TICK_SECONDS

    def tick(self):
        self.ticks += 1

    def require_ready(self):
        pass

    def follow(self, stream):
        self.stream = stream[: self.last]

    def start_delay(self):
        return 0.0

    def followed(self):
        return False

    def joints(self):
        rows = np.minimum(self.ticks * self.paces, len(self.stream) - 1).astype(int)
        return self.stream[rows, [0, 1]]


@pytest.mark.parametrize(
    ("paces", "last", "code", "words"),
    [
        ((1, 0.5), None, ErrorCode.TRACKING_ERROR, "right_shoulder_pan_joint is 0.3"),
        ((1, 1), -15, ErrorCode.TRACKING_ERROR, "from its target 3 s after"),
        ((1, 1), None, ErrorCode.TIMEOUT, "no result"),
    ],
)
def test_a_slowed_arm_one_that_stops_short_and_a_lost_result_are_told_apart(
    paces, last, code, words
):
    with pytest.raises(FoldBackError, match=words) as caught:
        TrajectoryFollower(SilentArms(paces, last), CELL, MotionSettings()).play(STREAM)
    assert caught.value.code == code
