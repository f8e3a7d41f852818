"""The ZED SDK in its own process, where it can block or crash without harming the node."""

import os
import threading
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from foldback_camera.ros.zed_process import ZedProcess
from foldback_camera.settings import SourceSettings
from foldback_core.errors import FoldBackError

# Like pyzed's, this `open` keeps the interpreter lock. It returns once the file `plugged` exists.
SDK = """
import ctypes, os, sys
from support.fake_zed import FakeZed

class Blocking(FakeZed):
    def open(self, parameters):
        ctypes.PyDLL(None).system(b"timeout 60 sh -c 'until [ -e plugged ]; do sleep 0.02; done'")
        return super().open(parameters)

    def grab(self, runtime):
        if os.path.exists("crash"):
            os.remove("crash")
            os._exit(1)
        return super().grab(runtime)

sys.modules[__name__] = Blocking()
"""


def test_a_slow_opening_holds_up_no_thread_and_a_crash_costs_one_request(tmp_path, monkeypatch):
    (tmp_path / "pyzed").mkdir()
    (tmp_path / "pyzed" / "sl.py").write_text(SDK)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
    before = set(psutil.Process().children())
    settings = SourceSettings(source="zed", latency=0, cloud_timeout=30, open_timeout=2)
    with closing(ZedProcess(settings, time.time)) as camera:
        with pytest.raises(FoldBackError, match="still opening"):
            camera.grab(0.0)
        threading.Timer(0.1, (tmp_path / "plugged").touch).start()  # Needs the interpreter lock.
        asked = time.time()
        assert camera.grab(asked).stamp >= asked
        (tmp_path / "crash").touch()
        with pytest.raises(FoldBackError, match="crashed"):
            camera.grab(0.0)
        assert camera.grab(0.0).points[0, 0].tolist() == [0, 0, 1]
    assert set(psutil.Process().children()) <= before
