"""The stage policy's tokens: cells of the garment's frame, one for an idle arm, and paths."""

import numpy as np

from foldback_core.types import Array

CELL = 0.02  # m; a pick's or a place's token is one square cell
SIDE = 56  # cells
FAR = 9.0
"""Where padding lies, and a token that has no place."""
IDLE = SIDE**2
FIRST_PATH = IDLE + 1
TICKS = ((np.arange(SIDE) - (SIDE - 1) / 2) * CELL).astype(np.float32)
CELL_CENTRES = np.stack(np.meshgrid(TICKS, TICKS, indexing="ij"), axis=-1).reshape(-1, 2)
PATH_UNITS = np.array([0.1, 0.1, 0.1, 0.5, 0.5, 0.5], np.float32)
"""A path's features divided by these are of about unit size."""


def cell_of(points: Array) -> Array:
    """(...) tokens of (..., 2) points."""
    index = np.floor(points / CELL + SIDE / 2).astype(np.int64).clip(0, SIDE - 1)
    return index[..., 0] * SIDE + index[..., 1]
