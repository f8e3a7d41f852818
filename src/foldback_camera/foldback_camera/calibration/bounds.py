"""How far the cell reaches: the table's edges, and how high the hands may go."""

import numpy as np
import shapely
from scipy import ndimage

from foldback_camera.calibration.views import valid_points
from foldback_camera.cropping import to_base
from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Box
from foldback_core.types import Cloud

_ON_TABLE = 0.02
"""Points this near the table's plane may be of it, m."""
_AROUND = 0.25
"""The table is followed this far past the workspace, m."""
_PITCH = 0.03
"""m"""
_NARROWEST = 3
"""What crosses the plane in a strip of fewer cells, such as a wall, is not table."""
_SIMPLIFIED = 0.01
"""The edges lie at most this far inside the outline that was seen, m."""
_UNDER_CAMERA = 0.35
"""Fingertips keep this far under a camera that is over the workspace, for the arm above them, m."""


def table_edges(empty: Cloud, cell: Cell) -> list[list[float]]:
    """The x and y of the corners of the bare table, as far as the camera sees it."""
    points, box = valid_points(to_base(empty, cell)), cell.limits.workspace
    low, high = np.subtract(box.low[:2], _AROUND), np.add(box.high[:2], _AROUND)
    eye, normal = np.array(cell.camera.position), np.array([-cell.table[0], -cell.table[1], 1])
    rays = points[abs(points @ normal - cell.table[2]) < _ON_TABLE] - eye
    # Depth errs along the rays, so each is followed to the plane.
    places = eye[:2] + rays[:, :2] * ((cell.table[2] - eye @ normal) / (rays @ normal))[:, None]
    places = places[((places > low) & (places < high)).all(axis=1)]
    cells = tuple(((places - low) // _PITCH).astype(int).T)
    filled = np.zeros(((high - low) // _PITCH).astype(int) + 1, bool)
    filled[cells] = True
    parts, count = ndimage.label(ndimage.binary_opening(filled, np.ones((_NARROWEST,) * 2)))
    if not count:
        raise FoldBackError(ErrorCode.NOT_CALIBRATED, "the camera sees too little of the table")
    table = places[parts[cells] == 1 + np.bincount(parts.ravel())[1:].argmax()]
    outline = shapely.convex_hull(shapely.multipoints(table)).simplify(_SIMPLIFIED)
    return shapely.get_coordinates(outline)[:-1].round(3).tolist()


def workspace_under(cell: Cell, ceiling: float | None) -> Box:
    """The cell's workspace, with its top `ceiling` over the floors, and clear of the camera."""
    box, (x, y, z) = cell.limits.workspace, cell.camera.position
    top = box.high[2] if ceiling is None else min(cell.floor_z) + ceiling
    if box.low[0] < x < box.high[0] and box.low[1] < y < box.high[1]:
        top = min(top, z - _UNDER_CAMERA)
    return Box.parse({"low": box.low, "high": (*box.high[:2], round(top, 3))}, "the ceiling")
