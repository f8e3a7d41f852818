"""The arms as they follow a command: late, no faster than their limits, and a little off."""

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_core.robot.baxter import BAXTER
from foldback_core.robot.kinematics import link_frames
from foldback_core.robot.model import RobotModel
from foldback_core.types import ARMS, Array

GRIP_SECONDS = 0.3
_LAG = 0.05
_MAX_ERROR = 0.005


class SimulatedArms:
    """Encoders are exact. What they cannot see is `error`, each arm's offset from its model."""

    def __init__(self, rng: np.random.Generator, robot: RobotModel = BAXTER) -> None:
        self.robot = robot
        self.joints, self.targets = robot.home.copy(), robot.home.copy()
        self.velocities = np.zeros(robot.home.shape)
        self.speed_ratio = np.ones(2)
        self.closing = np.zeros(2, bool)
        self.opening = np.ones(2)
        directions = rng.normal(size=(2, 3))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        self.error = directions * _MAX_ERROR * rng.random((2, 1)) ** (1 / 3)

    def command(self, arm: int, angles: Array) -> None:
        self.targets[arm] = np.minimum(
            np.maximum(angles, self.robot.lower[arm]), self.robot.upper[arm]
        )

    def advance(self, seconds: float) -> None:
        limit = self.robot.max_speed * self.speed_ratio[:, None]
        wanted = (self.targets - self.joints) * (-np.expm1(-seconds / _LAG) / seconds)
        self.velocities = np.minimum(np.maximum(wanted, -limit), limit)
        self.joints = self.joints + self.velocities * seconds
        travel = (1 - 2 * self.closing) * seconds / GRIP_SECONDS
        self.opening = np.minimum(np.maximum(self.opening + travel, 0.0), 1.0)

    def rim(self, arm: int, tip: Array) -> float:
        """How far below the (4, 4) pose `tip` both closed fingers of a rigid hand reach, m."""
        if not self.robot.is_rigid:
            return 0.0
        lowest = {False: 0.0, True: 0.0}
        for part in (part for part in self.robot.parts[arm] if part.is_finger):
            heights = (part.shape.vertices - (0, 0, self.robot.fingertip_offset)) @ tip[2, :3]
            side = bool(part.shape.placed(part.opened).vertices[:, 1].mean() > 0)
            lowest[side] = min(lowest[side], heights.min())
        return -max(lowest.values())

    def fingertips(self) -> Array:
        """(2, 4, 4) true poses. The arm's springs give way where a fingertip meets the table."""
        tips = np.array([link_frames(arm, self.joints[arm], None, self.robot)[-1] for arm in ARMS])
        tips[:, :3, 3] += self.error
        tips[:, 2, 3] = np.maximum(tips[:, 2, 3], TABLE_Z)
        return tips
