"""Depth and colour images with their `CameraInfo`, as an organised cloud and back.

Depth is `16UC1` or `mono16` in millimetres, or `32FC1` in metres. Colour is `rgb8`, `bgr8`,
`rgba8`, `bgra8` or `mono8`. The two images must be in one frame and stamped within 0.05 s of each
other, but may differ in size and in intrinsics. `plumb_bob` and `rational_polynomial` distortion is
undone. Images that are wider than 640 pixels are thinned.
"""

from __future__ import annotations

import array
import math
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.space.watched import thinning_step
from foldback_core.types import Array, Cloud

if TYPE_CHECKING:
    from sensor_msgs.msg import CameraInfo, Image
    from std_msgs.msg import Header

OPTICAL_FRAME = "camera_color_optical_frame"
KEPT_WIDTH = 640
"""Wider images are thinned to this many pixels or fewer."""
ALIGN = (
    "start a RealSense with align_depth.enable:=true, or an Orbbec with depth_registration:=true"
)

_DEPTHS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
"""Each encoding's type and unit in metres, by REP 118."""
_COLORS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
    "mono8": (1, [0, 0, 0]),
}
"""Each encoding's bytes a pixel, and which of them are red, green and blue."""
_UNDISTORT_ROUNDS = 10

_Lens = tuple[float, ...]
"""fx, fy, cx and cy in an image's own pixels, then k1, k2, p1, p2, k3, k4, k5 and k6."""


def stamp_of(header: Header) -> float:
    return header.stamp.sec + header.stamp.nanosec * 1e-9


def _pixels(image: Image, what: str, kind: str, channels: int) -> Array:
    """(H, W, channels), a view of the message."""
    dtype = np.dtype((">" if image.is_bigendian else "<") + kind)
    pixel = channels * dtype.itemsize
    if not (
        0 < image.width * pixel <= image.step and 0 < image.height * image.step <= len(image.data)
    ):
        raise bad_input(
            f"the {what} image is empty or truncated: {len(image.data)} bytes for "
            f"{image.width} by {image.height} pixels, in rows of {image.step} bytes"
        )
    shape, strides = (image.height, image.width, channels), (image.step, pixel, dtype.itemsize)
    return np.ndarray(shape, dtype, image.data, 0, strides)


def _lens(info: CameraInfo, image: Image, what: str) -> _Lens:
    """An image may have been scaled since its camera was calibrated, but not cropped."""
    fx, _, cx, _, fy, cy = map(float, info.k[:6])
    if not (
        fx > 0 and fy > 0 and info.width and info.height and np.isfinite([*info.k, *info.d]).all()
    ):
        raise bad_input(f"the {what} image's CameraInfo has no focal length: it is uncalibrated")
    across, down = image.width / info.width, image.height / info.height
    if not math.isclose(across, down, rel_tol=0.02):
        raise bad_input(
            f"the {what} image has {image.width} by {image.height} pixels, and its CameraInfo "
            f"is for {info.width} by {info.height}"
        )
    if any(info.d) and info.distortion_model not in ("plumb_bob", "rational_polynomial"):
        raise bad_input(
            f"the {what} image's distortion model is {info.distortion_model!r}; rectify it, or "
            "use plumb_bob or rational_polynomial"
        )
    centre = (cx + 0.5) * across - 0.5, (cy + 0.5) * down - 0.5
    return (fx * across, fy * down, *centre, *[*info.d, *[0.0] * 8][:8])


def _distorted(rays: Array, lens: _Lens) -> Array:
    """(H, W, 2) where the lens puts (H, W, 2) rays of unit depth."""
    (x, y), (k1, k2, p1, p2, k3, k4, k5, k6) = np.moveaxis(rays, -1, 0), lens[4:]
    r2 = x * x + y * y
    radial = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
    return np.dstack(
        [
            x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
            y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y,
        ]
    )


@lru_cache(maxsize=4)
def _rays(lens: _Lens, width: int, height: int, stride: int) -> Array:
    """(H, W, 3) of unit depth, through every `stride`-th pixel."""
    pixels = np.dstack(np.meshgrid(np.arange(0, width, stride), np.arange(0, height, stride)))
    rays = seen = (pixels - lens[2:4]) / lens[:2]
    for _ in range(_UNDISTORT_ROUNDS if any(lens[4:]) else 0):
        rays = rays + seen - _distorted(rays, lens)
    return np.dstack([rays, np.ones(rays.shape[:2])]).astype(np.float32)


@lru_cache(maxsize=4)
def _color_pixels(depth: tuple[_Lens, int, int, int], lens: _Lens) -> Array:
    """(H, W, 2) the colour image's column and row along each of the depth image's rays."""
    return np.rint(_distorted(_rays(*depth)[..., :2], lens) * lens[:2] + lens[2:4]).astype(int)


def decode_images(
    depth: Image,
    depth_info: CameraInfo,
    color: Image,
    color_info: CameraInfo,
    thinned: bool = False,
) -> Cloud:
    """The cloud in the optical frame, as old as the older image. What either misses is NaN.

    If `thinned`, it has only the pixels that the watch keeps.
    """
    if depth.header.frame_id != color.header.frame_id:
        raise bad_input(
            f"the depth image is in {depth.header.frame_id!r} and the colour image in "
            f"{color.header.frame_id!r}, so they are not aligned; {ALIGN}"
        )
    for image, what, known in ((depth, "depth", _DEPTHS), (color, "colour", _COLORS)):
        if image.encoding not in known:
            raise bad_input(
                f"the {what} image's encoding is {image.encoding!r}; expected {', '.join(known)}"
            )
    (kind, unit), (size, channels) = _DEPTHS[depth.encoding], _COLORS[color.encoding]
    stride = thinning_step(depth.width) if thinned else math.ceil(depth.width / KEPT_WIDTH)
    z = _pixels(depth, "depth", kind, 1)[::stride, ::stride].astype(np.float32) * np.float32(unit)
    rgb = _pixels(color, "colour", "u1", size)
    grid = _lens(depth_info, depth, "depth"), depth.width, depth.height, stride
    pixels = _color_pixels(grid, _lens(color_info, color, "colour"))
    inside = pixels.clip(0, (color.width - 1, color.height - 1))
    z[~(np.isfinite(z) & (z > 0) & (inside == pixels).all(axis=2, keepdims=True))] = np.nan
    colors = np.ascontiguousarray(rgb[inside[..., 1], inside[..., 0]][..., channels])
    stamp = min(stamp_of(depth.header), stamp_of(color.header))
    return Cloud(_rays(*grid) * z, colors, "optical", stamp)


def encode_images(cloud: Cloud, intrinsics: Array) -> tuple[Image, Image, CameraInfo]:
    """Aligned depth, colour and their info, as a RealSense's driver would publish them.

    `cloud` is organised and optical, and its pinhole has the `intrinsics` fx, fy, cx and cy.
    """
    from sensor_msgs.msg import CameraInfo, Image

    assert cloud.colors is not None
    (height, width, _), (fx, fy, cx, cy) = cloud.points.shape, intrinsics.tolist()
    millimetres = np.nan_to_num(cloud.points[..., 2] * 1000).round().clip(0, 65535).astype("<u2")
    depth = Image(height=height, width=width, encoding="16UC1", step=2 * width)
    color = Image(height=height, width=width, encoding="rgb8", step=3 * width)
    depth.data = array.array("B", millimetres.tobytes())
    color.data = array.array("B", cloud.colors.tobytes())
    info = CameraInfo(height=height, width=width, distortion_model="plumb_bob", d=[0.0] * 5)
    info.k = [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]
    for message in (depth, color, info):
        message.header.frame_id = OPTICAL_FRAME
    return depth, color, info
