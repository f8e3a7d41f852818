"""A garment on the table, and the two pinches that can move it."""

import numpy as np
import shapely

from foldback_core.cell import TABLE_Z
from foldback_core.robot.baxter import FINGER_TRAVEL
from foldback_core.types import Array
from foldback_sim.physics.crumpling import crumple
from foldback_sim.physics.engine import MAX_LAYERS, Engine, Pinches
from foldback_sim.physics.fabric import Fabric, make_fabric
from foldback_sim.physics.sheet import Sheet
from foldback_sim.physics.xpbd_engine import XpbdEngine

_FINGER_HALF_WIDTH = 0.008
_FINGER_PAD = (-0.003, 0.04)
"""The heights, from the fingertip, at which the middle of a layer is between the fingers."""
_FINGER_REACH = 0.08
_WRINKLE_RESILIENCE = 0.6
"""Until it is pulled flat, a wrinkle creases easily, or it would spring flat by itself."""
_FLAT_HEIGHT = 0.018
_SAME_LAYER = 0.045
_STILL_SPEED = 0.01
_STILL_SECONDS = 0.1
_SETTLE_SECONDS, _SETTLE_TICK = 3.0, 0.02
_LEAST_PULL = 2e-4


def _probes() -> Array:
    """(P, 2) points between the open fingers, along and across their travel, nearest first."""
    along, across = np.meshgrid(np.linspace(-1, 1, 11), np.linspace(-1, 1, 5))
    probes = np.column_stack([along.ravel() * FINGER_TRAVEL, across.ravel() * _FINGER_HALF_WIDTH])
    return probes[np.argsort(np.linalg.norm(probes, axis=1), kind="stable")]


def _make_engine(garment: Sheet, fabric: Fabric) -> Engine:
    if garment.physics == "xpbd":
        return XpbdEngine(fabric)
    from foldback_sim.physics.mujoco_engine import MujocoEngine

    return MujocoEngine(garment)


def top_down_mask(vertices: Array, triangles: Array) -> shapely.Geometry:
    """The part of the table that the cloth covers."""
    shapes = shapely.polygons(vertices[triangles][..., :2])
    return shapely.union_all(shapes[shapely.area(shapes) > 1e-8], grid_size=1e-5)


class Cloth:
    """The cloth's true state. Only the cell, the demonstrator and the scorer may read it."""

    def __init__(self, garment: Sheet, engine: Engine | None = None) -> None:
        self.flat, self.triangles = garment.mesh
        self._thickness = garment.material.thickness
        laid, heights = self.flat, np.zeros(len(self.flat))
        if garment.wrinkle:
            laid, heights = garment.wrinkle.shape(self.flat)
        heights = TABLE_Z + self._thickness / 2 + heights
        self.vertices = np.column_stack([garment.on_table(laid), heights])
        fabric = make_fabric(self.flat, self.triangles, garment.material, TABLE_Z)
        self._pinches = Pinches.empty()
        self._engine = engine or _make_engine(garment, fabric)
        self._targets, self._offsets = np.zeros((2, 3)), np.zeros((2, 3))
        self._owed, self._still_for = 0.0, _STILL_SECONDS
        self._still_at = self.vertices.copy()
        self._wrinkled = np.zeros(0, np.int64)
        """The vertices of a wrinkle's hinges, until it has been pulled flat."""
        if garment.wrinkle:
            bent = garment.wrinkle.bends(self.flat[fabric.hinges].mean(axis=1))
            self._wrinkled = fabric.hinges[bent].ravel()
            self._engine.soften(bent, _WRINKLE_RESILIENCE)
            self.lay(self.vertices)
        if garment.crumpling is not None:
            crumple(self, np.random.default_rng(garment.crumpling))

    def lay(self, vertices: Array) -> None:
        """Put the cloth down in this shape, as a person would, and let it settle."""
        self.vertices, self._still_for = vertices.copy(), 0.0
        self._engine.halt()
        self.settle(np.zeros((2, 3)))

    def settle(self, tips: Array) -> None:
        for _ in range(round(_SETTLE_SECONDS / _SETTLE_TICK)):
            self.advance(_SETTLE_TICK, tips)

    @property
    def at_rest(self) -> bool:
        return self._still_for >= _STILL_SECONDS

    @property
    def cover(self) -> float:
        """The share of its flat area that it covers of the table."""
        flat = shapely.area(shapely.polygons(self.flat[self.triangles])).sum()
        return float(top_down_mask(self.vertices, self.triangles).area / flat)

    def holds(self, hand: int) -> bool:
        return bool(self._pinches.layers[hand])

    def pinch(
        self,
        hand: int,
        tip: Array,
        closing_axis: Array,
        rim: float = 0.0,
        shift: Array | None = None,
    ) -> Array:
        """Hold whatever lies between the fingers, which reach `rim` below `tip`.

        Fingers that are not where they should be close at (3,) `shift` from the tip.
        Returns (L, 2) where, on the flat garment.
        """
        heights = self.vertices[self._wrinkled, 2]
        if len(heights) and (heights < TABLE_Z + _FLAT_HEIGHT).all():
            self._engine.reset_creases()
            self._wrinkled = self._wrinkled[:0]
        pads = tip if shift is None else tip + shift
        triangles, weights = self._between_fingers(pads - (0, 0, rim), closing_axis)
        count = len(triangles)
        if count:
            held = np.einsum("li,lij->lj", weights, self.vertices[triangles])
            gaps = np.linalg.norm(np.diff(held, axis=0), axis=1)
            self._pinches.corners[hand, :count] = triangles
            self._pinches.weights[hand, :count] = weights
            self._pinches.gaps[hand, 1:count] = np.maximum(gaps, self._thickness)
            self._targets[hand] = held.mean(axis=0)
            self._offsets[hand] = self._targets[hand] - tip
        self._pinches.layers[hand] = count
        return np.einsum("li,lij->lj", weights, self.flat[triangles])

    def release(self, hand: int) -> None:
        if self.holds(hand):
            self._pinches.layers[hand] = 0
            self._still_for = 0.0

    def advance(self, seconds: float, tips: Array) -> None:
        """Move on while the fingertips go to `tips` (2, 3). Cloth at rest is not stepped."""
        targets = tips + self._offsets
        pulled = (np.abs(targets - self._targets).max(axis=1) > _LEAST_PULL) & (
            self._pinches.layers > 0
        )
        if pulled.any():
            self._still_for = 0.0
        elif self.at_rest:
            return
        rounds, self._owed = divmod(self._owed + seconds + 1e-9, self._engine.round_seconds)
        if rounds:
            path = np.stack([self._targets, targets])
            self._engine.step(self.vertices, self._pinches, path, int(rounds))
            self._targets = targets
            self._note_stillness(rounds * self._engine.round_seconds)

    def _note_stillness(self, seconds: float) -> None:
        self._still_for += seconds
        if np.abs(self.vertices - self._still_at).max() > _STILL_SPEED * _STILL_SECONDS:
            self._still_at, self._still_for = self.vertices.copy(), 0.0

    def _between_fingers(self, tip: Array, closing_axis: Array) -> tuple[Array, Array]:
        """For each layer, lowest first, the triangle and weights of its point nearest the tip."""
        along = closing_axis[:2] / np.linalg.norm(closing_axis[:2])
        probes = tip[:2] + _probes() @ np.array([along, [-along[1], along[0]]])
        distances = np.linalg.norm(self.vertices - tip, axis=1)
        triangles = self.triangles[distances[self.triangles[:, 0]] < _FINGER_REACH]
        corners = self.vertices[triangles]
        systems = np.concatenate([corners[:, :, :2], np.ones((len(corners), 3, 1))], axis=2)
        lying = np.abs(np.linalg.det(systems)) > 1e-7
        weights = np.einsum(
            "pi,tij->ptj",
            np.column_stack([probes, np.ones(len(probes))]),
            np.linalg.inv(systems[lying]),
        )
        heights = np.einsum("ptj,tj->pt", weights, corners[lying, :, 2]) - tip[2]
        hits = (
            (weights >= -1e-9).all(axis=2)
            & (heights >= _FINGER_PAD[0])
            & (heights <= _FINGER_PAD[1])
        )
        triangles, weights = triangles[lying][np.nonzero(hits)[1]], weights[hits]
        places = np.einsum("li,lij->lj", weights, self.flat[triangles])
        kept: list[int] = []
        untaken = np.ones(len(places), bool)
        while untaken.any():
            kept.append(int(untaken.argmax()))
            untaken &= np.linalg.norm(places - places[kept[-1]], axis=1) > _SAME_LAYER
        kept = sorted(kept, key=lambda hit: heights[hits][hit])[-MAX_LAYERS:]
        return triangles[kept], weights[kept]
