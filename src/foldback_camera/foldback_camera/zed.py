"""A cloud source that opens a ZED, or an SVO recording, with Stereolabs' SDK."""

import importlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from foldback_camera.settings import SourceSettings
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.types import Cloud

_WIDTH, _HEIGHT = 640, 360
_RETRY_SECONDS = 0.05


def _sdk() -> Any:
    try:
        return importlib.import_module("pyzed.sl")
    except ImportError as error:
        raise FoldBackError(
            ErrorCode.NO_CLOUD,
            f"the ZED SDK's Python API is missing ({error}). Install the SDK, then run "
            "/usr/local/zed/get_python_api.py. PyPI's pyzed is unrelated: uninstall it",
        ) from None


class ZedSource:
    """Opens the camera when a cloud is first wanted, and again whenever it has been lost."""

    def __init__(self, settings: SourceSettings, clock: Callable[[], float] = time.time) -> None:
        """`clock` must tell Unix time, as the SDK's stamps do, unless a recording is played."""
        if settings.svo_file and not Path(settings.svo_file).is_file():
            raise bad_input(f"svo_file: there is no file {settings.svo_file}")
        self._settings, self._clock = settings, clock
        self._sl = _sdk()
        self._camera = self._sl.Camera()

    def grab(self, after: float) -> Cloud:
        """A cloud captured no earlier than `after`; from a recording, its next frame."""
        codes = self._sl.ERROR_CODE
        patience = self._settings.latency + self._settings.cloud_timeout
        # An opening takes seconds. The deadline leaves out the first, and one after a loss.
        status, reopened = self.open(), False
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            lost = not self._camera.is_opened()
            if (status := self.open()) == codes.SUCCESS:
                if lost and not reopened:
                    deadline, reopened = time.monotonic() + patience, True
                status = self._camera.grab(self._sl.RuntimeParameters())
            if status == codes.END_OF_SVOFILE_REACHED:
                raise FoldBackError(ErrorCode.NO_CLOUD, f"{self._settings.svo_file} has ended")
            if status == codes.SUCCESS and (stamp := self._captured(after)) >= after:
                status, cloud = self._retrieve(stamp)
                if cloud is not None:
                    return cloud
            if status not in (codes.SUCCESS, codes.CORRUPTED_FRAME, codes.CAMERA_REBOOTING):
                self.close()
            time.sleep(_RETRY_SECONDS)
        raise FoldBackError(
            ErrorCode.NO_CLOUD,
            f"no fresh cloud from the ZED within {self._settings.cloud_timeout:g} s; the SDK last "
            f"said {status}. Check its USB 3 cable, and that no other program has it open",
        )

    def close(self) -> None:
        """Free the camera for other programs."""
        self._camera.close()

    def open(self) -> Any:
        """The SDK's status. No other thread of this process runs meanwhile."""
        if self._camera.is_opened():
            return self._sl.ERROR_CODE.SUCCESS
        parameters = self._sl.InitParameters()
        parameters.coordinate_units = self._sl.UNIT.METER
        parameters.coordinate_system = self._sl.COORDINATE_SYSTEM.IMAGE
        parameters.depth_mode = self._sl.DEPTH_MODE.NEURAL
        # Without this, `grab` blocks for as long as the camera is unplugged.
        parameters.async_grab_camera_recovery = True
        if self._settings.svo_file:
            parameters.set_from_svo_file(self._settings.svo_file)
        return self._camera.open(parameters)

    def _captured(self, after: float) -> float:
        if self._settings.svo_file:
            return max(after, self._clock())
        arrival = self._camera.get_timestamp(self._sl.TIME_REFERENCE.IMAGE).get_nanoseconds()
        return arrival * 1e-9 - self._settings.latency

    def _retrieve(self, stamp: float) -> tuple[Any, Cloud | None]:
        sl, measure = self._sl, self._sl.Mat()
        status = self._camera.retrieve_measure(
            measure, sl.MEASURE.XYZRGBA, sl.MEM.CPU, sl.Resolution(_WIDTH, _HEIGHT)
        )
        if status != sl.ERROR_CODE.SUCCESS:
            return status, None
        data = np.array(measure.get_data(), order="C")  # A copy: the SDK reuses its buffer.
        # The fourth float is colour bytes, and may read as NaN for a valid point.
        valid = np.isfinite(data[..., :3]).all(axis=-1, keepdims=True)
        points = np.where(valid, data[..., :3], np.float32("nan"))
        return status, Cloud(points, data.view(np.uint8)[..., 12:15].copy(), "optical", stamp)
