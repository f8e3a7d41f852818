"""Getting a decoded plan past the motion checks with room to spare, without moving its grasps.

Near the limit of their reach, arms that cross the table's middle fail by a centimetre or two. Most
such plans pass once the wrists lean apart, and the empty hands swing wide between stages.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_core.cell import Cell
from foldback_core.key_actions import find_key_actions, stages_of
from foldback_core.settings import KeyActionSettings
from foldback_core.types import ARMS, QUATERNION, Actions, Array

_LEANS = (0.2, 0.4)
_LEAN_STEPS = 3
_SWING = 0.1  # m that an empty hand swings toward its own side
_OWN_SIDE = 0.4  # m from the middle, where it need not
_FADE = 0.2  # m short of there, from which it swings less
_SPARE_CLEARANCE = 0.007
"""The executor solves a motion in pieces, from measured angles, and its elbows differ a little."""
_SIDES = (1, -1)

Check = Callable[[Actions, Cell], str | None]
"""Why a cell's executor would refuse a plan's actions, if it would."""


@lru_cache(maxsize=4)
def _cautious(cell: Cell) -> Cell:
    clearance = cell.limits.arm_clearance + _SPARE_CLEARANCE
    return cell.model_copy(
        update={"limits": cell.limits.model_copy(update={"arm_clearance": clearance})}
    )


def _swings(actions: Actions, start: int) -> Array:
    """(T,) from 0 to 1 and back, on each way from one stage to the next that is still ahead."""
    keys, shares = find_key_actions(actions, KeyActionSettings()), np.zeros(len(actions))
    for stage in stages_of(keys)[1:]:
        first, last = max(max(keys[stage[0] - 1].steps) + 1, start - 1), keys[stage[0]].start
        shares[first : last + 1] = np.sin(np.linspace(0, np.pi, max(last + 1 - first, 0)))
    return shares


def _leaning(actions: Actions, starts: tuple[int, int], lean: float) -> Actions:
    actions, steps = actions.copy(), np.arange(len(actions))
    for arm, side, start in zip(ARMS, _SIDES, starts, strict=True):
        own = actions[start:, arm]
        need = np.clip((_OWN_SIDE - side * own[:, 1]) / _FADE, 0, 1)
        own[:, 1] += side * _SWING * need * _swings(actions, start)[start:]
        angles = -side * lean * np.minimum((steps[: len(own)] + 1) / _LEAN_STEPS, 1)
        turns = Rotation.from_rotvec(np.outer(angles, (1, 0, 0)))
        own[:, QUATERNION] = (turns * Rotation.from_quat(own[:, QUATERNION])).as_quat()
    return actions


def eased(
    actions: Actions, starts: tuple[int, int], cell: Cell, check: Check
) -> tuple[Actions, str | None]:
    """The actions, changed if need be from each arm's step in `starts`, and any refusal."""
    if check(actions, _cautious(cell)) is None:
        return actions, None
    for lean in _LEANS:
        if check(leaning := _leaning(actions, starts, lean), _cautious(cell)) is None:
            return leaning, None
    return actions, check(actions, cell)
