"""A bag's images, raw or compressed by image_transport, as `decode_images` reads them."""

import io
import struct
from types import SimpleNamespace
from typing import Any

import numpy as np
from PIL import Image

from foldback_core.errors import bad_input
from foldback_core.types import Array
from foldback_tools.data.exchange.depth_images import MAX_SIDE

_DEPTH_ENCODINGS = ("16UC1", "32FC1", "mono16")
_DEPTH_HEADER = struct.Struct("<iff")
"""Before a compressedDepth image: its kind, and the two constants of its inverse depth."""


def encoding_of(message: Any) -> str:
    """That of the raw image, if a compressed one says."""
    return getattr(message, "encoding", "") or message.format.partition(";")[0].strip()


def is_depth(message: Any) -> bool:
    """Whether it can hold depth."""
    return encoding_of(message) in _DEPTH_ENCODINGS


def raw_image(message: Any) -> Any:
    """An `Image` as it is, or a `CompressedImage` with the fields of one."""
    if hasattr(message, "encoding"):
        return message
    pixels, encoding = _decompressed(message)
    (height, width), data = pixels.shape[:2], pixels.tobytes()
    layout = {"height": height, "width": width, "step": len(data) // height, "is_bigendian": False}
    return SimpleNamespace(header=message.header, encoding=encoding, data=data, **layout)


def camera_info(message: Any) -> Any:
    """With ROS 2's names for what ROS 1 calls K and D."""
    return SimpleNamespace(**{name.lower(): value for name, value in vars(message).items()})


def _decompressed(message: Any) -> tuple[Array, str]:
    data = message.data.tobytes()
    if not is_depth(message):
        return np.asarray(_opened(data).convert("RGB")), "rgb8"
    if "rvl" in message.format:
        raise bad_input("its depth is compressed as rvl; republish it raw, or compressed as png")
    start = _DEPTH_HEADER.size if "compressedDepth" in message.format else 0
    values = np.asarray(_opened(data[start:])).astype("<u2")
    if encoding_of(message) != "32FC1":
        return values, "16UC1"
    _, scale, shift = _DEPTH_HEADER.unpack_from(data)
    return (scale / np.where(values > 0, values - shift, np.nan)).astype("<f4"), "32FC1"


def _opened(data: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "TIFF"])
    if max(image.size) > MAX_SIDE:
        raise bad_input(f"an image has {image.size} pixels; the limit is {MAX_SIDE} a side")
    return image
