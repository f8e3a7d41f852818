"""The simulated arms, driven in the same process."""

import numpy as np

from foldback_core.robot.arms import TICK_SECONDS
from foldback_core.types import ARMS, Array, Joints
from foldback_sim.cell.world import GRIP_SECONDS, World


class LocalArms:
    """`Arms` whose ticks advance a `World`, as fast as it can be computed."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._closed = np.zeros(2, bool)
        self._done_at = [0.0, 0.0]
        world.speed_ratio = np.ones(2)

    def now(self) -> float:
        return self._world.time

    def tick(self) -> None:
        self._world.advance(TICK_SECONDS)

    def require_ready(self) -> None:
        """Nothing in one process can stop the arms."""

    def joints(self) -> Joints:
        return np.array(self._world.joints)

    def closed(self) -> Array:
        return self._closed.copy()

    def command(self, joints: Joints) -> None:
        for arm in ARMS:
            self._world.command(arm, joints[arm])

    def grip(self, arm: int, closed: bool) -> None:
        self._world.grip(arm, closed)
        self._closed[arm] = closed
        self._done_at[arm] = self.now() + GRIP_SECONDS + TICK_SECONDS

    def fingers_done(self, arm: int) -> bool:
        return self.now() >= self._done_at[arm]
