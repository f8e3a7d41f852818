import tempfile
import tracemalloc

import numpy as np
import pytest

from foldback_core.errors import FoldBackError
from foldback_core.robot.baxter import FINGERTIP_OFFSET, HOME
from foldback_core.types import Cloud
from foldback_tools.data.recording_buffer import MAX_SECONDS, RecordingBuffer


@pytest.fixture
def buffer(tmp_path):
    with tempfile.TemporaryFile(dir=tmp_path) as spool:
        yield RecordingBuffer(spool)


def cloud(time, size=4):
    points = np.full((size, size, 3), time, np.float32)
    return Cloud(points, np.ones(points.shape, np.uint8), "body", time)


def test_the_walk_from_the_keyboard_is_cut_but_its_clear_views_are_kept(buffer):
    for time in np.arange(0, 30, 0.1):
        buffer.add_pose(time, HOME + np.interp(time, [10, 20], [0, 1]), np.zeros(2, bool))
        buffer.add_cloud(cloud(time))
    recording = buffer.recording(FINGERTIP_OFFSET)
    assert recording.times[[0, -1]] == pytest.approx((9.7, 20.3), abs=0.3)
    assert (recording.cloud_times[[0, -1]] == recording.times[[0, -1]]).all()
    first, middle, last = (recording.cloud(index) for index in (0, 50, -1))
    assert (first.stamp, last.stamp) == pytest.approx((0, 29.9))
    assert middle.points == pytest.approx(recording.cloud_times[50])
    assert (middle.frame, middle.colors.all()) == ("body", True)


def test_clouds_do_not_pile_up_in_memory(buffer):
    tracemalloc.start()
    try:
        for time in range(60):
            buffer.add_cloud(cloud(time, 200))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 5 * cloud(0, 200).points.nbytes


def test_a_forgotten_recording_stops(buffer):
    buffer.add_cloud(cloud(5))
    buffer.add_cloud(cloud(5 + MAX_SECONDS))
    with pytest.raises(FoldBackError, match="limit of 600 s"):
        buffer.add_cloud(cloud(6 + MAX_SECONDS))
