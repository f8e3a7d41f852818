"""The pick and place of `FoldBack/Fold-v0`, and the action that asks for one.

It is apart from the demonstrator's paths, so that retuning those changes no benchmark's results.
"""

import numpy as np
from numpy.typing import ArrayLike

from foldback_core.cell import TABLE_MIDDLE, Cell
from foldback_core.errors import bad_input
from foldback_core.robot.kinematics import hands_in, reaching_orientation
from foldback_core.robot.transit import transit
from foldback_core.types import ARMS, GRIPPER, POSITION, QUATERNION, Actions, Array, Hands

"""The x and y that an action's 0 stands for, m."""
_REACH = np.array([0.5, 0.7])
"""How far from there its 1 is, m."""
_PRESS = 0.007
"""A pick aims this far below the table, m."""
_HOVER = 0.10
"""The height from which a hand comes down, and to which it retreats, m."""
_RELEASE = 0.025
"""The height of a place, m."""
_PEAK_SHARE = 0.36
"""A carry's height, as a share of its length."""
_LEAST_PEAK = 0.08
"""m"""
_STANDING_ASIDE = np.array([[-0.08, 0.28, 0.0], [-0.08, -0.28, 0.0]])
"""Where an unused hand waits, from its home, m."""
_DESCENT_STEPS = 3
_CARRY_STEPS = 16


def pick_and_place(left: ArrayLike | None = None, right: ArrayLike | None = None) -> Array:
    """The action of `FoldBack/Fold-v0` in which each hand that is given carries cloth.

    Each is ((x, y) of its pick, (x, y) of its place), in metres in `base`.
    """
    action = np.full((2, 5), -1, np.float32)
    for arm, carry in enumerate((left, right)):
        if carry is not None:
            if np.shape(carry) != (2, 2):
                raise bad_input(f"a hand takes ((x, y), (x, y)), not a shape of {np.shape(carry)}")
            action[arm] = *((carry - TABLE_MIDDLE) / _REACH).ravel(), 1
    return action.ravel()


def _path(pick: Array, place: Array, floor: float) -> Array:
    """(T, 3) from over the pick to over the place. It stays at each for a step, to grip."""
    start, end = np.append(pick, floor - _PRESS), np.append(place, floor + _RELEASE)
    angles = np.linspace(0, np.pi, _CARRY_STEPS + 1)
    carry = start + np.outer((1 - np.cos(angles)) / 2, end - start)
    carry[:, 2] += max(_PEAK_SHARE * np.linalg.norm(place - pick), _LEAST_PEAK) * np.sin(angles)
    down = np.linspace(np.append(pick, floor + _HOVER), start, _DESCENT_STEPS + 1)
    up = np.linspace(end, np.append(place, floor + _HOVER), _DESCENT_STEPS + 1)
    return np.vstack([down, carry, up])


def primitive_actions(action: Array, hands: Hands, cell: Cell) -> Actions:
    """From `hands`, through the (10,) action's carries, and home. Empty if it uses no hand."""
    rows, home = action.reshape(2, 5), hands_in(cell, cell.model.home)
    used = [arm for arm in ARMS if rows[arm, 4] > 0]
    if not used:
        return np.zeros((0, 2, 8))
    closes = _DESCENT_STEPS + 1
    opens = closes + _CARRY_STEPS + 1
    work = np.repeat(home[None], opens + _DESCENT_STEPS + 1, axis=0)
    work[..., POSITION] += _STANDING_ASIDE
    for arm in used:
        pick, place = TABLE_MIDDLE + _REACH * rows[arm, :4].reshape(2, 2)
        work[:, arm, POSITION] = path = _path(pick, place, cell.floor_z[arm])
        work[:, arm, QUATERNION] = reaching_orientation(arm, path).as_quat()
        work[closes:opens, arm, GRIPPER] = 1
    return np.concatenate([transit(hands, work[0]), work, transit(work[-1], home)])
