import sys
import time

import numpy as np
import pytest

from foldback_camera.settings import SourceSettings
from foldback_camera.zed import ZedSource
from foldback_core.errors import ErrorCode, FoldBackError
from support.fake_zed import FakeZed


@pytest.fixture
def source(monkeypatch):
    def make(sdk, **settings):
        monkeypatch.setitem(sys.modules, "pyzed.sl", sdk)
        return ZedSource(SourceSettings(source="zed", **settings))

    return make


def test_points_are_metres_and_colour_bytes_do_not_invalidate_them(source):
    sdk = FakeZed()
    cloud = source(sdk).grab(0.0)
    assert np.isnan(sdk.buffer[0, 0, 3])
    sdk.buffer[:] = 0
    assert (cloud.frame, cloud.points[0, 0].tolist()) == ("optical", [0, 0, 1])
    assert tuple(cloud.colors[0, 0]) == FakeZed.COLOR
    assert np.isnan(cloud.points[0, 1:]).all()


def test_frames_captured_before_the_request_are_not_retrieved(source):
    sdk, asked = FakeZed(), time.time()
    assert source(sdk, cloud_timeout=30).grab(asked).stamp >= asked
    assert sdk.arrival * 1e-9 >= asked + 0.2
    assert sdk.retrieved == 1


def test_a_camera_that_was_unplugged_is_opened_again(source):
    lost = "CAMERA_NOT_DETECTED"
    sdk = FakeZed([lost, lost], ["CORRUPTED_FRAME", "CAMERA_REBOOTING", lost])
    assert source(sdk, cloud_timeout=30).grab(0.0).points[0, 0, 2] == 1
    assert (sdk.opened, sdk.retrieved) == (2, 1)


def test_a_camera_that_stays_away_is_an_error(source):
    with pytest.raises(FoldBackError, match="CAMERA_NOT_DETECTED") as raised:
        source(FakeZed(["CAMERA_NOT_DETECTED"] * 99), latency=0, cloud_timeout=0.1).grab(0.0)
    assert raised.value.code == ErrorCode.NO_CLOUD


def test_a_recording_plays_a_frame_a_request_until_it_ends(source, tmp_path):
    recording = tmp_path / "cell.svo2"
    with pytest.raises(FoldBackError, match="no file"):
        source(FakeZed(), svo_file=str(recording))
    recording.touch()
    sdk = FakeZed(grabs=["SUCCESS", "END_OF_SVOFILE_REACHED"])
    camera, asked = source(sdk, svo_file=str(recording)), time.time()
    assert camera.grab(asked).stamp >= asked
    assert sdk.parameters.svo == str(recording)
    with pytest.raises(FoldBackError, match="has ended"):
        camera.grab(asked)


def test_the_unrelated_pyzed_of_pypi_points_to_the_real_one(tmp_path, monkeypatch):
    (tmp_path / "pyzed.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(FoldBackError, match=r"get_python_api\.py"):
        ZedSource(SourceSettings(source="zed"))
    assert sys.modules.pop("pyzed").__file__ == str(tmp_path / "pyzed.py")
