"""The colours of a cloud file's points, under the names and ranges that writers give them."""

import numpy as np

from foldback_camera.cloud_files.records import Columns
from foldback_core.types import Array

_CHANNELS = tuple(
    tuple(prefix + name for name in names)
    for prefix in ("", "diffuse_", "ambient_", "scalar_", "color_")
    for names in (("red", "green", "blue"), ("r", "g", "b"))
)
_PACKED = ("rgb", "rgba")
_WHITES = (1, 255, 65535)


def _scaled(channels: Array, valid: Array) -> Array | None:
    """White is told from the values, since 16-bit and float fields often hold mere bytes."""
    channels = np.nan_to_num(channels.astype(float), posinf=0)
    brightest = channels[valid].max(initial=0)
    # Colours that were filtered as floats can overshoot a little.
    white = next((white for white in _WHITES if brightest < 1.5 * white), None)
    return None if white is None else np.rint(channels * 255 / white).clip(0, 255).astype(np.uint8)


def _unpacked(values: Array, valid: Array) -> Array | None:
    """From 0xAARRGGBB, as an integer or as the bits of a 32-bit float. Text may hold either."""
    if values.dtype.itemsize < 4:
        return None
    if values.dtype.itemsize == 4:
        bits = values.view(f"{values.dtype.byteorder}u4")
    elif np.isnan(values[valid]).any():
        return None  # Printed as floats, opaque colours with much red become nan.
    elif ((values[valid] % 1 == 0) & (np.abs(values[valid]) < 2**32)).all():
        bits = values.astype(np.int64)
    else:
        bits = values.astype(np.float32).view(np.uint32)
    return np.column_stack([bits >> shift & 255 for shift in (16, 8, 0)]).astype(np.uint8)


def colors_of(columns: Columns, valid: Array) -> Array | None:
    """(N, 3) RGB bytes, if the columns hold any. Only the `valid` points' colours are judged."""
    for names in _CHANNELS:
        if all(name in columns for name in names):
            return _scaled(np.column_stack([columns[name] for name in names]), valid)
    return next((_unpacked(columns[name], valid) for name in _PACKED if name in columns), None)
