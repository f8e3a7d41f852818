"""The thinned frames by which the executor watches the workspace."""

import numpy as np

from foldback_camera.cropping import to_base
from foldback_core.cell import Cell
from foldback_core.space.watched import WATCH_WIDTH, in_box, thinning_step, watched_box
from foldback_core.types import Array, Cloud

_PIXELS = WATCH_WIDTH * WATCH_WIDTH * 9 // 16
_EDGE_STEP = 0.04
"""Neighbours whose ranges differ by this share of them are not of one surface."""


def _at_edges(rays: Array) -> Array:
    """(H, W) the pixels on both sides of a step in range. Any of them may be a flying pixel."""
    with np.errstate(all="ignore"):
        ranges = np.log(np.einsum("ijk,ijk->ij", rays, rays)) / 2
        down, across = (np.abs(np.diff(ranges, axis=axis)) > _EDGE_STEP for axis in (0, 1))
    edges = np.zeros(ranges.shape, bool)
    for side in (slice(1, None), slice(None, -1)):
        edges[side] |= down
        edges[:, side] |= across
    return edges


def watch_frame(cloud: Cloud, cell: Cell) -> Cloud:
    """The points of a thinned `cloud` that are in the watched space, in `base`."""
    if cloud.points.ndim == 3:
        step = thinning_step(max(cloud.points.shape[:2]))
        image = cloud.points[::step, ::step]
        eye = np.array(cell.camera.position if cloud.frame == "base" else (0, 0, 0), np.float32)
        points = image.reshape(-1, 3).compress(~_at_edges(image - eye).ravel(), 0)
    else:
        # An even step could keep whole columns of the image that the points came from.
        kept = np.random.default_rng(0).random(len(cloud.points)) * len(cloud.points) < _PIXELS
        points = cloud.points[kept]
    points = to_base(Cloud(points, None, cloud.frame), cell).points
    return Cloud(points.compress(in_box(points, watched_box(cell)), 0), None, "base", cloud.stamp)
