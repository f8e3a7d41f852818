"""A stand-in for `pyzed.sl`, with the SDK's defaults: millimetres, and a reused buffer."""

import time
from types import SimpleNamespace

import numpy as np


def _enum(names):
    return SimpleNamespace(**{name: name for name in names.split()})


class _InitParameters:
    coordinate_units, svo = "MILLIMETER", None

    def set_from_svo_file(self, path):
        self.svo = path


class _Mat:
    def get_data(self):
        return self.data


class FakeZed:
    """Sees a point 1 m ahead, then an occluded, a too far and a too near one."""

    ERROR_CODE = _enum(
        "SUCCESS CAMERA_NOT_DETECTED CAMERA_REBOOTING CORRUPTED_FRAME END_OF_SVOFILE_REACHED"
    )
    UNIT, DEPTH_MODE, MEM = _enum("METER MILLIMETER"), _enum("NEURAL"), _enum("CPU")
    COORDINATE_SYSTEM, TIME_REFERENCE, MEASURE = _enum("IMAGE"), _enum("IMAGE"), _enum("XYZRGBA")
    InitParameters, RuntimeParameters, Mat = _InitParameters, object, _Mat
    COLOR = (10, 20, 200)
    """With an alpha of 255, these bytes read as NaN."""

    def __init__(self, opens=(), grabs=()):
        """`opens` and `grabs` are the first answers to those calls; later ones succeed."""
        self.opens, self.grabs = list(opens), list(grabs)
        self.parameters, self.opened, self.retrieved = None, 0, 0
        self.buffer = np.zeros((1, 4, 4), np.float32)

    def Camera(self):
        return self

    def Resolution(self, width, height):
        return width, height

    def is_opened(self):
        return self.parameters is not None

    def open(self, parameters):
        status = self.opens.pop(0) if self.opens else "SUCCESS"
        if status == "SUCCESS":
            self.parameters, self.opened = parameters, self.opened + 1
        return status

    def close(self):
        self.parameters = None

    def grab(self, _runtime):
        assert self.is_opened()
        self.arrival = 10**9 if self.parameters.svo else time.time_ns()
        return self.grabs.pop(0) if self.grabs else "SUCCESS"

    def get_timestamp(self, _reference):
        return SimpleNamespace(get_nanoseconds=lambda: self.arrival)

    def retrieve_measure(self, mat, _measure, _memory, _resolution):
        metre = 1 if self.parameters.coordinate_units == "METER" else 1000
        self.buffer[0, :, :3] = [[0, 0, metre], [np.nan] * 3, [np.inf] * 3, [-np.inf] * 3]
        self.buffer.view(np.uint8)[..., 12:] = (*self.COLOR, 255)
        mat.data, self.retrieved = self.buffer, self.retrieved + 1
        return "SUCCESS"
