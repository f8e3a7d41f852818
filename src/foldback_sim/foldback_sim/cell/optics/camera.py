"""A stereo camera's view of the cell: noisy, and a little miscalibrated."""

from typing import get_args

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.cell import CameraPose
from foldback_core.robot.camera_frames import camera_in_base
from foldback_core.space.watched import thinning_step
from foldback_core.types import Cloud
from foldback_sim.cell.optics.conditions import Conditions
from foldback_sim.cell.optics.render import View, look, pinhole_rays
from foldback_sim.cell.optics.sensor import DepthSensor, measure_colors
from foldback_sim.cell.optics.shadows import Shadows
from foldback_sim.cell.scenery.parts import Kind, Part, joined
from foldback_sim.scene import DepthKind, Scene

FRAME_SECONDS = 1 / 15
LONGEST_LATENCY = 3 * FRAME_SECONDS
WIDTH = 640
_WRAPPER_SIZE = 448, 256
"""The ZED wrapper's default. It is not quite 16 to 9, so its pixels are not quite square."""
_INTRINSICS = np.array([1070.10, 1070.43, 939.81, 549.65])
"""At 1920 by 1080."""
_CALIBRATION_SHIFT, _CALIBRATION_TURN = 0.0009, 0.0009
"""Per axis, in metres and radians: together about 2 mm at the table."""


def _moved(pose: CameraPose) -> CameraPose:
    """Swung 25 degrees around the middle of the table, and raised by 8 cm."""
    swing, middle = Rotation.from_euler("z", 25, degrees=True), np.array([0.68, 0.0, 0.0])
    return CameraPose(
        position=tuple(swing.apply(pose.position - middle) + middle + (0, 0, 0.08)),
        quaternion=tuple((swing * Rotation.from_quat(pose.quaternion)).as_quat()),
    )


def _facing_the_robot(position: tuple[float, float, float], down_degrees: float) -> CameraPose:
    """In landscape, with the robot at the top of the image."""
    turn = Rotation.from_euler("xz", [-90 - down_degrees, 90], degrees=True)
    return CameraPose(position=position, quaternion=tuple(turn.as_quat()))


CAMERA_POSES = {
    "usual": CameraPose(),
    "moved": _moved(CameraPose()),
    # Any higher, and the hands at home hide the near part of the folding area. It is tilted up as
    # far as leaves the whole of that area in view, to see who reaches in beside the robot.
    "wide": _facing_the_robot((1.40, 0.0, 0.80), 49),
    "overhead": _facing_the_robot((0.675, 0.0, 0.955), 90),
}


def _image_size(scene: Scene, width: int | None) -> tuple[int, int]:
    width = width or int(scene.random("image size").choice([WIDTH, _WRAPPER_SIZE[0]]))
    return _WRAPPER_SIZE if width == _WRAPPER_SIZE[0] else (width, width * 9 // 16)


class StereoCamera:
    """The seed draws the light, and the width and the kind of depth unless they are given.

    While `calibrating` it has the exposure and the depth from which later drifts count.
    """

    def __init__(
        self, scene: Scene, pose: CameraPose, width: int | None = None, calibrating: bool = False
    ) -> None:
        self.size = size = _image_size(scene, width)
        self._rng = rng = scene.random("camera")
        turn = Rotation.from_rotvec(rng.normal(0, _CALIBRATION_TURN, 3))
        self.calibration = CameraPose(
            position=tuple(pose.position + rng.normal(0, _CALIBRATION_SHIFT, 3)),
            quaternion=tuple((turn * Rotation.from_quat(pose.quaternion)).as_quat()),
        )
        pinhole = _INTRINSICS * np.tile(np.divide(size, (1920, 1080)), 2)
        self._directions, self._rays = pinhole_rays(camera_in_base(pose, "optical"), *size, pinhole)
        self.intrinsics = pinhole - (0, 0, 0.5, 0.5)
        """fx, fy, cx and cy, with the first pixel's centre at 0, as in a `CameraInfo`."""
        light = scene.random("calibration's light" if calibrating else "light")
        self._conditions = Conditions(self._directions, light, calibrating)
        self._shadows = Shadows(light)
        rng = scene.random("depth")
        drawn = get_args(DepthKind)[rng.integers(len(get_args(DepthKind)))]
        self.sensor = DepthSensor(scene.depth or drawn, self._directions, rng)
        step = thinning_step(size[0])
        few = (slice(step // 2, None, step),) * 2
        self._few_rays, self._few_conditions = self._rays[few].copy(), self._conditions.thinned(few)
        self._few_sensor, self._few_rng = self.sensor.thinned(few), scene.random("thinned frames")

    def look_thinned(self, parts: list[Part]) -> View:
        """The truth behind a thinned frame."""
        return look(parts, self._few_rays)

    def capture_thinned(self, parts: list[Part], time: float, glossy: bool = False) -> Cloud:
        """The depth of only those pixels that the watch keeps, in a tenth of the time."""
        view, conditions = self.look_thinned(parts), self._few_conditions
        glare = conditions.reflection * (glossy & (view.kinds == Kind.TABLE))
        errors = conditions.depth_error(time, glare)
        points = self._few_sensor.points(view, errors, glare, self._few_rng)
        return Cloud(points, None, "optical", time)

    def latency(self) -> float:
        return FRAME_SECONDS * float(self._rng.integers(2, 4))

    def capture(self, parts: list[Part], time: float, glossy: bool = False) -> tuple[Cloud, View]:
        """A frame, and the truth behind it. A `glossy` table mirrors a lamp."""
        view, conditions, rng = look(parts, self._rays), self._conditions, self._rng
        glare = conditions.reflection * (glossy & (view.kinds == Kind.TABLE))
        points = self.sensor.points(view, conditions.depth_error(time, glare), glare, rng)
        shade = self._shadows.shade(joined(parts), view.nearness, self._rays)
        colors = measure_colors(view.colors, shade, glare, conditions, rng)
        return Cloud(points, colors, "optical", time), view
