"""Several garments on one table, as one `Cloth` whose vertices are those of each in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from foldback_core.cell import TABLE_Z
from foldback_core.types import Array
from foldback_sim.physics.cloth import Cloth
from foldback_sim.physics.fabric import Material, make_fabric
from foldback_sim.physics.piles.islands import IslandEngine
from foldback_sim.physics.sheet import Sheet
from foldback_sim.physics.xpbd_engine import XpbdEngine

FLAT_PITCH = np.array([0.0, 3.0])
"""In a pile's flat coordinates, each garment lies this far on from the last, m."""
_OUT_OF_SIGHT = np.array([-3.0, 0.0])
_DROP = 0.01
"""A garment is let go this far over what lies beneath it, m."""
_BENEATH = 0.03
"""A vertex may land on another that is this near in x and y, m."""


@dataclass(frozen=True, eq=False)
class _Bare:
    """A `Sheet` that lies flat, far from the robot."""

    mesh: tuple[Array, Array]
    material: Material
    wrinkle: None = None
    crumpling: None = None
    physics: str = "xpbd"

    @property
    def outline(self) -> Array:
        return self.mesh[0]

    def on_table(self, flat: Array) -> Array:
        return flat + _OUT_OF_SIGHT


def _alone(garment: Sheet) -> tuple[Cloth, Array]:
    """With its creases."""
    engine = XpbdEngine(make_fabric(*garment.mesh, garment.material, TABLE_Z))
    return Cloth(garment, engine), engine.memory[1]


class Pile(Cloth):
    """Its garments lie far from the robot, and from each other, until they are tipped out."""

    def __init__(self, garments: Sequence[Sheet]) -> None:
        self._garments = garments
        flats = [each.mesh[0] + i * FLAT_PITCH for i, each in enumerate(garments)]
        fabric = partial(make_fabric, table_z=TABLE_Z)
        pairs = zip(flats, garments, strict=True)
        self._islands = IslandEngine([fabric(f, each.mesh[1], each.material) for f, each in pairs])
        self.vertices_of = self._islands.vertices_of
        """For each garment, the indices of its vertices."""
        meshes = zip(garments, self.vertices_of, strict=True)
        triangles = np.vstack([each.mesh[1] + own[0] for each, own in meshes])
        thinnest = min((each.material for each in garments), key=lambda each: each.thickness)
        super().__init__(_Bare((np.vstack(flats), triangles), thinnest), self._islands)

    @property
    def awake(self) -> tuple[int, ...]:
        """The garments that were last stepped."""
        return self._islands.awake

    def tip_out(self, places: Array) -> None:
        """Drop each garment, as it would lie alone, with its middle at its row of (N, 2) places."""
        for index, place in enumerate(places):
            cloth, creases = _alone(self._garments[index])
            middle = (cloth.vertices.min(axis=0) + cloth.vertices.max(axis=0))[:2] / 2
            self.drop(index, cloth.vertices + np.append(place - middle, 0), creases)

    def drop(self, index: int, vertices: Array, creases: Array) -> None:
        """Let a garment in this shape down on whatever lies beneath it."""
        own, everything = self.vertices_of[index], self.vertices.copy()
        others = np.delete(everything, own, axis=0)
        beneath = KDTree(others[:, :2]).query_ball_point(vertices[:, :2], _BENEATH)
        tops = np.array([others[each, 2].max(initial=-np.inf) for each in beneath])
        everything[own] = vertices + np.array([0, 0, max(np.max(tops + _DROP - vertices[:, 2]), 0)])
        self._islands.creases_of(index)[:] = creases
        self._islands.wake(index)
        self.lay(everything)
        self._islands.rest()

    def slid_off(self, index: int) -> Array:
        """(V, 3) a garment as it would lie if it were set down alone on the table."""
        garment, vertices = self._garments[index], self.vertices[self.vertices_of[index]]
        cloth, creases = _alone(_Bare(garment.mesh, garment.material))
        creases[:] = self._islands.creases_of(index)
        cloth.lay(vertices - (0, 0, vertices[:, 2].min() - cloth.vertices[0, 2]))
        return cloth.vertices
