"""The simulated cell with a scripted operator, to rehearse a calibration and to measure one."""

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_camera.calibration.procedure import Station
from foldback_camera.calibration.steps import Step
from foldback_core.cell import TABLE_Z, CameraPose
from foldback_core.robot.clearance import finger_heights
from foldback_core.robot.kinematics import solve_path
from foldback_core.robot.orientation import hand_orientation
from foldback_core.types import Array
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene

_PLACE_ERROR = 0.03
"""How sloppily the operator follows a request, per axis, m."""
_TURN_ERROR = 0.2
"""Likewise, rad."""


class SimulatedOperator:
    """The seed draws the arms' errors, the camera's noise and the operator's aim."""

    def __init__(self, scene: Scene, camera_pose: CameraPose | None = None) -> None:
        self.world = World(scene, camera_pose=camera_pose, bare=True)
        self._rng = np.random.default_rng(scene.seed)

    def ask(self, step: Step) -> None:
        for arm, (x, y, height) in step.places.items():
            aim = np.array([x, y, TABLE_Z + height]) + self._rng.normal(0, _PLACE_ERROR, 3)
            if step.kind == "touch":
                self._touch(arm, aim)
            else:
                self._guide(arm, aim)

    def station(self) -> Station:
        world = self.world
        return Station(self.ask, lambda: world.joints, lambda: world.grab(world.time + 1e-6))

    def error_of(self, found: CameraPose) -> tuple[float, float]:
        """How far a pose is from the camera's true one, in metres and degrees."""
        true = self.world.camera_pose
        turn = Rotation.from_quat(found.quaternion) * Rotation.from_quat(true.quaternion).inv()
        distance = np.linalg.norm(np.subtract(found.position, true.position))
        return float(distance), float(np.degrees(turn.magnitude()))

    def _touch(self, arm: int, aim: Array) -> None:
        """Lower the hand until its fingers meet the table."""
        cell = self.world.cell
        pose = self._guide(arm, aim)
        height = finger_heights(self.world.joints[None], cell.fingertip_offset, cell.model)[0, arm]
        pose[0, 2] += cell.floor_z[arm] - height
        self.world.push(arm, solve_path(arm, pose, self.world.joints[arm], None, cell.model)[0][0])

    def _guide(self, arm: int, aim: Array) -> Array:
        """Lead the hand toward `aim`, turned anyhow if it gets there so. Returns its pose."""
        upright = hand_orientation(arm, aim[None], self.world.cell)
        turned = Rotation.from_rotvec(self._rng.normal(0, _TURN_ERROR, 3)) * upright
        robot = self.world.cell.model
        for turn in (turned, upright):
            pose = np.hstack([aim[None], turn.as_quat()])
            path, reached = solve_path(arm, pose, robot.posture[arm], None, robot)
            if reached[0]:
                break
        self.world.push(arm, path[0])
        return pose
