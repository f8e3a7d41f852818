"""The label of each cell of a table view, and of each of its points."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import special

from foldback_camera.segmentation.network import TABLE
from foldback_camera.segmentation.recorded import Recording, still_showing
from foldback_camera.segmentation.table_view import SUNKEN, TableView
from foldback_core.types import Array

UNKNOWN = 3
"""The label of a point whose ray misses the grid."""
_SAME_SURFACE = 0.012
"""A point takes little notice of a cell whose height differs from its own by more, m."""
_CERTAIN = 30.0


@dataclass(frozen=True, eq=False)
class Labels:
    cells: Array
    """(H, W) `TABLE`, `CLOTH` or `OTHER`."""
    points: Array
    """(N,) those, or `UNKNOWN`."""
    sources: Array
    """(N,) the flat index of a cell by each point that has its label, or else of its nearest."""
    logits: Array
    """(3, H, W) from which the cells were labelled."""

    def chances(self, label: int, among: Array) -> Array:
        """For each of the (H, W) masked cells, the network's probability of that label."""
        return special.softmax(self.logits[:, among], axis=0)[label]


@njit(cache=True, error_model="numpy", fastmath=True)
def _of_points(
    places: Array, point_heights: Array, logits: Array, labels: Array, heights: Array
) -> tuple[Array, Array]:
    """The four cells around a point vote, each by how near it is on the grid and in height."""
    found, sources = np.empty(len(places), np.uint8), np.empty(len(places), np.int32)
    (rows, columns), votes = labels.shape, np.empty(3, np.float32)
    for n in range(len(places)):
        row, column = places[n, 0] - np.float32(0.5), places[n, 1] - np.float32(0.5)
        i, j = int(min(max(row, 0), rows - 2)), int(min(max(column, 0), columns - 2))
        label = labels[i, j]
        found[n], sources[n] = label, i * columns + j
        if not (-1 < row < rows and -1 < column < columns):
            found[n] = UNKNOWN
        elif (
            label != labels[i, j + 1] or label != labels[i + 1, j] or label != labels[i + 1, j + 1]
        ):
            votes[:] = 0
            for a, b in ((i, j), (i, j + 1), (i + 1, j), (i + 1, j + 1)):
                apart = (point_heights[n] - heights[a, b]) / _SAME_SURFACE
                nearness = max(1 - abs(row - a), 0.02) * max(1 - abs(column - b), 0.02)
                for k in range(3):
                    votes[k] += nearness / (1 + apart**4) * logits[k, a, b]
            found[n] = votes.argmax()
            for a, b in ((i, j), (i, j + 1), (i + 1, j), (i + 1, j + 1)):
                if labels[a, b] == found[n]:
                    sources[n] = a * columns + b
    return found, sources


def likeliest(logits: Array) -> Array:
    """(H, W) from (3, H, W). It is several times as quick as `argmax`."""
    first, second, third = logits
    return np.where(third > np.maximum(first, second), np.uint8(2), second > first)


def label(view: TableView, logits: Array, recording: Recording | None) -> Labels:
    """A `recording` of the empty table explains those of its marks that pass for something else."""
    logits = logits.copy()
    table = view.heights < SUNKEN
    if recording:
        table |= still_showing(recording, view, likeliest(logits) == TABLE)
    logits[TABLE, table] = _CERTAIN
    cells = likeliest(logits)
    points, sources = _of_points(view.places, view.point_heights, logits, cells, view.heights)
    return Labels(cells, points, sources, logits)
