"""What the place network is shown: the garment from straight above, in colour and height."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from foldback_core.types import Array, Observation, Photo, Points
from foldback_garments.places.place_map import PITCH
from foldback_garments.recognition.recogniser import over_table, without_strays

PLANES = 5
"""The mask, the height in metres, and red, green and blue from 0 to 1."""
_MARGIN = 3
"""Cells around the garment."""
_WIDEST = 0.8
"""Cloth that is farther than this from the garment's middle is left out, m."""
_MASK = ((0.006, 0.014), (1.0, 0.0))
"""By a cell's distance from the nearest of the garment's points, m."""
_OVER_THE_CLOTH = 0.04
"""A point that is this far above the nearest cloth is something else, m."""
_BLUR = 0.5
"""Of the heights, in cells."""
_WITHIN_A_CELL = PITCH * np.array([(-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)]) / 4
"""Where a cell's colour is read."""


@dataclass(frozen=True, eq=False)
class Picture:
    """Rows run along x, and columns along y."""

    corner: Array
    """(2,) the first cell's x and y, in cells of `PITCH`."""
    planes: Array
    """(H, W, PLANES), all 0 away from the garment."""


def _heights(points: Points, corner: Array, shape: tuple[int, ...]) -> Array:
    cells = np.rint(points[:, :2] / PITCH).astype(int) - corner
    flat = np.ravel_multi_index(tuple(cells.T), shape, mode="clip")
    sums, counts = (np.bincount(flat, w, np.prod(shape)) for w in (points[:, 2], 1 + 0 * flat))
    both = cv2.GaussianBlur(np.stack([sums, counts], axis=1).reshape(*shape, 2), (5, 5), _BLUR)
    return np.asarray(both[..., 0] / np.maximum(both[..., 1], 1e-9))


def _colors(photo: Photo, points: Points) -> Array:
    """(H, W, 3) at (H, W, 3) points in `base`."""
    samples = []
    for shift in _WITHIN_A_CELL:
        pixels = (points + shift) @ photo.projection[:, :3].T + photo.projection[:, 3]
        pixels = (pixels[..., :2] / pixels[..., 2:] - 0.5).astype(np.float32)
        samples.append(cv2.remap(photo.colors, pixels[..., 0], pixels[..., 1], cv2.INTER_LINEAR))
    return np.mean(samples, axis=0) / 255


def picture_of(view: Observation) -> Picture:
    """The view must have a garment in it. Without a photo, the colours are 0."""
    cloth = without_strays(over_table(view.garment_points.astype(float), view.table))
    cloth = cloth[np.abs(cloth - np.median(cloth, axis=0)).max(axis=1) < _WIDEST]
    corner = np.floor(cloth[:, :2].min(axis=0) / PITCH).astype(int) - _MARGIN
    shape = tuple(np.ceil(cloth[:, :2].max(axis=0) / PITCH).astype(int) + _MARGIN + 1 - corner)
    places = (np.moveaxis(np.indices(shape), 0, -1) + corner) * PITCH
    gaps, nearest = KDTree(cloth[:, :2]).query(places)
    dense = over_table(view.dense, view.table)
    cells = np.rint(dense[:, :2] / PITCH).astype(int) - corner
    inside = ((cells >= 0) & (cells < shape)).all(axis=1)
    dense, cells = dense[inside], cells[inside]
    low = dense[:, 2] < cloth[nearest[tuple(cells.T)], 2] + _OVER_THE_CLOTH
    heights = _heights(np.vstack([dense[low], cloth]), corner, shape)
    planes = np.zeros((*shape, PLANES), np.float32)
    planes[..., 0], planes[..., 1] = np.interp(gaps, *_MASK), heights
    if view.photo is not None:
        tops = heights + places @ view.table[:2] + view.table[2]
        planes[..., 2:] = _colors(view.photo, np.dstack([places, tops]))
    return Picture(corner, planes * (gaps < 2 * PITCH)[..., None])


def warp_into(side: int, planes: Array, linear: Array) -> Array:
    """(2, 3) for `cv2.warpAffine`: the (2, 2) map, with the garment put in a square's middle."""
    rows, columns = np.nonzero(planes[..., 0] > 0)
    moved = linear @ np.array([columns, rows])
    return np.column_stack([linear, (side - 1 - moved.min(axis=1) - moved.max(axis=1)) / 2])


def diameter(planes: Array) -> float:
    """Of the least circle around the garment, in cells."""
    cells = np.argwhere(planes[..., 0] > 0).astype(np.float32)
    return 2 * float(cv2.minEnclosingCircle(cells)[1])
