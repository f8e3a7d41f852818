"""Everything that a simulated cell shows, as parts to be drawn."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_core.robot.model import RobotModel
from foldback_core.types import Array, Joints, Points
from foldback_sim.cell.garment import Garment
from foldback_sim.cell.scenery.arm_shapes import ArmShapes, draw_arm_shapes
from foldback_sim.cell.scenery.clutter import Thing, draped
from foldback_sim.cell.scenery.parts import Kind, Part, sheet
from foldback_sim.cell.scenery.table import Table, draw_table, draw_table_color
from foldback_sim.cell.scenery.texture import texture_of
from foldback_sim.scene import Scene

_FLOOR_Z = -0.93
_FLOOR_CORNER = np.array([6.0, 6.0])


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that moves in the cell, at one time."""

    time: float
    vertices: Array
    joints: Joints
    opening: Array
    tip_errors: Array
    """(2, 3) each arm's true position less its model's."""
    visitor: Part | None = None


@dataclass(frozen=True, eq=False)
class Room:
    """All that does not."""

    table: Table
    table_color: Array
    floor_color: Array
    arms: ArmShapes
    things: tuple[Thing, ...] = ()

    @classmethod
    def drawn(cls, scene: Scene, robot: RobotModel) -> "Room":
        meshes = Path(scene.arm_meshes) if scene.arm_meshes else None
        rng = scene.random("floor's colour")
        floor = np.clip(rng.uniform(0.15, 0.7) + rng.uniform(-0.1, 0.1, 3), 0, 1)
        arms = draw_arm_shapes(robot, scene.random("hands"), meshes)
        return cls(draw_table(scene), draw_table_color(scene), floor.astype(np.float32), arms)

    def cloth(self, garment: Garment, vertices: Points) -> Part:
        top = draped(vertices, self.things) + np.array([0, 0, garment.material.thickness / 2])
        texture = texture_of(garment, tuple(self.table_color))
        return Part(Kind.CLOTH, top, garment.mesh[1], np.ones(3), texture)

    def parts(self, snapshot: Snapshot, garment: Garment | None, *others: Garment) -> list[Part]:
        """Without a garment, the table is bare. The snapshot has the vertices of each in turn."""
        arms = self.arms.triangles(snapshot.joints, snapshot.opening, snapshot.tip_errors)
        floor = sheet(Kind.ROOM, -_FLOOR_CORNER, _FLOOR_CORNER, _FLOOR_Z, np.ones((1, 1, 3)))
        parts = [
            Part(Kind.ROBOT, *arms, shiny=True),
            sheet(Kind.TABLE, self.table.low, self.table.high, TABLE_Z, self.table.image),
            floor._replace(colors=self.floor_color, texture=None),
        ]
        if garment is not None:
            ends = np.cumsum([len(each.mesh[0]) for each in (garment, *others)])
            parts += map(self.cloth, (garment, *others), np.split(snapshot.vertices, ends[:-1]))
            parts += [each.part for each in self.things]
        return [*parts, snapshot.visitor] if snapshot.visitor else parts
