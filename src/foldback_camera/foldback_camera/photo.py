"""A frame's colours, with the projection that places a point of the cell in them."""

import numpy as np

from foldback_camera.segmentation.table_view import TableView
from foldback_core.cell import Cell
from foldback_core.robot.camera_frames import camera_in_base
from foldback_core.types import Array, Cloud, Photo, Points

_LEAST_WIDTH = 640
"""An image that is twice as wide or more is thinned, pixels."""
_SAMPLES = 1000
"""So many of a frame's points are tried, for fitting the projection."""
_LEAST_SAMPLES = 20
_TOLERANCE = 2.0
"""An organised cloud that a pinhole misses by more than this on average is no image, pixels."""


def _projection(points: Points, pixels: Array, eye: Array, axis: Array) -> Array | None:
    """(3, 4) of the pinhole at `eye` whose image plane is across `axis`, if one fits."""
    with np.errstate(invalid="ignore"):
        depths = (points - eye) @ axis
    ahead = np.isfinite(depths) & (depths > 0)
    if np.count_nonzero(ahead) < _LEAST_SAMPLES:
        return None
    rays = (points[ahead] - eye) / depths[ahead, None]
    fitted = np.linalg.lstsq(rays, pixels[ahead])[0]
    if np.abs(rays @ fitted - pixels[ahead]).mean() > _TOLERANCE:
        return None
    matrix = np.vstack([fitted.T, axis])
    return np.column_stack([matrix, -matrix @ eye])


def _of_image(cloud: Cloud, colors: Array, cell: Cell) -> Photo | None:
    step = max(1, colors.shape[1] // _LEAST_WIDTH)
    points, colors = cloud.points[::step, ::step], colors[::step, ::step]
    rows, columns = np.random.default_rng(0).integers(colors.shape[:2], size=(_SAMPLES, 2)).T
    to_base, camera = (camera_in_base(cell.camera, frame) for frame in (cloud.frame, "optical"))
    with np.errstate(invalid="ignore"):
        sampled = points[rows, columns] @ to_base[:3, :3].T + to_base[:3, 3]
    # Some cameras put a pixel that has no depth at their own origin.
    sampled[np.isclose(sampled, camera[:3, 3], atol=1e-4).all(axis=1)] = np.nan
    pixels = np.column_stack([columns, rows]) + 0.5
    projection = _projection(sampled, pixels, camera[:3, 3], camera[:3, 2])
    # A thinned view would keep the whole frame in memory.
    return None if projection is None else Photo(np.ascontiguousarray(colors), projection)


def _of_table_view(view: TableView) -> Photo | None:
    some = slice(None, None, 1 + len(view.points) // _SAMPLES)
    down = np.append(view.grid.table[:2], -1)
    projection = _projection(view.points[some], view.places[some, ::-1], view.grid.eye, down)
    return None if projection is None else Photo(view.colors, projection)


def photo_of(cloud: Cloud, view: TableView, cell: Cell) -> Photo | None:
    """The camera's own image if the cloud is one, else its coarser `view`. None without colour."""
    if cloud.colors is None:
        return None
    image = _of_image(cloud, cloud.colors, cell) if cloud.points.ndim == 3 else None
    return image or _of_table_view(view)
