"""Rough landmarks for an upright outline that has none: those of the most similar drawn cuts."""

from functools import cache

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.outline import Outline, box_centre
from foldback_garments.recognition.training.casual import casual_cut

_CUTS = 1500
"""Of each category."""
_NEAREST = 5
_CELLS = (np.arange(40) + 0.5) / 40 - 0.5
"""Across a bounding box, from its middle."""
_ASPECT_COST = 0.1
"""The IoU that is lost for each unit of the logarithm of the ratio between two aspects."""
_LEAST_MATCH = 0.8
"""A garment that matches no cut so well is not laid out, not upright, or badly masked."""


def with_rough_landmarks(points: Array, categories: tuple[str, ...]) -> Outline | None:
    """From (K, 2) points in flat coordinates of any unit. None if no such cut is like them."""
    cells, size = _silhouette(points), np.ptp(points, axis=0)
    cuts = [cut for category in categories for cut in _cuts(category)[0]]
    others, aspects = (
        np.concatenate([_cuts(name)[part] for name in categories]) for part in (1, 2)
    )
    matches = (others & cells).sum(axis=1) / (others | cells).sum(axis=1)
    matches -= _ASPECT_COST * np.abs(np.log(aspects * size[1] / size[0]))
    if matches.max() < _LEAST_MATCH:
        return None
    nearest = [cuts[index] for index in np.argsort(-matches)[:_NEAREST]]
    shares = np.median([[*cut.landmarks.values()] / cut.size for cut in nearest], axis=0)
    landmarks = zip(nearest[0].landmarks, box_centre(points) + shares * size, strict=True)
    return Outline(nearest[0].category, points, dict(landmarks))


@cache
def _cuts(category: str) -> tuple[list[Outline], Array, Array]:
    """Each with its silhouette, and its width over its length."""
    rng = np.random.default_rng(0)
    cuts = [casual_cut(category, rng) for _ in range(_CUTS)]
    silhouettes = np.array([_silhouette(cut.points) for cut in cuts])
    return cuts, silhouettes, np.array([np.divide(*cut.size) for cut in cuts])


def _silhouette(points: Array) -> Array:
    """Which cells of its bounding box the outline covers."""
    shape = shapely.Polygon((points - box_centre(points)) / np.ptp(points, axis=0))
    shapely.prepare(shape)
    return shapely.contains_xy(shape, *np.meshgrid(_CELLS, _CELLS)).ravel()
