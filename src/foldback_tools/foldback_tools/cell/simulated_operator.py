"""The simulated cell with a scripted operator, to rehearse a calibration and to measure one."""

import numpy as np
from scipy.spatial.transform import Rotation

from foldback_camera.calibration.procedure import Station
from foldback_camera.calibration.steps import Step
from foldback_core.cell import TABLE_Z, CameraPose
from foldback_core.robot.clearance import finger_heights
from foldback_core.robot.kinematics import link_frames, solve_path
from foldback_core.robot.orientation import hand_orientation
from foldback_core.types import Array, Cloud
from foldback_sim.cell.optics.camera import FRAME_SECONDS
from foldback_sim.cell.scenery.parts import Kind, Part, sheet
from foldback_sim.cell.world import World
from foldback_sim.scene import Scene

_PLACE_ERROR = 0.03
"""How sloppily the operator follows a request, per axis, m."""
_TURN_ERROR = 0.2
"""Likewise, rad."""
_BOARD_TURN = 0.25
"""Per axis, between views of the board, rad."""
_BOARD_AHEAD = 0.16
"""From the fingertips toward the camera, which clears a wrist camera, m."""
_PRINTED_SCALE = 0.96
"""As when a printer fits the page."""
_PAPER = (0.85, 0.85, 0.85)
_INK = (0.08, 0.08, 0.08)


class SimulatedOperator:
    """The seed draws the arms' errors, the camera's noise and the operator's aim."""

    def __init__(self, scene: Scene, camera_pose: CameraPose | None = None) -> None:
        self.world = World(scene, camera_pose=camera_pose, bare=True)
        self._rng = np.random.default_rng(scene.seed)
        self._board: tuple[int, Part] | None = None
        """The arm that it is fixed to, and the board in the frame of its fingertips."""

    def ask(self, step: Step) -> None:
        if step.kind != "board":
            self._board = None
        for arm, (x, y, height) in step.places.items():
            aim = np.array([x, y, TABLE_Z + height]) + self._rng.normal(0, _PLACE_ERROR, 3)
            if step.kind == "touch":
                self._touch(arm, aim)
            elif step.kind == "board":
                self._show_board(arm, aim)
            else:
                self._guide(arm, aim)

    def station(self) -> Station:
        return Station(self.ask, lambda: self.world.joints, self._cloud)

    def error_of(self, found: CameraPose) -> tuple[float, float]:
        """How far a pose is from the camera's true one, in metres and degrees."""
        true = self.world.camera_pose
        turn = Rotation.from_quat(found.quaternion) * Rotation.from_quat(true.quaternion).inv()
        distance = np.linalg.norm(np.subtract(found.position, true.position))
        return float(distance), float(np.degrees(turn.magnitude()))

    def _cloud(self) -> Cloud:
        world = self.world
        if self._board is None:
            return world.grab(world.time + 1e-6)
        world.advance(2 * FRAME_SECONDS)
        (arm, board), frame = self._board, world.frames[-1]
        turn, tip = self._hand(arm)
        vertices = board.vertices @ turn.T + tip + frame.tip_errors[arm]
        return world.photograph(frame, board._replace(vertices=vertices))[0]

    def _hand(self, arm: int) -> tuple[Array, Array]:
        """The rotation matrix and the position of its fingertips, by the encoders."""
        pose = link_frames(arm, self.world.joints[arm], None, self.world.cell.model)[-1]
        return pose[:3, :3], pose[:3, 3]

    def _show_board(self, arm: int, aim: Array) -> None:
        """A board that is not yet on this hand is fixed before its fingers, facing the camera."""
        if self._board and self._board[0] == arm:
            self._guide(arm, aim, _BOARD_TURN)
            return
        from foldback_camera.calibration.board import PAGE, page

        self.world.push(1 - arm, self.world.cell.model.home[1 - arm])
        self._guide(arm, aim, 0.0)
        (turn, tip), half = self._hand(arm), np.divide(PAGE, 2) * _PRINTED_SCALE
        image = np.where(np.asarray(page())[::10, ::10].T[..., None], _PAPER, _INK)
        board = sheet(Kind.THING, -half, half, -_BOARD_AHEAD, image.astype(np.float32))
        facing = Rotation.align_vectors([tip - self.world.camera_pose.position], [(0, 0, 1)])[0]
        self._board = arm, board._replace(vertices=facing.apply(board.vertices) @ turn)

    def _touch(self, arm: int, aim: Array) -> None:
        """Lower the hand until its fingers meet the table."""
        cell = self.world.cell
        pose = self._guide(arm, aim)
        height = finger_heights(self.world.joints[None], cell.fingertip_offset, cell.model)[0, arm]
        pose[0, 2] += cell.floor_z[arm] - height
        self.world.push(arm, solve_path(arm, pose, self.world.joints[arm], None, cell.model)[0][0])

    def _guide(self, arm: int, aim: Array, sloppiness: float = _TURN_ERROR) -> Array:
        """Lead the hand toward `aim`, turned anyhow if it gets there so. Returns its pose."""
        upright = hand_orientation(arm, aim[None], self.world.cell)
        turned = Rotation.from_rotvec(self._rng.normal(0, sloppiness, 3)) * upright
        robot = self.world.cell.model
        for turn in (turned, upright):
            pose = np.hstack([aim[None], turn.as_quat()])
            path, reached = solve_path(arm, pose, robot.posture[arm], None, robot)
            if reached[0]:
                break
        self.world.push(arm, path[0])
        return pose
