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


def parts_of(mask: Array) -> Array:
    """(H, W) a number from 1 for each connected part, and 0 off the mask."""
    return ndimage.label(mask, np.ones((3, 3)))[0]


def counts_by(parts: Array, among: Array) -> Array:
    """For each of the parts from 0 on, how many of its cells are masked. Part 0 counts none."""
    counts = np.bincount(parts[among], minlength=parts.max() + 1)
    counts[0] = 0
    return counts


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
def nearest(mask: Array) -> tuple[Array, Array]:
    """(H, W) the flat index of the mask's nearest cell, or of one very nearly as near, and the
    square of the distance to it."""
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
    indices = np.empty((height, width), np.int32)
    for i in range(height):
        for j in range(width):
            here = (i + 1) * (width + 2) + j + 1
            indices[i, j] = max((places[here, 0] - 1) * width + places[here, 1] - 1, 0)
    return indices, squares.reshape(height + 2, width + 2)[1:-1, 1:-1]
