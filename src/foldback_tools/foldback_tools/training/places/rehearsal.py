"""Flattening a heap with checked motions, but with no arms or camera to wait for."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from foldback_core.cell import TABLE_Z, Cell
from foldback_core.key_actions import find_key_actions
from foldback_core.robot.kinematics import hands_in
from foldback_core.settings import KeyActionSettings
from foldback_core.types import (
    GRIPPER,
    POSITION,
    STEP_SECONDS,
    Actions,
    Array,
    Observation,
    Preparation,
    RobotState,
)
from foldback_garments.places.place_map import PlaceMap
from foldback_policy.preparation.flatten.chooser import is_flat, ranked_moves
from foldback_policy.preparation.motions import first_safe, highest_lift
from foldback_sim.cell.garment import Garment
from foldback_sim.cell.grasps import FaultRates, Grasps
from foldback_sim.physics.cloth import Cloth
from foldback_sim.scene import Scene

_TICKS = 4
"""To a step of the actions."""
_HAND_ERROR = (0.0022, 0.0022, 0.001)
"""The standard deviation of each fingertip's offset, m."""
_HEIGHT_ERROR = 0.001
"""And of what is added to its height for each move, m."""
_SETTLING_TICKS = 10


class Rehearsal:
    """One garment, and the moves that have been made on it."""

    def __init__(self, scene: Scene, garment: Garment, cloth: Cloth) -> None:
        self.cloth, self.done = cloth, list[Preparation]()
        self._cell, self._rng = Cell(), scene.random("rehearsal")
        self._grasps = Grasps(scene, [garment], cloth, FaultRates())
        self._errors = self._rng.normal(0, _HAND_ERROR, (2, 3))
        home = self._cell.model.home
        state, none = RobotState(0.0, home, hands_in(self._cell, home)), np.zeros((0, 3))
        self._at_home = Observation(0.0, state, none, none, np.zeros(3), none, none, np.zeros(3))

    def move(self, seen: PlaceMap) -> bool:
        """Make the best move by this map. False if the garment seems flat, or none can be made."""
        if is_flat(seen, self.done):
            return False
        carries = ranked_moves(seen, highest_lift(self._cell), self.done)
        if (motion := first_safe(carries, self._at_home, self._cell, self.done)) is None:
            return False
        actions, carry = motion
        step = Preparation("flatten", "", carry.message, actions=actions, move=carry.move)
        failed = self._perform(actions)
        self.done.append(replace(step, failed=failed, disorder=seen.disorder, held=carry.held))
        return True

    def _perform(self, actions: Actions) -> tuple[int, ...]:
        """Returns the arms whose grasp failed. The cloth is then put back down."""
        pick = find_key_actions(actions, KeyActionSettings())[0]
        tips = actions[..., POSITION] + self._errors + (0, 0, self._rng.normal(0, _HEIGHT_ERROR))
        tips[..., 2] = np.maximum(tips[..., 2], TABLE_Z)
        closing, holding = pick.steps[0], np.flatnonzero(actions[..., GRIPPER].any(axis=1))
        for arm in pick.arms:
            pose = np.eye(4)
            pose[:3, 3] = tips[closing, arm]
            self._grasps.close(arm, pose, 0.0)
        self._follow(lift := tips[closing : pick.stop])
        failed = tuple(grasp.arm for grasp in self._grasps.log[-len(pick.arms) :] if grasp.failure)
        self._follow(lift[::-1] if failed else tips[pick.stop - 1 : holding[-1] + 2])
        for arm in pick.arms:
            self._grasps.open(arm, 0.0)
        for _ in range(_SETTLING_TICKS):
            self.cloth.advance(STEP_SECONDS / _TICKS, tips[-1])
        return failed

    def _follow(self, path: Array) -> None:
        for start, stop in pairwise(path):
            for tips in np.linspace(start, stop, _TICKS + 1)[1:]:
                self.cloth.advance(STEP_SECONDS / _TICKS, tips)
                self._grasps.lift(tips, 0.0)
