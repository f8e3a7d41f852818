"""The second step: each hand hovers over the corners of its side of the table."""

import numpy as np
import shapely

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.space.calibration_check import require_calibrated
from foldback_core.types import ARM_NAMES, ARMS, Array
from foldback_garments.categories import FOLDING_AREA
from foldback_tools.cell.commissioning.operator import HOVER_RANGE, Operator, Question, Request
from foldback_tools.cell.commissioning.record import Result
from foldback_tools.cell.commissioning.rig import Mover, Rig, moving

_HEIGHT = float(np.mean(HOVER_RANGE))
_APPROACH = 0.05
"""The hand first stops this much higher, m."""
_INSET = 0.04
"""From the edge of the table or of the folding area, m."""
_SHARES = np.linspace(1, 0.2, 9)
"""Of the way from the middle to a corner. The first that the arm can get to is taken."""
_STAND_BY = Request(
    "stand_by",
    "Clear the table. The arms will go home, and then each hand to the corners of its side, "
    f"{100 * _HEIGHT:.0f} cm over the table. Keep a hand on the e-stop.",
)


def check_hover(rig: Rig, cell: Cell, operator: Operator) -> Result:
    area = FOLDING_AREA & shapely.MultiPoint(cell.edges).convex_hull if cell.edges else FOLDING_AREA
    if (area := area.buffer(-_INSET)).is_empty:
        raise FoldBackError(ErrorCode.NOT_CALIBRATED, "the table's edges hold no folding area")
    near, right, far, left = area.bounds
    operator.do(_STAND_BY)
    with moving(rig, cell, operator) as mover:
        mover.arms.home()
        mover.look_until(lambda view: require_calibrated(view, cell))
        visited = [
            _hover(mover, operator, arm, np.array([x, y]), area)
            for arm, y in zip(ARMS, (left, right), strict=True)
            for x in (near, far)
        ]
    places = ", ".join(f"({x:.2f}, {y:.2f})" for x, y in visited)
    detail = f"the hands hovered at the right height over {places}"
    return Result(status="passed", detail=detail, found={"corners": visited})


def _hover(
    mover: Mover, operator: Operator, arm: int, corner: Array, area: shapely.Polygon
) -> list[float]:
    """Returns where it hovered."""
    middle, z = np.array(area.centroid.coords[0]), mover.cell.floor_z[arm] + _HEIGHT
    places = middle + np.outer(_SHARES, corner - middle)
    places = places[shapely.dwithin(area, shapely.points(places), _INSET / 10)]
    place = mover.go_over(({arm: np.append(place, z)} for place in places), _APPROACH)[arm]
    mover.lower(arm, place, z)
    low, high = (f"{100 * bound:g}" for bound in HOVER_RANGE)
    text = f"Are the {ARM_NAMES[arm]} fingertips between {low} and {high} cm over the table?"
    right = operator.confirm(Question("hovers", text, (arm,)))
    mover.arms.home()
    x, y, _ = place
    if not right:
        raise FoldBackError(
            ErrorCode.NOT_CALIBRATED,
            f"the {ARM_NAMES[arm]} hand is not {100 * _HEIGHT:.0f} cm over the table at "
            f"({x:.2f}, {y:.2f}), so its floor is wrong or the table is not level; level it, and "
            "run `foldback calibrate`",
        )
    return [round(float(x), 3), round(float(y), 3)]
