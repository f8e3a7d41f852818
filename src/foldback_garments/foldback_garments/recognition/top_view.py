"""What the landmark net is shown of a garment: its traced edge, and how high it stands."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from foldback_core.types import Array, Points
from foldback_garments.recognition.tracing import point_spacing, resampled, trace

EDGE_POINTS = 512
INSETS = np.array([0.012, 0.035, 0.08])
"""How far inside the edge the cloth's height is read."""
SUMMARY_SIZE = 12

_CELL = 0.01
_PEAK_QUANTILE = 0.998
_FINE, _COARSE = 0.009, 0.03
"""The widths of two blurs. Noise is finer than the first, and waves in depth are coarser."""
_HEIGHT_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95, 0.995)
_RELIEF_QUANTILES = (0.25, 0.5, 0.9, 0.99)
_HEIGHT_UNIT, _RELIEF_UNIT, _SPACING_UNIT = 0.01, 0.002, 0.01


class EdgeFeatures(NamedTuple):
    """Heights are compressed, so that a heap's do not drown a second layer's."""

    edge: Array
    """(EDGE_POINTS, 2) evenly spaced, anticlockwise."""
    heights: Array
    """(EDGE_POINTS, len(INSETS))"""
    summary: Array
    """(SUMMARY_SIZE,) quantiles of height and relief, then the noise and the points' spacing."""


class HeightMap:
    """The blurred heights of (N, 3) points, to be read anywhere. Far from them it reads zero."""

    def __init__(self, points: Points, blur: float = _FINE) -> None:
        self._origin = points[:, :2].min(axis=0) - 2 * _CELL
        cells = np.rint((points[:, :2] - self._origin) / _CELL).astype(int)
        shape = cells.max(axis=0) + 3
        flat = np.ravel_multi_index(tuple(cells.T), shape)
        sums, counts = (
            ndimage.gaussian_filter(
                np.bincount(flat, weights, shape.prod()).reshape(shape), blur / _CELL, truncate=3
            )
            for weights in (points[:, 2], np.ones(len(points)))
        )
        self._heights = sums / np.maximum(counts, 1e-3)

    def at(self, places: Array) -> Array:
        """(...) heights at (..., 2) places."""
        cells = np.moveaxis((places - self._origin) / _CELL, -1, 0)
        return ndimage.map_coordinates(self._heights, cells, order=1)

    def peak(self, points: Points) -> float:
        """The height of the highest of the points, but for a few."""
        return float(np.quantile(self.at(points[:, :2]), _PEAK_QUANTILE))


def top_view(points: Points) -> EdgeFeatures:
    """From a garment's (N, 3) points: x, y and the height over the table."""
    places = points[:, :2]
    spacing = point_spacing(places)
    edge = resampled(trace(places, spacing), EDGE_POINTS)
    along = np.roll(edge, -4, axis=0) - np.roll(edge, 4, axis=0)
    inward = along[:, ::-1] * [-1, 1] / (np.hypot(*along.T)[:, None] + 1e-9)
    fine = HeightMap(points)
    heights = fine.at(places)
    relief = np.abs(heights - HeightMap(points, _COARSE).at(places))
    summary = [
        *np.quantile(heights, _HEIGHT_QUANTILES) / _HEIGHT_UNIT,
        *np.quantile(relief, _RELIEF_QUANTILES) / _RELIEF_UNIT,
        np.median(np.abs(points[:, 2] - heights)) / _RELIEF_UNIT,
        spacing / _SPACING_UNIT,
    ]
    inside = fine.at(edge[:, None] + INSETS[:, None] * inward[:, None])
    return EdgeFeatures(edge, np.arcsinh(inside / _HEIGHT_UNIT), np.arcsinh(summary))
