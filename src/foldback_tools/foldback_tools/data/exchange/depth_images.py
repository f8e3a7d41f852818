"""Clouds from the depth and colour images of Flat'n'Fold's front camera."""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from foldback_core.errors import bad_input
from foldback_core.formats.files import check_size
from foldback_core.types import Cloud
from foldback_tools.data.exchange.source import reading

MAX_BYTES = 64 * 1024**2
MAX_SIDE = 4096
_FORMATS = ["PNG", "JPEG", "TIFF", "BMP", "WEBP"]
_FULL_SIZE = np.array([1920, 1080])
_FOCAL, _CENTRE = np.array([1070.1, 1070.4301]), np.array([939.81, 549.652])
_KEPT_WIDTH = 640
"""Wider images are thinned to about the density of a live cloud."""


def _load(path: Path) -> Image.Image:
    check_size(path, MAX_BYTES, "image")
    with reading(path), Image.open(path, formats=_FORMATS) as image:
        if max(image.size) > MAX_SIDE:
            raise bad_input(f"{path} has {image.size} pixels; the limit is {MAX_SIDE} a side")
        return image.copy()


def read_depth_cloud(depth_path: Path, color_path: Path | None, stamp: float) -> Cloud:
    """The organised cloud, in the optical frame, of a full-frame image that may be resized."""
    depth = _load(depth_path)
    if not depth.mode.startswith("I"):
        raise bad_input(
            f"{depth_path} is not 16-bit depth in millimetres: its mode is {depth.mode}"
        )
    stride = math.ceil(depth.width / _KEPT_WIDTH)
    z = np.asarray(depth, np.float32)[::stride, ::stride, None] / 1000
    z[z == 0] = np.nan
    pixels = np.stack(np.meshgrid(*(np.arange(0, side, stride) for side in depth.size)), axis=2)
    rays = ((pixels + 0.5) * _FULL_SIZE / depth.size - 0.5 - _CENTRE) / _FOCAL
    points = np.concatenate([rays * z, z], axis=2, dtype=np.float32)
    if color_path is None:
        return Cloud(points, None, "optical", stamp)
    colors = np.asarray(_load(color_path).convert("RGB").resize(depth.size))
    return Cloud(points, colors[::stride, ::stride], "optical", stamp)
