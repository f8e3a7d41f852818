"""One piece of cloth: its shape, fabric and colours, and where it is laid."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from foldback_core.types import Array
from foldback_garments.outline import Outline, rigid_fit, turned
from foldback_sim.cell.wrinkles import Wrinkle
from foldback_sim.physics.fabric import Material
from foldback_sim.physics.mesh import SPACING, triangulate
from foldback_sim.scene import Physics

_BETWEEN_STRIPES = 0.7
"""The share of striped cloth that has the first colour."""


@dataclass(frozen=True, eq=False)
class Garment:
    """Flat coordinates are centred on the garment, with x across it and y along it."""

    shape: Outline
    centre: Array
    yaw: float
    material: Material
    colors: Array
    """(3, 3) RGB 0..1: the ground, the stripes and the print."""
    stripes: Array
    """(2,) the stripes' flat wave vector in cycles per metre; zero for plain cloth."""
    print_radius: float = 0.0
    """Of a disc printed in the middle, whose colour may be the table's."""
    wrinkle: Wrinkle | None = None
    physics: Physics = "xpbd"
    """The engine that moves it, in the cell and in its reference alike."""
    crumpling: int | None = None
    """The seed of the heap that it starts in, if it does."""
    photo: Path | None = None
    """The photograph that gives its print, in place of its colours."""
    spacing: float = SPACING
    """Of its mesh, m."""
    other_face: "Garment | None" = None
    """The garment of which this one is the `face_down`."""

    @property
    def outline(self) -> Array:
        """(K, 2) flat."""
        return self.shape.points

    @property
    def landmarks(self) -> Array:
        """(L, 2) flat."""
        return np.array(list(self.shape.landmarks.values()))

    @cached_property
    def mesh(self) -> tuple[Array, Array]:
        """Flat vertices and triangles."""
        if self.other_face:
            flat, triangles = self.other_face.mesh
            return flat * (-1, 1), triangles[:, ::-1].copy()
        return triangulate(self.outline, self.spacing)

    @cached_property
    def face_down(self) -> "Garment":
        """Its mirror image, with the same vertices in the same order."""
        return replace(self, shape=self.shape.mirrored(), wrinkle=None, other_face=self)

    def laid(self, points: Array) -> "Garment":
        """Flat, where its vertices come nearest to these (V, 2) places."""
        yaw, centre = rigid_fit(self.mesh[0], points)
        return replace(self, centre=centre, yaw=yaw, wrinkle=None, crumpling=None)

    @cached_property
    def landmark_vertices(self) -> Array:
        return np.linalg.norm(self.mesh[0] - self.landmarks[:, None], axis=2).argmin(axis=1)

    def on_table(self, flat: Array) -> Array:
        """Where flat points lie at the start, as x and y in `base`."""
        return turned(flat, self.yaw) + self.centre

    def color_at(self, flat: Array) -> Array:
        printed = np.linalg.norm(flat, axis=-1) < self.print_radius
        return self.colors[np.where(printed, 2, flat @ self.stripes % 1 > _BETWEEN_STRIPES)]
