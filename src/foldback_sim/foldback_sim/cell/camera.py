"""A stereo camera's view of the cell: noisy, with holes at edges, and a little miscalibrated."""

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from foldback_core.cell import CameraPose
from foldback_core.robot.camera_frames import camera_in_base
from foldback_core.types import Array, Cloud
from foldback_sim.cell.categories import draw_table_color
from foldback_sim.cell.garment import Garment
from foldback_sim.cell.render import Snapshot, pinhole_rays, render
from foldback_sim.scene import Scene

FRAME_SECONDS = 1 / 15
WIDTH = 640
_INTRINSICS = np.array([1070.10, 1070.43, 939.81, 549.65])
"""At 1920 by 1080."""
_DEPTH_NOISE = 0.0025
"""The standard deviation at 1 m. It grows with the square of the range."""
_NOISE_BLOTCH = 8
_EDGE_STEP = 0.03
_EDGE_HOLES, _STRAY_HOLES = 0.7, 0.005
_COLOR_NOISE = 0.012
_CALIBRATION_SHIFT, _CALIBRATION_TURN = 0.0009, 0.0009
"""Per axis, in metres and radians: together about 2 mm at the table."""


def _moved(pose: CameraPose) -> CameraPose:
    """Swung 25 degrees around the middle of the table, and raised by 8 cm."""
    swing, middle = Rotation.from_euler("z", 25, degrees=True), np.array([0.68, 0.0, 0.0])
    return CameraPose(
        position=tuple(swing.apply(pose.position - middle) + middle + (0, 0, 0.08)),
        quaternion=tuple((swing * Rotation.from_quat(pose.quaternion)).as_quat()),
    )


CAMERA_POSES = {"usual": CameraPose(), "moved": _moved(CameraPose())}


class StereoCamera:
    def __init__(
        self, scene: Scene, garment: Garment | None, pose: CameraPose, width: int = WIDTH
    ) -> None:
        self._size = width, width * 9 // 16
        self._garment, self._table_color = garment, draw_table_color(scene)
        self._rng = rng = scene.random("camera")
        turn = Rotation.from_rotvec(rng.normal(0, _CALIBRATION_TURN, 3))
        self.calibration = CameraPose(
            position=tuple(pose.position + rng.normal(0, _CALIBRATION_SHIFT, 3)),
            quaternion=tuple((turn * Rotation.from_quat(pose.quaternion)).as_quat()),
        )
        self._directions, self._rays = pinhole_rays(
            camera_in_base(pose, "optical"), *self._size, _INTRINSICS * width / 1920
        )
        slope = rng.uniform(-0.12, 0.12, 2).astype(np.float32)
        self._lighting = (1 + self._directions[..., :2] @ slope)[..., None]

    def latency(self) -> float:
        return FRAME_SECONDS * float(self._rng.integers(2, 4))

    def capture(self, snapshot: Snapshot) -> Cloud:
        depth, colors = render(snapshot, self._garment, self._table_color, self._rays)
        depth[np.isinf(depth)] = np.nan
        depth[self._holes(depth)] = np.nan
        depth += _DEPTH_NOISE * depth**2 * self._noise()
        grain = self._rng.standard_normal((*depth.shape, 1), np.float32) * _COLOR_NOISE
        rgb = (np.clip(colors * self._lighting + grain, 0, 1) * 255).astype(np.uint8)
        return Cloud(self._directions * depth[..., None], rgb, "optical", snapshot.time)

    def _noise(self) -> Array:
        """Unit noise, part of it in blotches, as stereo matching gives."""
        width, height = self._size
        coarse = self._rng.standard_normal(
            (height // _NOISE_BLOTCH, width // _NOISE_BLOTCH), np.float32
        )
        blotches = Image.fromarray(coarse).resize(self._size, Image.Resampling.BILINEAR)
        return np.asarray(blotches) + 0.75 * self._rng.standard_normal((height, width), np.float32)

    def _holes(self, depth: Array) -> Array:
        edges = np.zeros(depth.shape, bool)
        edges[1:] |= np.abs(np.diff(depth, axis=0)) > _EDGE_STEP
        edges[:, 1:] |= np.abs(np.diff(depth, axis=1)) > _EDGE_STEP
        return self._rng.random(depth.shape, np.float32) < np.where(
            edges, _EDGE_HOLES, _STRAY_HOLES
        )
