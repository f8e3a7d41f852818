"""Folding with two fingertips and no arms."""

from collections.abc import Iterable, Iterator

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.types import ARMS, GRIPPER, POSITION, STEP_SECONDS, Actions, Array
from foldback_sim.physics.cloth import Cloth

AT_HOME = hands_at(HOME, np.zeros(2))
_TICKS = 6
_CLOSING_AXIS = np.array([0.0, 1.0, 0.0])


def perform(
    cloth: Cloth, stages: Iterable[Actions], errors: Array | float = 0.0
) -> Iterator[Array]:
    """The cloth's vertices as it settles after each stage. `errors` (2, 3) offset the tips."""
    for actions in stages:
        tips = actions[:, :, POSITION] + errors
        tips[..., 2] = np.maximum(tips[..., 2], TABLE_Z)
        changes = np.diff(actions[:, :, GRIPPER], axis=0)
        for start, stop, change in zip(tips, tips[1:], changes, strict=False):
            for between in np.linspace(start, stop, _TICKS + 1)[1:]:
                cloth.advance(STEP_SECONDS / _TICKS, between)
            for arm in ARMS:
                if change[arm] > 0:
                    cloth.pinch(arm, stop[arm], _CLOSING_AXIS)
                elif change[arm] < 0:
                    cloth.release(arm)
        cloth.settle(tips[-1])
        yield cloth.vertices.copy()
