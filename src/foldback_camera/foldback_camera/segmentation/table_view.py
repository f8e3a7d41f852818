"""A frame as an image on the table's plane.

Each point goes where its ray meets that plane. So the image has one scale for every camera, the
noise in depth does not blur its colours, and a pixel that has colour but no depth has a place.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.spatial.transform import Rotation

from foldback_camera.cropping import rows_where, to_base
from foldback_camera.flying_pixels import without_flying_pixels
from foldback_camera.segmentation.grid import Grid
from foldback_camera.segmentation.masks import nearest
from foldback_camera.table import fit_table
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Box, IngestSettings
from foldback_core.space.self_filter import robot_mask
from foldback_core.types import Array, Cloud, Points, RobotState

LEAST_POINTS = 200
SUNKEN = -0.04
"""What is lower than this lies beyond the table's edge, m."""
_FINEST_WIDTH = 640
"""A frame that is twice as wide or more is thinned, since the cells are no finer."""
_SAME_SURFACE = 0.02
"""A cell shows its highest point, and those within this of it, m."""
_RAY_SAMPLES = 500
_PINHOLE_TOLERANCE = 0.005
"""Radians."""


@dataclass(frozen=True, eq=False)
class TableView:
    """The points are in `base`: those in or over the crop, and those whose rays meet the grid."""

    grid: Grid
    points: Points
    cropped: Array
    """(N,) whether each is in the crop."""
    overhead: Array
    """(N,) whether it is straight above the crop, as most of an arm is."""
    robot: Array
    """(N,) whether it is the robot, by the robot's model."""
    places: Array
    """(N, 2) its row and column, which may be off the grid."""
    point_heights: Array
    colors: Array
    """(H, W, 3) RGB bytes. A cell that has none takes the nearest one's, as it does its height."""
    heights: Array
    """(H, W) over the plane, m."""
    color_gaps: Array
    depth_gaps: Array
    """(H, W) the square of the distance, in cells, to the nearest that has a colour, or a depth."""
    hidden: Array
    """(H, W) whether the robot is in the way."""

    @property
    def has_depth(self) -> Array:
        """(H, W) leaving out only the gaps that are wider than those between pixels."""
        return self.depth_gaps <= 2


def _thinned(cloud: Cloud) -> Cloud:
    step = max(cloud.points.shape[:2]) // _FINEST_WIDTH if cloud.points.ndim == 3 else 1
    if step < 2:
        return cloud
    colors = None if cloud.colors is None else cloud.colors[::step, ::step]
    return Cloud(cloud.points[::step, ::step], colors, cloud.frame, cloud.stamp)


@njit(cache=True)
def _classify(xyz: Array, box: Array) -> tuple[Array, Array, Array]:
    """Which points are valid, which are in the (2, 3) box, and which are straight above it."""
    valid = np.empty(len(xyz) // 3, np.bool_)
    inside, above = np.empty_like(valid), np.empty_like(valid)
    (x0, y0, z0), (x1, y1, z1) = box
    for i in range(len(valid)):
        x, y, z = xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]
        valid[i] = abs(x) + abs(y) + abs(z) < np.inf
        between = (x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1)
        inside[i], above[i] = between & (z0 <= z) & (z <= z1), between & (z1 < z) & valid[i]
    return valid, inside, above


def _require_enough(points: Points, valid: Array, inside: Array, box: Box) -> None:
    if (count := np.count_nonzero(inside)) >= LEAST_POINTS:
        return
    message = (
        f"the cloud has {len(points)} points, {valid.sum()} of them valid, and {count} in "
        f"the workspace crop from {box.low} to {box.high} m; at least {LEAST_POINTS} are needed"
    )
    if valid.sum() >= LEAST_POINTS:
        centre = ", ".join(f"{value:.2f}" for value in np.median(points[valid], axis=0))
        message += f". They lie around ({centre}): check the units, frame and calibration"
    raise FoldBackError(ErrorCode.EMPTY_CLOUD, message)


def _on_grid(places: Array, shape: tuple[int, int]) -> Array:
    rows, columns = places.T
    return (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])


def _rays_of_holes(cloud: Cloud, valid: Array, cell: Cell) -> Points | None:
    """For the invalid pixels of an organised cloud in `base`, if its valid ones fit a pinhole."""

    def homogeneous(indices: Array) -> Array:
        return np.column_stack([*np.divmod(indices, cloud.points.shape[1]), np.ones(len(indices))])

    known = np.flatnonzero(valid)
    known = known[:: 1 + len(known) // _RAY_SAMPLES]
    rays = cloud.points.reshape(-1, 3)[known] - cell.camera.position
    depths = rays @ Rotation.from_quat(cell.camera.quaternion).as_matrix()[:, 2]
    if depths.min() <= 0:
        return None
    rays /= depths[:, None]
    pinhole = np.linalg.lstsq(homogeneous(known), rays)[0]
    if np.abs(homogeneous(known) @ pinhole - rays).mean() > _PINHOLE_TOLERANCE:
        return None
    return homogeneous(np.flatnonzero(~valid)) @ pinhole


def _holes_with_color(cloud: Cloud, valid: Array, cell: Cell, grid: Grid) -> tuple[Array, Array]:
    """The places and colours of pixels with no depth. Some cameras give them all one colour."""
    nothing = np.zeros((0, 2), np.float32), np.zeros((0, 3), np.uint8)
    if cloud.points.ndim != 3 or cloud.colors is None:
        return nothing
    colors = rows_where(cloud.colors.reshape(-1, 3), ~valid)
    if (colors == colors[:1]).all() or (rays := _rays_of_holes(cloud, valid, cell)) is None:
        return nothing
    return grid.project((grid.eye + 0.1 * rays).astype(np.float32))[0], colors


@njit(cache=True)
def _splat(
    places: Array, heights: Array, colors: Array, robot: Array, shape: tuple[int, int]
) -> Array:
    """(H W, 6) for what each cell shows: the sums of red, green, blue, height, robot, and 1."""
    cells, tops = np.empty(len(places), np.int32), np.full(shape[0] * shape[1], -np.inf, np.float32)
    for i in range(len(places)):
        row, column = places[i, 0], places[i, 1]
        cells[i] = -1
        if 0 <= row < shape[0] and 0 <= column < shape[1]:
            cells[i] = int(row) * shape[1] + int(column)
            tops[cells[i]] = max(tops[cells[i]], heights[i])
    sums = np.zeros((len(tops), 6), np.float32)
    for i in range(len(places)):
        cell = cells[i]
        if cell >= 0 and heights[i] > tops[cell] - _SAME_SURFACE:
            for channel in range(3):
                sums[cell, channel] += colors[i, channel]
            sums[cell, 3] += heights[i]
            sums[cell, 4] += robot[i]
            sums[cell, 5] += 1
    return sums


@njit(cache=True)
def _means(sums: Array, cells: Array, first: int, stop: int) -> Array:
    means = np.empty((len(cells), stop - first), np.float32)
    for i in range(len(cells)):
        share = 1 / max(sums[cells[i], 5], np.float32(1))
        for channel in range(first, stop):
            means[i, channel - first] = sums[cells[i], channel] * share
    return means


def _filled(sums: Array, first: int, stop: int, shape: tuple[int, int]) -> tuple[Array, Array]:
    """Images of some of the means, in which no cell is empty, and the squares of the gaps."""
    cells, gaps = nearest(sums[:, 5].reshape(shape) > 0)
    return _means(sums, cells.ravel(), first, stop).reshape(*shape, -1), gaps


def table_view(cloud: Cloud, cell: Cell, settings: IngestSettings, state: RobotState) -> TableView:
    """Raises `EMPTY_CLOUD` if the crop holds no table."""
    eye, box = np.array(cell.camera.position), settings.crop
    cloud = without_flying_pixels(to_base(_thinned(cloud), cell), eye)
    with np.errstate(over="ignore"):
        points = np.ascontiguousarray(cloud.points, np.float32).reshape(-1, 3)
    valid, cropped, overhead = _classify(points.ravel(), np.array([box.low, box.high], np.float32))
    _require_enough(points, valid, cropped, box)
    grid = Grid.over(box, fit_table(points, np.flatnonzero(cropped)), eye)
    places, heights = grid.project(points)
    kept = cropped | overhead | (valid & _on_grid(places, grid.shape))
    points, places, heights = rows_where(points, kept), places.compress(kept, 0), heights[kept]
    robot = robot_mask(points, eye, state, cell, settings.robot_margin)

    colors = np.zeros(points.shape, np.uint8)
    if cloud.colors is not None:
        colors = rows_where(cloud.colors.reshape(-1, 3), kept)
    sums = _splat(places, heights, colors, robot, grid.shape)
    height_image, depth_gaps = _filled(sums, 3, 4, grid.shape)
    hidden, empty = 2 * sums[:, 4] > sums[:, 5], np.flatnonzero(sums[:, 5] == 0)
    hidden[empty] = robot_mask(grid.points_in(empty), eye, state, cell, settings.robot_margin)

    hole_places, hole_colors = _holes_with_color(cloud, valid, cell, grid)
    level = np.zeros(len(hole_places), np.float32)
    sums += _splat(hole_places, level, hole_colors, level > 0, grid.shape)
    sums[:, 5] *= cloud.colors is not None
    color_image, color_gaps = _filled(sums, 0, 3, grid.shape)
    return TableView(
        grid,
        points,
        cropped[kept],
        overhead[kept],
        robot,
        places,
        heights,
        (color_image + 0.5).astype(np.uint8),
        height_image[..., 0],
        color_gaps,
        depth_gaps,
        hidden.reshape(grid.shape),
    )
