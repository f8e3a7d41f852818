"""The third step: each hand feels for the table through flat cloth, and pinches ever deeper."""

from itertools import product

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import ARM_NAMES
from foldback_tools.cell.commissioning.cloth import (
    OVERHEAD,
    lay_towel,
    look_at_towel,
    over_pinches,
    pick_depth,
    sides_of,
)
from foldback_tools.cell.commissioning.operator import Operator, Question
from foldback_tools.cell.commissioning.record import Result
from foldback_tools.cell.commissioning.rig import Mover, Rig, moving

_STEP = 0.002
"""m"""
_SEARCH = 0.014
"""The table is felt for this far over and under the floor. Hovering has ruled out more, m."""
_PRESSED_CLOTH = 0.001
"""m"""
_DEPTHS = (0.0, 0.002, 0.004, 0.006)
"""Of the pinches, under where the fingers met the table, m."""
_TRIES = 2
_SLIDE = 0.02
"""Each pinch is this much farther along the towel's edge than the last, m."""
_LIFT = 0.05
"""m"""


def check_pinch(rig: Rig, cell: Cell, operator: Operator) -> tuple[Result, Cell]:
    """Also returns the cell, with any floor that was a step or more out mended."""
    operator.do(
        lay_towel(f"Each hand will come down on it by {1000 * _STEP:.0f} mm at a time, and pinch.")
    )
    lowest = tuple(floor - _SEARCH - _PRESSED_CLOTH - max(_DEPTHS) for floor in cell.floor_z)
    floors, depths, notes = list(cell.floor_z), [], []
    with moving(rig, cell.model_copy(update={"floor_z": lowest}), operator) as mover:
        for arm, side in enumerate(ARM_NAMES):
            table = _feel_for_table(mover, operator, arm, cell.floor_z[arm])
            depths.append(depth := _least_depth(mover, operator, arm, table))
            wanting = max(depth - pick_depth(cell), 0)
            if wanting or abs(table - floors[arm]) >= _STEP:
                floors[arm] = round(table - wanting, 4)
                change = 1000 * (floors[arm] - cell.floor_z[arm])
                how = "raised" if change > 0 else "lowered"
                notes.append(f"{how} the {side} floor_z by {abs(change):.0f} mm")
        mover.arms.home()
    found = {"floor_z": floors, "floor_z_before": list(cell.floor_z), "depths": depths}
    result = Result(
        status="mended" if notes else "passed",
        detail=" and ".join(notes) or "both hands meet the table at their floors, and take cloth",
        found=found,
    )
    return result, cell.model_copy(update={"floor_z": tuple(floors)})


def _feel_for_table(mover: Mover, operator: Operator, arm: int, floor: float) -> float:
    """The z at which the operator sees the fingers meet it."""
    side = ARM_NAMES[arm]
    question = Question("touches", f"Do the {side} fingertips press on the towel?", (arm,))
    place = over_pinches(mover, sides_of(look_at_towel(mover), _SLIDE), (arm,))[arm]
    mover.lower(arm, place, floor + 2 * _SEARCH)
    heights, touch = floor + np.arange(_SEARCH, -_SEARCH - _STEP / 2, -_STEP), None
    for height in heights:
        mover.lower(arm, place, height)
        if operator.confirm(question):
            touch = height
            break
    mover.lower(arm, place, floor + OVERHEAD)
    if touch is None or touch == heights[0]:
        how = "had not met the table {} under" if touch is None else "met the table already {} over"
        raise FoldBackError(
            ErrorCode.NOT_CALIBRATED,
            f"the {side} fingertips {how.format(f'{1000 * _SEARCH:.0f} mm')} their floor_z; "
            "run `foldback calibrate`",
        )
    return float(touch - _PRESSED_CLOTH)


def _least_depth(mover: Mover, operator: Operator, arm: int, table: float) -> float:
    """The first of `_DEPTHS` at which a pinch lifts the cloth."""
    side, towel = ARM_NAMES[arm], look_at_towel(mover)
    question = Question("holds", f"Does the {side} hand hold the towel?", (arm,))
    for count, (depth, _) in enumerate(product(_DEPTHS, range(_TRIES))):
        place = over_pinches(mover, sides_of(towel, count * _SLIDE), (arm,))[arm]
        mover.lower(arm, place, table + _SEARCH)
        mover.lower(arm, place, table - depth, close=True)
        mover.lower(arm, place, table + _LIFT)
        held = operator.confirm(question)
        mover.lower(arm, place, table + _SEARCH)
        mover.go(mover.tips(), closing=())
        mover.lower(arm, place, table + OVERHEAD)
        if held:
            return depth
    raise FoldBackError(
        ErrorCode.GRIPPER_FAULT,
        f"the {side} fingers took no cloth in {count + 1} pinches, down to "
        f"{1000 * max(_DEPTHS):.0f} mm under the table's top; see that they close fully, give "
        "them pads that grip, or lay a thin foam mat and calibrate again",
    )
