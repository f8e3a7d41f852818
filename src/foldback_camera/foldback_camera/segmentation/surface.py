"""The table as a smooth surface, and the steps that cloth makes on it.

Stereo depth is off by slow waves, which are taller than cloth is thick. But cloth ends in a step,
and along a whole edge a step of a millimetre stands out from the noise.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from foldback_camera.segmentation.top_view import TopView
from foldback_camera.table import quantile
from foldback_core.types import Array

_BUMP_WIDTH, _MOST_BUMPS = 0.10, 16
"""The surface is a sum of Gaussian bumps, this wide and as far apart, in rows and columns."""
_STIFFNESS = 2.0
"""The noise's variance in a cell, over that of a bump's height."""
_BLOCK = 8
"""Cells across a block whose noise is nearly independent of the next block's."""
_SPREAD = 1.4826 * 1.25
"""From a median size to a standard deviation, allowing for the noise that the fit absorbs."""
_LEAST_NOISE = 0.0003
_RIDGE = 0.01
"""Keeps the step of a mask with no seen cell at zero."""


@lru_cache(maxsize=256)
def _bumps(cells: int, width: float) -> tuple[Array, Array]:
    """(cells, B) the bumps along one axis, and (cells, B * B) the products of each two."""
    width = max(width, cells / _MOST_BUMPS)
    count = int(np.ceil(cells / width)) + 2
    centres = (cells - 1) / 2 + width * (np.arange(count) - (count - 1) / 2)
    bumps = np.exp(-0.5 * np.minimum(((np.arange(cells)[:, None] - centres) / width) ** 2, 40))
    products = (bumps[:, :, None] * bumps[:, None]).reshape(cells, -1)
    return bumps.astype(np.float32), products.astype(np.float32)


class Steps(NamedTuple):
    heights: Array
    errors: Array
    """Standard errors, for a noise of one."""


class Surface:
    """Fitted to the seen cells of `among`. Far from those it returns to the table's plane."""

    def __init__(self, view: TopView, among: Array) -> None:
        self._weights = weights = view.weights * among
        (self._rows, rows), (self._columns, columns) = (
            _bumps(cells, _BUMP_WIDTH / view.pitch) for cells in weights.shape
        )
        self._shape = down, across = self._rows.shape[1], self._columns.shape[1]
        normal = (rows.T @ weights @ columns).reshape(down, down, across, across).swapaxes(1, 2)
        normal = normal.reshape(down * across, -1) + _STIFFNESS * np.eye(down * across)
        self._factor = cho_factor(normal, check_finite=False)
        fit = self._solve(self._projected(view.heights * weights)).reshape(self._shape)
        self.heights = self._rows @ fit.astype(np.float32) @ self._columns.T
        """(H, W) over the table's plane."""
        self.residuals = (view.heights - self.heights) * weights

    def _projected(self, images: Array) -> Array:
        return (self._rows.T @ (images @ self._columns)).reshape(*images.shape[:-2], -1)

    def _solve(self, projected: Array) -> Array:
        return cho_solve(self._factor, projected.T, check_finite=False)

    def noise(self) -> float:
        """What a mean over N cells is off by, times the root of N. Stereo noise is blotchy."""
        rows, columns = (np.arange(0, cells, _BLOCK) for cells in self._weights.shape)
        sums, counts = (
            np.add.reduceat(np.add.reduceat(image, rows), columns, axis=1)
            for image in (self.residuals, self._weights)
        )
        sizes = np.abs(sums[counts > 0]) / np.sqrt(counts[counts > 0])
        return max(_LEAST_NOISE, _SPREAD * quantile(sizes)) if len(sizes) else _LEAST_NOISE

    def steps(self, masks: Array, together: bool = True) -> Steps:
        """How far each of the (K, H, W) masks stands above the rest, were the surface refitted.

        They all stand there `together`, or else each is an alternative to the others.
        """
        images = masks.astype(np.float32)
        weighted, flat = images * self._weights, images.reshape(len(masks), -1)
        projected = self._projected(weighted)
        normal = flat @ weighted.reshape(flat.shape).T - projected @ self._solve(projected)
        normal = normal if together else np.diag(normal.diagonal())
        covariance = np.linalg.inv(normal + _RIDGE * np.eye(len(masks)))
        heights = covariance @ (flat @ self.residuals.ravel())
        return Steps(heights, np.sqrt(np.abs(covariance.diagonal())))
