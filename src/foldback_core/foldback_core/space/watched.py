"""The space that the camera watches while the arms move, and how finely."""

import numpy as np

from foldback_core.cell import Cell
from foldback_core.types import Array, Points

WATCH_WIDTH = 160
"""A frame is thinned to about this many pixels across."""
_BORDER = 0.15
"""The watch reaches this far beyond the workspace, to make up for the camera's latency, m."""
_UNDER_THE_TABLE = 0.05
"""m"""


def thinning_step(width: int) -> int:
    """The watch takes one in this many of an image's rows and columns."""
    return max(round(width / WATCH_WIDTH), 1)


def watched_box(cell: Cell) -> Array:
    """(2, 3) its lowest and highest corner. It holds the table, whose sight shows that it sees."""
    box = cell.limits.workspace
    low, high = np.subtract(box.low, _BORDER), np.add(box.high, _BORDER)
    corners = np.array([(x, y, 1) for x in (low[0], high[0]) for y in (low[1], high[1])])
    low[2] = (corners @ cell.table).min() - _UNDER_THE_TABLE
    return np.array([low, high])


def in_box(points: Points, box: Array) -> Array:
    """(N,) which points are between (2, 3) corners. One that is not finite is not."""
    inside = np.ones(len(points), bool)
    for values, low, high in zip(points.T, *box.tolist(), strict=True):
        inside &= (values >= low) & (values < high)
    return inside
