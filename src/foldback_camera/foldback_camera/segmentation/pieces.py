"""The separate pieces of cloth in a view, and which of them is the garment to fold."""

import numpy as np

from foldback_camera.segmentation.labels import Labels
from foldback_camera.segmentation.masks import counts_by, dilated, eroded, parts_of
from foldback_camera.segmentation.network import CLOTH, OTHER
from foldback_camera.segmentation.table_view import TableView
from foldback_core.types import Array

_LEAST_AREA = 0.002
"""Of a patch of cloth, m²."""
_LEAST_MEASURED = 0.02
"""The share of a patch that must have depth. With none, cloth cannot be told from a laptop."""
_LEAST_CHANCE = 0.7
"""Of being cloth, in the mean over any patch but the largest. A warp in real depth may get less."""
_BEHIND = 0.07
"""How far cloth is taken to go on behind an arm or a thing, m."""
_MOST_PIECES = 255
_LARGE_AREA = 0.02
"""m²"""
_THREAD = 3
"""Cells from the middle of a narrow join to its side, at most."""
_AT_ASIDE = 0.12
"""A piece whose middle is this near to `aside` is a finished fold, m."""


def find_pieces(view: TableView, labels: Labels) -> Array:
    """(H, W) 0 where there is no cloth, and otherwise a piece's number: 1 for the largest."""
    cloth = (labels.cells == CLOTH) & ~view.hidden
    patches = parts_of(dilated(cloth))
    areas = counts_by(patches, cloth)
    measured = counts_by(patches, eroded(cloth, 2) & (view.depth_gaps == 0))
    kept = (areas > view.grid.cells_covering(_LEAST_AREA)) & (measured > _LEAST_MEASURED * areas)
    if kept.sum() > 1:
        chances = np.bincount(patches[cloth], labels.chances(CLOTH, cloth), len(areas))
        kept &= (chances > _LEAST_CHANCE * areas) | (areas == areas[kept].max())
    cloth &= kept[patches]
    if kept.sum() < 2:
        return cloth.astype(np.uint8)
    screened = view.hidden | (labels.cells == OTHER)
    pieces = parts_of(dilated(cloth | screened & dilated(cloth, view.grid.cells_across(_BEHIND))))
    ranks = np.argsort(np.argsort(-counts_by(pieces, cloth), kind="stable"))
    return (np.minimum(1 + ranks[pieces], _MOST_PIECES) * cloth).astype(np.uint8)


def hangs_by_a_thread(cloth: Array, pitch: float) -> bool:
    """Whether (H, W) `cloth` has two large parts that only a few cells join."""

    def large_parts(mask: Array) -> int:
        areas = counts_by(parts_of(mask), mask)
        return int(np.count_nonzero(areas > _LARGE_AREA / pitch**2))

    cores = large_parts(eroded(cloth, _THREAD))
    return cores > 1 and cores > large_parts(dilated(cloth))


def garment_among(pieces: Array, view: TableView, aside: tuple[float, float] | None) -> int | None:
    """The number of the largest piece that has not been put aside."""
    for number in range(1, int(pieces.max()) + 1):
        middle = view.grid.points_in(np.flatnonzero(pieces == number)[::8])[:, :2].mean(axis=0)
        if aside is None or np.linalg.norm(middle - aside) > _AT_ASIDE:
            return number
    return None
