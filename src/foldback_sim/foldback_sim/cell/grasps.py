"""Grasps, and the ways in which they fail."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely
from pydantic import Field

from foldback_core.settings import Settings
from foldback_core.types import ARMS, Array
from foldback_sim.cell.garment import Garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.physics.piles.pile import FLAT_PITCH
from foldback_sim.scene import Scene

_DROP_TRAVEL = (0.07, 0.11)
"""How far over the table a hand has come when an injected drop happens, in metres."""


class FaultRates(Settings):
    """Natural failures: the same for every method and garment."""

    miss: float = Field(0.04, ge=0, le=1, description="Chance that the fingers slide off")
    slip: float = Field(0.045, ge=0, le=1, description="Chance of a slip during the lift")
    slip_height: tuple[float, float] = Field((0.015, 0.05), description="Range of a slip's lift, m")
    bad_spots: int = Field(3, ge=0, le=50, description="Hidden spots where a grasp always fails")
    bad_spot_radius: float = Field(0.015, gt=0, le=0.1, description="m")
    bad_spot_inset: float = Field(0.015, ge=0, le=0.04, description="From the cloth's edge, m")
    grip_depth: float = Field(
        0.0, ge=0, le=0.05, description="Every grasp holds this much nearer the cloth's middle, m"
    )


@dataclass
class Grasp:
    """The truth about one closing of a gripper."""

    arm: int
    time: float
    position: Array
    failure: Literal["off-cloth", "miss", "bad-spot", "slip", "injected"] | None = None
    ended: float | None = None
    """When it failed or let go."""
    slips_at: float = np.inf
    garments: tuple[int, ...] = ()
    """Which of the scene's it closed on."""

    def holds_at(self, time: float) -> bool:
        return self.ended is None or time < self.ended


class Grasps:
    """Decides what each gripper holds, and keeps the log that the scorer reads."""

    def __init__(
        self, scene: Scene, garments: Sequence[Garment], cloth: Cloth, rates: FaultRates
    ) -> None:
        self.log: list[Grasp] = []
        self._cloth, self._rates, self._natural = cloth, rates, scene.faults
        self._spotted = scene.bad_spots
        self._current: dict[int, Grasp] = {}
        self._luck = [scene.random(f"grasps {arm}") for arm in ARMS]
        rng = scene.random("faults")
        spots = []
        for index, garment in enumerate(garments):
            rim = shapely.Polygon(garment.outline).buffer(-rates.bad_spot_inset).boundary
            own = rim.interpolate(rng.random(rates.bad_spots), normalized=True)
            spots.append(shapely.get_coordinates(own) + index * FLAT_PITCH)
        self._bad_spots = np.vstack(spots)
        victims = rng.permutation(2)[: ("none", "one", "two").index(scene.slip)]
        self._injections = {int(arm): rng.uniform(*rates.slip_height) for arm in victims}
        victims = rng.permutation(2)[: ("none", "one", "two").index(scene.drop)]
        self._drops = dict.fromkeys(map(int, victims), rng.uniform(*_DROP_TRAVEL))

    def close(self, arm: int, tip: Array, time: float, rim: float = 0.0) -> None:
        """The fingers have just met, at the (4, 4) pose `tip`. Both reach `rim` below it."""
        grasp = self._current[arm] = Grasp(arm, time, tip[:3, 3].copy())
        self.log.append(grasp)
        deeper = None
        if depth := self._rates.grip_depth:
            inward = (self._cloth.vertices.mean(axis=0) - tip[:3, 3]) * (1, 1, 0)
            deeper = depth * inward / max(float(np.linalg.norm(inward)), depth)
        held = self._cloth.pinch(arm, tip[:3, 3], tip[:3, 1], rim, deeper)
        grasp.garments = tuple(np.unique(np.rint(held[:, 1] / FLAT_PITCH[1])).astype(int).tolist())
        luck, slip_height = (
            self._luck[arm].random(),
            self._luck[arm].uniform(*self._rates.slip_height),
        )
        if not len(held):
            grasp.failure = "off-cloth"
        elif not self._natural:
            return
        elif (
            self._spotted
            and (
                np.linalg.norm(self._bad_spots - held[-1], axis=1) < self._rates.bad_spot_radius
            ).any()
        ):
            grasp.failure = "bad-spot"
        elif luck < self._rates.miss:
            grasp.failure = "miss"
        elif luck < self._rates.miss + self._rates.slip:
            grasp.slips_at = slip_height
        if grasp.failure:
            self._drop(grasp, time)

    def open(self, arm: int, time: float) -> None:
        if (grasp := self._current.pop(arm, None)) and grasp.ended is None:
            self._drop(grasp, time)

    def lift(self, tips: Array, time: float) -> None:
        """Let go of any cloth whose slip is due, with the fingertips at `tips` (2, 3)."""
        for arm, grasp in self._current.items():
            if grasp.ended is None:
                lifted = tips[arm, 2] - grasp.position[2]
                carried = math.dist(tips[arm, :2], grasp.position[:2])
                if len(self._current) == 2 and lifted > self._injections.get(arm, np.inf):
                    grasp.failure = "injected"
                    del self._injections[arm]
                elif len(self._current) == 2 and carried > self._drops.get(arm, np.inf):
                    grasp.failure = "injected"
                    del self._drops[arm]
                elif lifted > grasp.slips_at:
                    grasp.failure = "slip"
                if grasp.failure:
                    self._drop(grasp, time)

    def _drop(self, grasp: Grasp, time: float) -> None:
        grasp.ended = time
        self._cloth.release(grasp.arm)
