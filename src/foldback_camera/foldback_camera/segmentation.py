"""Telling the garment from the table.

Flat cloth is thinner than stereo noise, so a point is garment if its colour differs from the
table's or it stands clear of the table, and it lies in the largest patch of such points.
"""

import numpy as np
from numba import njit
from scipy import ndimage
from scipy.spatial import KDTree

from foldback_camera.grid import Grid
from foldback_camera.table import fit_table, height_noise, heights_above, unlike_in_color
from foldback_core.settings import IngestSettings
from foldback_core.types import Array, Cloud, Points

_LYING_HEIGHT = 0.08
"""Only points below this shape the patch: higher ones may be lifted cloth, or an arm."""
_GAP = 0.02
"""Pieces within twice this of each other are one garment, split by an arm's shadow."""
_LEAST_AREA = 0.003


def _unlike_table(cloud: Cloud, heights: Array, settings: IngestSettings) -> Array:
    clear = max(settings.height_contrast, 4 * height_noise(heights))
    unlike = heights > clear
    if cloud.colors is not None:
        level = ~unlike & (heights >= -clear)
        colored = unlike_in_color(cloud.points, cloud.colors, level, settings.color_contrast)
        unlike |= colored & (heights > -clear)
    return unlike


def _unlike_empty(cloud: Cloud, empty: Cloud, settings: IngestSettings) -> Array:
    """Whether each point differs from the recorded table there, which may have marks and bumps."""
    _, nearest = KDTree(empty.points[:, :2], balanced_tree=False).query(cloud.points[:, :2], k=3)
    unlike = cloud.points[:, 2] - empty.points[nearest, 2].mean(axis=1) > settings.height_contrast
    if cloud.colors is not None and empty.colors is not None:
        change = cloud.colors[:, None].astype(np.float32) - empty.colors[nearest]
        unlike |= np.linalg.norm(change, axis=2).min(axis=1) / 255 > settings.color_contrast
    return unlike


@njit(cache=True)
def _vote(cells: Array, unlike: Array, lying: Array, votes: Array) -> None:
    for i in range(len(cells)):
        if lying[i]:
            votes[cells[i]] += 1.0 if unlike[i] else -0.99


@njit(cache=True)
def _members(cells: Array, unlike: Array, lying: Array, around: Array, within: Array) -> Array:
    members = np.empty(len(cells), np.bool_)
    for i, cell in enumerate(cells):
        members[i] = (unlike[i] & around[cell]) | (lying[i] & within[cell])
    return members


def _largest_patch(points: Points, unlike: Array, lying: Array) -> Array:
    """The points of the largest patch of `unlike` ones, with any print in the table's colour."""
    cells, shape, pitch = Grid.over(points, 0.008, 2, border=2)
    votes = np.zeros(shape)
    _vote(cells, unlike, lying, votes.ravel())
    square = np.ones((3, 3), bool)
    patches = ndimage.binary_opening(ndimage.binary_closing(votes > 0, square), square)
    labels, _ = ndimage.label(ndimage.binary_dilation(patches, iterations=1 + int(_GAP / pitch)))
    areas = np.bincount(labels[patches], minlength=1) * pitch**2
    if areas.max() < _LEAST_AREA:
        return np.zeros(len(points), bool)
    patch = patches & (labels == areas.argmax())
    outside, _ = ndimage.label(~patch)
    filled = outside != outside[0, 0]
    around = ndimage.binary_dilation(filled, square, iterations=2)
    within = ndimage.binary_erosion(filled, square)
    return _members(cells, unlike, lying, around.ravel(), within.ravel())


def segment(
    cloud: Cloud, settings: IngestSettings, empty_table: Cloud | None = None
) -> tuple[Array, Array]:
    """(N,) which points of a cropped cloud in `base` are garment, and the table's plane."""
    points = cloud.points
    table = fit_table(points)
    heights = heights_above(table, points)
    if empty_table is None:
        unlike = _unlike_table(cloud, heights, settings)
    else:
        unlike = _unlike_empty(cloud, empty_table, settings)
    garment = _largest_patch(points, unlike, heights < _LYING_HEIGHT)
    bare = np.flatnonzero(~garment)
    return garment, fit_table(points, bare) if len(bare) > 50 else table
