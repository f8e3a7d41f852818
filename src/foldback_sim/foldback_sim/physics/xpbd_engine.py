"""The state that our own compiled time step works on."""

import numpy as np

from foldback_core.types import Array
from foldback_sim.cell.garment import Garment
from foldback_sim.physics import xpbd

_PAIRS_PER_VERTEX = 300


class XpbdEngine:
    """An `Engine`."""

    round_seconds = xpbd.SUBSTEP * xpbd.SUBSTEPS_PER_ROUND

    def __init__(self, garment: Garment, fabric: xpbd.Fabric) -> None:
        count, self._resilience = len(garment.mesh[0]), garment.material.resilience
        self._fabric, self._limits = fabric, fabric.hinge_limits.copy()
        self._velocities = np.zeros((count, 3))
        room = _PAIRS_PER_VERTEX * count
        self._scratch = xpbd.Scratch(
            np.full((count, 3), 1e3),
            np.zeros(1, np.int64),
            np.zeros((room, 5), np.uint32),
            np.zeros((room, 4), np.uint32),
            np.zeros((room, 8)),
            np.zeros((len(fabric.hinges), 3)),
        )

    def step(self, vertices: Array, pinches: xpbd.Pinches, path: Array, rounds: int) -> None:
        xpbd.step(vertices, self._velocities, self._fabric, pinches, path, rounds, self._scratch)

    def halt(self) -> None:
        self._velocities[:] = 0

    def soften(self, hinges: Array, resilience: float) -> None:
        self._fabric.hinge_limits[hinges] *= resilience / self._resilience

    def iron(self) -> None:
        self._scratch.creases[self._fabric.hinge_limits != self._limits] = 0
        self._fabric.hinge_limits[:] = self._limits
