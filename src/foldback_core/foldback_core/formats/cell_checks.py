"""Settings of a cell that are each in range, but that no real cell has: wrong signs and units."""

from itertools import product

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import bad_input
from foldback_core.types import ARM_NAMES

_FARTHEST_BOUND = 3.0  # m from `base`, which is beyond any arm's reach
_MOST_FLOOR_GAP = 0.04  # m from the table; a calibration accepts touches within 0.03
_ASIDE_ROOM = 0.10  # m, which is half of a small fold
_LEAST_HEADROOM = 0.10  # m over the floors, to lift a grasp and judge it


def check_workspace(cell: Cell) -> None:
    """Raise `BAD_INPUT` for a bound so far out that it limits nothing."""
    box = cell.limits.workspace
    for name, corner in (("low", box.low), ("high", box.high)):
        for axis, bound in zip("xyz", corner, strict=True):
            if abs(bound) > _FARTHEST_BOUND:
                raise bad_input(
                    f"limits.workspace.{name} has {axis} = {bound:g} m, and no bound may be over "
                    f"{_FARTHEST_BOUND:g} m from the base; give it in metres"
                )


def check_aside(cell: Cell) -> None:
    """Raise `BAD_INPUT` if a fold that is put aside would hang over the table's edge."""
    if cell.aside and cell.beyond_edges(np.array(cell.aside)) > -_ASIDE_ROOM:
        raise bad_input(
            f"aside is {list(cell.aside)}, and must be at least {_ASIDE_ROOM:g} m inside the "
            "table's edges; move it, or correct edges"
        )


def check_heights(cell: Cell) -> None:
    """Raise `BAD_INPUT` unless the floors, the camera and the workspace agree with the table."""
    low, high = cell.limits.workspace.low, cell.limits.workspace.high
    # The file does not say where a floor was touched, so any part of a sloping table will do.
    table = np.array([*product((low[0], high[0]), (low[1], high[1]), [1])]) @ cell.table
    for side, floor in zip(ARM_NAMES, cell.floor_z, strict=True):
        nearest = float(np.clip(floor, table.min(), table.max()))
        if (gap := abs(floor - nearest)) > _MOST_FLOOR_GAP:
            raise bad_input(
                f"floor_z puts the {side} arm's floor at {floor:g} m, {100 * gap:.0f} cm "
                f"{'under' if floor < nearest else 'over'} the table at {nearest:.3f} m; correct "
                "floor_z or table, or run `foldback calibrate`"
            )
    if (height := cell.camera.position[2]) < table.min():
        raise bad_input(
            f"camera.position has z = {height:g} m, which is under the table at "
            f"{table.min():.3f} m; correct it, or run `foldback calibrate`"
        )
    if low[2] > min(cell.floor_z) or high[2] < max(cell.floor_z) + _LEAST_HEADROOM:
        raise bad_input(
            f"limits.workspace spans z = {low[2]:g} to {high[2]:g} m, and must reach from floor_z, "
            f"{min(cell.floor_z):g} m, to at least {_LEAST_HEADROOM:g} m over it"
        )
