"""A small U-Net that tells cloth from table, in NumPy, so that the camera needs no torch.

`scripts/train_segmentation.py` makes its weights. Each layer is a matrix over a flattened window.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file

from foldback_core.types import Array

SHIPPED = Path(__file__).parent / "model" / "segmentation.safetensors"
WIDTHS = (24, 32, 32, 48)
"""Channels at each level. The first has half the view's resolution, and each next half again."""
STRIDE = 2 ** len(WIDTHS)

Weights = dict[str, Array]


@cache
def shipped_weights() -> Weights:
    return load_file(SHIPPED)


def _linear(weights: Weights, name: str, windows: Array) -> Array:
    """From (H, W, ...) windows to (H, W, C)."""
    matrix = weights[f"{name}.weight"]
    values = windows.reshape(-1, matrix.shape[1]) @ matrix.T
    values += weights[f"{name}.bias"]
    return values.reshape(*windows.shape[:2], -1)


def _halved(weights: Weights, name: str, image: Array) -> Array:
    windows = image.reshape(len(image) // 2, 2, image.shape[1] // 2, -1).swapaxes(1, 2)
    return np.maximum(_linear(weights, name, windows), 0)


def _residual(weights: Weights, name: str, image: Array) -> Array:
    height, width, channels = image.shape
    padded = np.zeros((height + 2, (width + 2) * channels), np.float32)
    padded[1:-1, channels:-channels] = image.reshape(height, -1)
    windows = sliding_window_view(padded, (3, 3 * channels))[:, ::channels]
    return image + np.maximum(_linear(weights, name, windows), 0)


def cloth_logits(features: Array, weights: Weights) -> Array:
    """(H, W) from (C, H, W) features: the log odds that a point in each cell is not table."""
    channels, height, width = features.shape
    image = np.zeros((height + -height % STRIDE, width + -width % STRIDE, channels), np.float32)
    image[:height, :width] = features.transpose(1, 2, 0)
    skips = [_halved(weights, "down.0", image)]
    for level in range(1, len(WIDTHS)):
        halved = _halved(weights, f"down.{level}", skips[-1])
        skips.append(_residual(weights, f"encode.{level - 1}", halved))
    image = skips.pop()
    for level in reversed(range(len(WIDTHS))):
        image = _linear(weights, f"up.{level}", _residual(weights, f"decode.{level}", image))
        if level:
            image = skips.pop() + image.repeat(2, axis=1).repeat(2, axis=0)
    cells = image.reshape(*image.shape[:2], 2, 2).swapaxes(1, 2).reshape(2 * len(image), -1)
    return cells[:height, :width]
