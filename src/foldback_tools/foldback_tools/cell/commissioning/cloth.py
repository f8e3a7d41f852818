"""The towel that the later steps use, and where on it the hands pinch."""

from collections.abc import Iterable, Iterator

import numpy as np
import shapely

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.remedies.sight import require_garment
from foldback_core.types import Array, Observation
from foldback_tools.cell.commissioning.operator import Request
from foldback_tools.cell.commissioning.rig import Mover

TOWEL_SIZE = (0.3, 0.45)
"""m"""
OVERHEAD = 0.10
"""A hand looks at its pinch from this high, m."""
_INSET = 0.015
"""Of a pinch from the cloth's edge, m."""
_PICK_DEPTH = 0.007
"""A fold's picks aim this far below the table, m."""


def lay_towel(then: str) -> Request:
    width, length = (round(100 * side) for side in TOWEL_SIZE)
    return Request(
        "lay_cloth",
        f"Lay a towel of about {width} by {length} cm flat in the middle of the table, and step "
        f"out of the workspace. {then}",
    )


def pick_depth(cell: Cell) -> float:
    """How far below its floor a fold sends a fingertip, m."""
    return min(_PICK_DEPTH, cell.limits.press_depth, cell.model.give)


def _require_towel(view: Observation) -> None:
    require_garment(view)
    view.require_clear_garment()


def look_at_towel(mover: Mover) -> shapely.Polygon:
    """From home: the part of the towel on which a hand may pinch."""
    mover.arms.home()
    points = mover.look_until(_require_towel).garment_points[:, :2]
    if (towel := shapely.MultiPoint(points).convex_hull.buffer(-_INSET)).is_empty:
        raise FoldBackError(ErrorCode.NO_GARMENT, "the cloth in view is too small to be the towel")
    return towel


def sides_of(towel: shapely.Polygon, slide: float) -> Iterator[Array]:
    """(2, 2) a pinch for each hand, `slide` from the ends of a side. Those across come first."""
    box = shapely.get_coordinates(towel.minimum_rotated_rectangle)
    sides = [side[np.argsort(-side[:, 1])] for side in (box[i : i + 2] for i in range(4))]
    for side in sorted(sides, key=lambda side: (side[1, 1] - side[0, 1]) / _length(side)):
        ends = side + slide * (side[::-1] - side) / _length(side)
        lines = shapely.shortest_line(towel, shapely.points(ends))
        yield shapely.get_coordinates(lines)[::2]


def _length(side: Array) -> float:
    return float(np.linalg.norm(side[1] - side[0]))


def over_pinches(mover: Mover, choices: Iterable[Array], arms: tuple[int, ...]) -> dict[int, Array]:
    """Take these hands over the first of `choices` at which they can pinch. Returns where."""
    floors = mover.cell.floor_z
    places = ({arm: np.append(pinches[arm], floors[arm]) for arm in arms} for pinches in choices)
    return mover.go_over(places, OVERHEAD)
