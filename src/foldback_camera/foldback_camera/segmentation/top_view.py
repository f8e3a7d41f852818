"""A cloud as an image from above, in which the garment is looked for."""

from typing import NamedTuple

import numpy as np
from numba import njit

from foldback_camera.grid import Grid
from foldback_camera.segmentation.masks import nearest
from foldback_core.types import Array, Cloud

LYING_HEIGHT = 0.08
"""Only points below this shape the image: higher ones may be lifted cloth, or an arm."""
_SUNKEN = -0.04
"""Lower points lie beyond the table's edge."""
_LEAST_PITCH, _SPACINGS = 0.008, 1.5


class TopView(NamedTuple):
    """A cell that holds no point has the values of the nearest that does."""

    grid: Grid
    origin: Array
    """(2,) the x and y of the first cell's corner."""
    seen: Array
    """(H, W) whether each cell holds a point."""
    weights: Array
    """(H, W) how many, over the mean of those that do."""
    heights: Array
    """(H, W) the mean over the table's plane."""
    colors: Array
    """(H, W, 3) the mean, RGB 0..1. It is black if the cloud has no colour."""

    @property
    def pitch(self) -> float:
        return self.grid.pitch

    def cells(self, length: float) -> int:
        """How many cells span `length` metres: at least one."""
        return max(1, round(length / self.pitch))

    def position(self, cells: Array) -> Array:
        """The x and y of the centres of (..., 2) rows and columns."""
        return self.origin + (cells + 0.5) * self.pitch

    def part(self, box: tuple[slice, slice]) -> "TopView":
        """A window of the images. Its `grid` is still that of the whole view."""
        origin = self.origin + np.array([box[0].start, box[1].start]) * self.pitch
        images = self.seen, self.weights, self.heights, self.colors
        return TopView(self.grid, origin, *(image[box] for image in images))


@njit(cache=True)
def _add_up(cells: Array, heights: Array, colors: Array, sums: Array) -> None:
    for i in range(len(cells)):
        if _SUNKEN < heights[i] < LYING_HEIGHT:
            cell = cells[i]
            for channel in range(3):
                sums[cell, channel] += colors[i, channel]
            sums[cell, 3] += heights[i]
            sums[cell, 4] += 1


def colors_of(cloud: Cloud) -> Array:
    return np.zeros(cloud.points.shape, np.uint8) if cloud.colors is None else cloud.colors


def top_view(cloud: Cloud, heights: Array) -> TopView:
    """Of an unorganised cloud in `base`, with its points' `heights` over the table's plane."""
    grid = Grid.over(cloud.points, _LEAST_PITCH, _SPACINGS)
    sums = np.zeros((grid.shape[0] * grid.shape[1], 5), np.float32)
    _add_up(grid.cells, heights, colors_of(cloud), sums)
    seen = sums[:, 4].reshape(grid.shape) > 0
    weights = sums[:, 4].reshape(grid.shape) * np.float32(seen.sum() / max(sums[:, 4].sum(), 1))
    sums = sums.take(nearest(seen), axis=0)
    counts = np.maximum(sums[..., 4], 1)
    colors = sums[..., :3] / (255 * counts[..., None])
    return TopView(grid, grid.low, seen, weights, sums[..., 3] / counts, colors)
