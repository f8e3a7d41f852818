import numpy as np
import pytest

from foldback_camera import stream as stream_module
from foldback_camera.settings import SourceSettings
from foldback_camera.stream import CloudStream
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Cloud


class Feed:
    """A clock that gains 10 ms a reading, and delivers a message at each of `arrivals`."""

    def __init__(self, arrivals, skew=0.0, **settings):
        self.now, self.decoded = 100.0, []
        self._due, self._skew = [100 + arrival for arrival in arrivals], skew
        self.stream = CloudStream(SourceSettings(**settings), self._decode, self._tick)

    def run_until(self, time):
        while self._tick() < time:
            pass

    def _tick(self):
        self.now += 0.01
        if self._due and self._due[0] <= self.now:
            self.stream.put(self._due.pop(0))
        return self.now

    def _decode(self, sent):
        self.decoded.append(sent)
        return Cloud(np.array([[sent, 0, 0]]), None, "body", sent + self._skew)


TEN_HERTZ = np.arange(100) / 10


@pytest.fixture(autouse=True)
def _no_real_waiting(monkeypatch):
    monkeypatch.setattr(stream_module, "_POLL_SECONDS", 0)


def failure(feed):
    with pytest.raises(FoldBackError) as raised:
        feed.stream.grab(feed.now)
    assert raised.value.code == ErrorCode.NO_CLOUD
    return raised.value.message


def test_only_a_cloud_captured_after_the_motion_is_used_or_even_decoded():
    feed = Feed(TEN_HERTZ)
    feed.run_until(102.05)
    assert feed.stream.grab(102.05).stamp == pytest.approx(102.1)
    assert feed.decoded == [pytest.approx(102.3)]
    assert feed.stream.rate() == pytest.approx(10, rel=0.05)


def test_a_gap_is_ridden_out_and_silence_ends_at_the_limit():
    feed = Feed([0.1, 0.2, 1.0])
    feed.run_until(100.25)
    assert feed.stream.grab(100.25).stamp == pytest.approx(100.8)
    asked = feed.now
    assert "within 3 s; the last came 3." in failure(feed)
    assert feed.now - asked == pytest.approx(3.2, abs=0.1)
    assert feed.stream.rate() == 0


def test_a_clock_that_has_yet_to_catch_up_with_the_request_is_waited_for():
    assert Feed(TEN_HERTZ).stream.grab(105.0).stamp >= 105.0


def test_clouds_that_come_back_are_used():
    feed = Feed([0.1, 5.0])
    failure(feed)
    assert feed.stream.grab(feed.now).stamp == pytest.approx(104.8)


def test_a_cloud_that_was_held_up_on_its_way_is_dated_by_its_header():
    cloud = Feed(TEN_HERTZ, skew=-0.55).stream.grab(101.0)
    assert cloud.points[0, 0] == pytest.approx(101.8)


def test_a_clock_that_runs_ahead_cannot_make_an_old_cloud_fresh():
    cloud = Feed(TEN_HERTZ, skew=60).stream.grab(101.05)
    assert cloud.points[0, 0] == pytest.approx(101.3)
    assert cloud.stamp < 101.2


def test_recorded_stamps_are_explained_and_can_be_ignored():
    assert "set stamps to arrival" in failure(Feed(TEN_HERTZ, skew=-90))
    assert Feed(TEN_HERTZ, skew=-90, stamps="arrival").stream.grab(101.0).stamp >= 101.0


def test_a_clock_that_has_stopped_does_not_wait_for_ever():
    stream = CloudStream(SourceSettings(latency=0, cloud_timeout=0.005), None, lambda: 0.0)
    with pytest.raises(FoldBackError, match="no cloud has arrived on /zed/zed_node"):
        stream.grab(0.0)
