"""Morphology on small images. Several times as fast as SciPy's, which costs much for each call."""

import numpy as np
from numba import njit
from scipy import ndimage

from foldback_core.types import Array


def _spread(values: Array, combine: np.ufunc, cells: int) -> Array:
    for _ in range(cells):
        rows = values.copy()
        combine(rows[1:], values[:-1], out=rows[1:])
        combine(rows[:-1], values[1:], out=rows[:-1])
        values = rows.copy()
        combine(values[:, 1:], rows[:, :-1], out=values[:, 1:])
        combine(values[:, :-1], rows[:, 1:], out=values[:, :-1])
    return values


def dilated(values: Array, cells: int = 1) -> Array:
    """The greatest of (H, W, ...) values within a square of `cells` to each side."""
    return _spread(values, np.maximum, cells)


def eroded(values: Array, cells: int = 1) -> Array:
    return _spread(values, np.minimum, cells)


def blurred(values: Array) -> Array:
    """The mean of three by three cells."""
    return _spread(values, np.add, 1) / 9


def opened(mask: Array, cells: int = 1) -> Array:
    return dilated(eroded(mask, cells), cells)


def closed(mask: Array, cells: int = 1) -> Array:
    return eroded(dilated(mask, cells), cells)


def solid(mask: Array) -> Array:
    """Without specks and thin lines, unless they are so dense that they make a pattern."""
    return opened(closed(mask)) & dilated(mask)


def filled(mask: Array) -> Array:
    """With its holes."""
    outside, _ = ndimage.label(np.pad(~mask, 1, constant_values=True))
    return (outside != outside[0, 0])[1:-1, 1:-1]


@njit(cache=True)
def _hand_on(nearest: Array, squares: Array, width: int, step: int) -> None:
    """One sweep, in which each cell tries the nearest of the neighbours that came before it.

    `nearest` holds rows and columns. The arrays are flat, and have a margin of one cell.
    """
    height = len(squares) // width
    for row in range(1, height - 1):
        i = row if step > 0 else height - 1 - row
        for column in range(1, width - 1):
            j = column if step > 0 else width - 1 - column
            here = i * width + j
            if squares[here] == 0:
                continue
            for back in (1, width - 1, width, width + 1):
                other = here - step * back
                square = (nearest[other, 0] - i) ** 2 + (nearest[other, 1] - j) ** 2
                if square < squares[here]:
                    squares[here] = square
                    nearest[here, 0], nearest[here, 1] = nearest[other, 0], nearest[other, 1]


@njit(cache=True)
def nearest(mask: Array) -> Array:
    """(H, W) the flat index of the mask's nearest cell, or of one very nearly as near."""
    height, width = mask.shape
    far, size = height + width, (height + 2) * (width + 2)
    places, squares = np.full((size, 2), -far, np.int32), np.full(size, far * far, np.int32)
    for i in range(height):
        for j in range(width):
            if mask[i, j]:
                here = (i + 1) * (width + 2) + j + 1
                places[here, 0], places[here, 1], squares[here] = i + 1, j + 1, 0
    for step in (1, -1):
        _hand_on(places, squares, width + 2, step)
    indices = np.empty((height, width), np.int64)
    for i in range(height):
        for j in range(width):
            here = (i + 1) * (width + 2) + j + 1
            indices[i, j] = max((places[here, 0] - 1) * width + places[here, 1] - 1, 0)
    return indices


def distances_to(mask: Array) -> Array:
    """(H, W) in cells."""
    rows, columns = np.divmod(nearest(mask).astype(np.int32), mask.shape[1])
    row, column = (np.arange(side, dtype=np.int32) for side in mask.shape)
    return np.sqrt((rows - row[:, None]) ** 2 + (columns - column) ** 2, dtype=np.float32)


def sums_by(labels: Array, values: Array) -> Array:
    """The sum of the (H, W) values for each label from 0 on."""
    return np.bincount(labels.ravel(), values.ravel())


def window(mask: Array, margin: int) -> tuple[slice, slice]:
    """The box around a mask that is not empty."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return (
        slice(max(rows[0] - margin, 0), rows[-1] + 1 + margin),
        slice(max(columns[0] - margin, 0), columns[-1] + 1 + margin),
    )


def closed_by_disc(mask: Array, radius: float) -> Array:
    """With every gap filled into which a disc of `radius` cells does not fit."""
    box, margin, whole = window(mask, 0), int(radius) + 2, mask.copy()
    around = distances_to(np.pad(mask[box], margin)) <= radius
    whole[box] |= distances_to(~around)[margin:-margin, margin:-margin] > radius
    return whole
