"""PointCloud2 messages: any producer's layout in, and the ZED wrapper's layout out.

A cloud must be in metres. It may be organised or not, float32 or float64, in either byte order, and
with any padding. A point is invalid if it is NaN, infinite or all zeros. Without `rgb`, only cloth
that stands clear of the table is seen.

The header's frame says which way the axes point, and any other than these is an error:

- `*_left_camera_frame` has x forward and z up.
- `*_optical_frame` and `*_frame_optical` have z forward and y down.
- `base` is the robot's, so the calibration is not applied.

A cloud counts as captured `latency` before its stamp, and is used only if that is after the arms
came to rest.
"""

from __future__ import annotations

import array
from typing import TYPE_CHECKING

import numpy as np

from foldback_core.errors import bad_input
from foldback_core.robot.camera_frames import OPTICAL_FROM_BODY, ZED_FRAME
from foldback_core.space.watched import thinning_step
from foldback_core.types import Array, Cloud, CloudFrame

if TYPE_CHECKING:  # Bags are decoded where there is no ROS.
    from sensor_msgs.msg import PointCloud2, PointField

_FLOATS = {7: "f4", 8: "f8"}
"""PointField's FLOAT32 and FLOAT64."""
_FRAME_ENDINGS: dict[str, CloudFrame] = {
    "_optical_frame": "optical",
    "_frame_optical": "optical",
    "_left_camera_frame": "body",
}


def frame_named(frame_id: str) -> CloudFrame:
    """The axes that a frame's name promises. A name that promises none is an error."""
    if frame_id.removeprefix("/") == "base":
        return "base"
    for ending, frame in _FRAME_ENDINGS.items():
        if frame_id.endswith(ending):
            return frame
    raise bad_input(
        f"the cloud's frame {frame_id!r} is unknown; expected base, "
        f"or a name ending in {', '.join(_FRAME_ENDINGS)}"
    )


def _column(message: PointCloud2, field: PointField, kind: str) -> Array:
    """(H, W) view of one field."""
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    if field.offset + dtype.itemsize > message.point_step:
        raise bad_input(
            f"the cloud's field {field.name} at offset {field.offset} "
            f"does not fit in a point of {message.point_step} bytes"
        )
    shape, strides = (message.height, message.width), (message.row_step, message.point_step)
    return np.ndarray(shape, dtype, message.data, field.offset, strides)


def _check_buffer(message: PointCloud2) -> None:
    row = message.width * message.point_step
    if message.row_step < row:
        raise bad_input(f"the cloud's row_step is {message.row_step}, but a row takes {row} bytes")
    needed = message.height * message.row_step
    if len(message.data) < needed:
        raise bad_input(f"the cloud is truncated: {len(message.data)} of {needed} bytes")


def _points(message: PointCloud2, fields: dict[str, PointField], step: int) -> Array:
    if not all(axis in fields and fields[axis].datatype in _FLOATS for axis in "xyz"):
        raise bad_input(f"the cloud needs x, y and z as floats; its fields are {list(fields)}")
    columns = [_column(message, fields[axis], _FLOATS[fields[axis].datatype]) for axis in "xyz"]
    points = np.stack([each[::step, ::step] for each in columns], axis=-1, dtype=np.float32)
    # An ordered RealSense cloud marks a missing reading with zeros, and the ZED with infinities.
    points[~(np.isfinite(points).all(axis=-1) & points.any(axis=-1))] = np.nan
    return points


def _colors(message: PointCloud2, fields: dict[str, PointField]) -> Array | None:
    field = fields.get("rgb", fields.get("rgba"))
    if field is None:
        return None
    return (_column(message, field, "u4")[..., None] >> np.array([16, 8, 0])).astype(np.uint8)


def decode_cloud(message: PointCloud2, thinned: bool = False) -> Cloud:
    """The cloud in a message, stamped as its header is. Invalid points become NaN.

    If `thinned`, it has no colour, and of an organised cloud only the pixels that the watch keeps.
    """
    frame = frame_named(message.header.frame_id)
    stamp = message.header.stamp.sec + message.header.stamp.nanosec * 1e-9
    if message.width * message.height == 0:
        return Cloud(np.zeros((0, 3), np.float32), None, frame, stamp)
    _check_buffer(message)
    fields = {field.name: field for field in message.fields}
    step = thinning_step(max(message.width, message.height)) if thinned else 1
    points = _points(message, fields, step if message.height > 1 else 1)
    colors = None if thinned else _colors(message, fields)
    if message.height == 1:
        return Cloud(points[0], None if colors is None else colors[0], frame, stamp)
    return Cloud(points, colors, frame, stamp)


def encode_cloud(cloud: Cloud) -> PointCloud2:
    """A message as the ZED wrapper would publish it: x forward and z up, unless in `base`."""
    from sensor_msgs.msg import PointCloud2, PointField

    points = cloud.points if cloud.points.ndim == 3 else cloud.points[None]
    height, width, _ = points.shape
    packed = np.zeros((height, width, 4), "<f4")
    with np.errstate(invalid="ignore"):
        packed[..., :3] = points @ OPTICAL_FROM_BODY if cloud.frame == "optical" else points
    names = ["x", "y", "z"]
    if cloud.colors is not None:
        names.append("rgb")
        packed.view(np.uint8)[..., 12:15] = cloud.colors[..., ::-1]
        packed.view(np.uint8)[..., 15] = 255
    message = PointCloud2(height=height, width=width, point_step=16, row_step=16 * width)
    message.header.frame_id = "base" if cloud.frame == "base" else ZED_FRAME
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(round(cloud.stamp * 1e9), 10**9)
    message.fields = [
        PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
        for index, name in enumerate(names)
    ]
    message.data = array.array("B", packed.tobytes())
    return message
