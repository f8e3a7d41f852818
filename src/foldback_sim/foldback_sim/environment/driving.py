"""Moving the simulated arms through checked actions, with no executor."""

import numpy as np

from foldback_core.robot.kinematics import hands_in
from foldback_core.robot.motion import hand_span, solve_motion
from foldback_core.types import ARMS, GRIPPER, STEP_SECONDS, Actions, Array, RobotState
from foldback_sim.cell.world import GRIP_SECONDS, World

_TICK = 0.02
"""Between commands, s."""
_SPEED_SHARE = 0.5
"""Of each joint's greatest speed. A step that would need more takes longer."""
_SETTLE_SECONDS = 0.2
"""For the arms to arrive, before a gripper changes."""


class Driver:
    """It makes a fold's checks of reach, the table and the other arm, but not of obstacles."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._commanded = world.joints.copy()
        self._closed = np.zeros(2, bool)
        self._grasp_span: float | None = None
        self.released = 0.0
        """When both grippers came to be open, or infinity while one is closed."""

    def state(self) -> RobotState:
        """As measured."""
        return self._state_at(self._world.joints.copy())

    def commanded(self) -> RobotState:
        """Where the arms are bound. They trail it while they move."""
        return self._state_at(self._commanded)

    def _state_at(self, joints: Array) -> RobotState:
        world = self._world
        return RobotState(world.time, joints, hands_in(world.cell, joints, self._closed))

    def run(self, actions: Actions) -> None:
        """Raises `MOTION_REFUSED` before any of it moves."""
        motion = solve_motion(actions, self.commanded(), self._world.cell, self._grasp_span)
        for action, first, last in zip(actions, [0, *motion.steps], motion.steps, strict=False):
            for knot in motion.joints[first + 1 : last + 1]:
                self._move_to(knot, STEP_SECONDS / (last - first))
            self._grip(action[:, GRIPPER] > 0.5)

    def _move_to(self, joints: Array, least_seconds: float) -> None:
        world = self._world
        needed = np.abs(joints - self._commanded) / (_SPEED_SHARE * world.cell.model.max_speed)
        seconds = max(least_seconds, float(needed.max()))
        ticks = max(1, round(seconds / _TICK))
        for target in np.linspace(self._commanded, joints, ticks + 1)[1:]:
            for arm in ARMS:
                world.command(arm, target[arm])
            world.advance(seconds / ticks)
        self._commanded = joints

    def _grip(self, closed: Array) -> None:
        if (closed == self._closed).all():
            return
        self._world.advance(_SETTLE_SECONDS)
        for arm in ARMS:
            self._world.grip(arm, bool(closed[arm]))
        self._world.advance(GRIP_SECONDS + _TICK)
        self._closed, self.released = closed, np.inf if closed.any() else self._world.time
        self._grasp_span = float(hand_span(self.commanded().hands)) if closed.all() else None
