"""The arms as the camera sees them, which is not as the product's model has them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from foldback_core.robot.body import opened_by, part_frames
from foldback_core.robot.kinematics import link_frames
from foldback_core.robot.model import RobotModel
from foldback_core.robot.shapes import Part
from foldback_core.robot.urdf.reading import read_appearance
from foldback_core.types import Array, Joints
from foldback_sim.cell.scenery.arm_fittings import Cable, draw_fittings

_appearance = lru_cache(maxsize=4)(read_appearance)


@dataclass(frozen=True, eq=False)
class ArmShapes:
    robot: RobotModel
    parts: list[list[Part]]
    """For each arm."""
    cable: Cable | None = None
    """Both arms have the same."""

    @cached_property
    def _painted(self) -> tuple[Array, Array]:
        """The faces and their colours, which no motion changes."""
        pieces = [part.shape for parts in self.parts for part in parts]
        if self.cable:
            pieces += [self.cable.shape(link_frames(0, self.robot.home[0], None, self.robot))] * 2
        starts = np.cumsum([0] + [len(piece.vertices) for piece in pieces])
        faces = [piece.faces + start for piece, start in zip(pieces, starts, strict=False)]
        colors = np.repeat([piece.color for piece in pieces], list(map(len, faces)), axis=0)
        return np.concatenate(faces), colors

    def triangles(
        self, joints: Joints, opening: Array, tip_errors: Array
    ) -> tuple[Array, Array, Array]:
        """(V, 3) vertices in `base`, (F, 3) faces and their (F, 3) RGB colours 0..1.

        `opening` is (2,) from 0 to 1, and `tip_errors` (2, 3) each arm's offset from its model.
        """
        solids, cables = [], []
        both = part_frames(joints[None], self.robot.fingertip_offset, self.robot)[0]
        for arm, frames in enumerate(both):
            frames[:, :3, 3] += tip_errors[arm]
            parts = self.parts[arm]
            motions = opened_by(np.array([part.opened for part in parts]), opening[[arm]])
            poses = frames[[part.frame for part in parts]] @ motions
            solids += [
                part.shape.vertices @ pose[:3, :3].T + pose[:3, 3]
                for part, pose in zip(parts, poses, strict=True)
            ]
            if self.cable:
                cables.append(self.cable.shape(frames).vertices)
        return np.concatenate(solids + cables), *self._painted


def draw_arm_shapes(robot: RobotModel, rng: np.random.Generator, meshes: Path | None) -> ArmShapes:
    """From the visual shapes of the URDF `meshes`, or else the robot's own with drawn fittings.

    Raises `BAD_INPUT`, naming the file, if a URDF or one of its meshes does not fit the robot.
    """
    if meshes is not None:
        return ArmShapes(robot, _appearance(robot, meshes))
    return ArmShapes(robot, *draw_fittings(robot, robot.parts, rng))
