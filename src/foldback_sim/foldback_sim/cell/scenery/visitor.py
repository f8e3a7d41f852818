"""A person's arm that reaches over the table for the garment."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely

from foldback_core.cell import TABLE_Z
from foldback_core.space.watched import in_box
from foldback_core.types import Array, Points
from foldback_garments.outline import turned
from foldback_sim.cell.scenery.distances import any_within
from foldback_sim.cell.scenery.parts import Part, joined, tube

HALTS_AT = 0.05
"""How near a person lets their arm come to the robot, m."""
_LENGTHS = np.array([0.0, 0.09, 0.19, 0.46, 0.78])
"""From the fingertips to the knuckles, the wrist, the elbow and the shoulder, m."""
_RADII = np.array([0.035, 0.043, 0.029, 0.044, 0.052])
_HAND_FLATNESS = 0.35
_SLOPE = (0.1, 0.6)
"""How much the forearm rises for each metre."""
_BEARINGS = (0.6, 1.9)
"""From `base`'s x to where the person stands, to either side, rad."""
_DARK_SKIN = np.array([0.28, 0.17, 0.12])
_PALE_SKIN = np.array([0.95, 0.78, 0.68])
_START = 1.0
"""How far from the garment the fingertips start, m."""
_SPEED = (0.3, 0.8)
_STAY = (15.0, 40.0)
_DELAY = (1.0, 20.0)
"""From the fold's first grasp until a visit during it, s."""
_FOLDED_SHARE = 0.42
"""A fold counts as finished once it covers less than this share of the flat garment's area."""
_AXIS_POINTS = 40
_WAY_POINTS = 500


@dataclass(frozen=True, eq=False)
class Arm:
    """A bare or sleeved arm, whose hand lies flat."""

    joints: Array
    """(5, 3) from the fingertips to the shoulder, less the place of the fingertips."""
    radii: Array
    colors: Array
    """(4, 3) of each stretch between the joints."""

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Arm":
        size, sleeve = rng.uniform(0.8, 1.1), rng.random(3) * rng.uniform(0.2, 1)
        way = turned(np.array([1.0, 0]), rng.choice([-1, 1]) * rng.uniform(*_BEARINGS))
        rises = np.cumsum(np.diff(_LENGTHS, prepend=0) * [0, 0.1, 0.2, 1, 2]) * rng.uniform(*_SLOPE)
        sleeved = np.arange(4) >= rng.choice([2, 3, 4])
        skin = _DARK_SKIN + rng.random() * (_PALE_SKIN - _DARK_SKIN)
        radii = size * _RADII + np.append(sleeved, sleeved[-1]) * rng.uniform(0.003, 0.015)
        joints = size * np.column_stack([np.outer(_LENGTHS, way), rises])
        return cls(joints, radii, np.where(sleeved[:, None], sleeve, skin))

    def part(self, fingertips: Array) -> Part:
        joints, flatness = self.joints + fingertips, (_HAND_FLATNESS, 0.5, 0.9, 1)
        return joined(
            [
                tube(joints[i : i + 2], (self.radii[i], self.radii[i + 1]), color, flatness[i])
                for i, color in enumerate(self.colors)
            ]
        )

    def spheres(self, fingertips: Array) -> tuple[Points, Array]:
        """The centres and radii of some that fill it."""
        along, knots = np.linspace(0, len(self.radii) - 1, _AXIS_POINTS), range(len(self.radii))
        centres = np.column_stack([np.interp(along, knots, axis) for axis in self.joints.T])
        return centres + fingertips, np.interp(along, knots, self.radii)


class Visitor:
    """It comes `before` the goal, `during` the fold, `after` it or `now`, stays, and leaves."""

    def __init__(
        self, when: str, cloth: Points, flat_area: float, rng: np.random.Generator
    ) -> None:
        self.arm, self._when, self._flat_area = Arm.drawn(rng), when, flat_area
        self._vertex, self._speed = rng.integers(len(cloth)), rng.uniform(*_SPEED)
        self._delay = rng.uniform(*_DELAY) if when == "during" else 0.0
        self._stay = rng.uniform(*_STAY)
        self._away = self.arm.joints[-1] / np.linalg.norm(self.arm.joints[-1])
        self._goal = self._resting_place(cloth)
        self._distance = 0.0 if when == "before" else _START
        self._cued_at: float | None = None

    @property
    def fingertips(self) -> Array | None:
        """None while it is away."""
        return None if self._distance >= _START else self._goal + self._distance * self._away

    def seconds_until_in(self, box: Array) -> float:
        """Until its fingertips are between (2, 3) corners, if it comes on now and is not halted."""
        travelled = np.linspace(0, self._distance, _WAY_POINTS)
        way = self._goal + np.outer(self._distance - travelled, self._away)
        return float(travelled[in_box(way, box).argmax()] / self._speed)

    def _resting_place(self, cloth: Points) -> Array:
        x, y, _ = cloth[self._vertex]
        top = cloth[np.hypot(cloth[:, 0] - x, cloth[:, 1] - y) < _LENGTHS[2], 2].max()
        return np.array([x, y, max(top, TABLE_Z) + _HAND_FLATNESS * _RADII[1]])

    def _has_its_cue(self, cloth: Points, holding: bool, grasps: int) -> bool:
        if self._when != "after":
            return grasps > 0 or self._when == "now"
        covered = shapely.multipoints(cloth[:, :2]).convex_hull.area
        return grasps > 1 and not holding and covered < _FOLDED_SHARE * self._flat_area

    def advance(
        self,
        time: float,
        seconds: float,
        cloth: Points,
        holding: bool,
        grasps: int,
        robot: Callable[[], tuple[Points, Array]],
    ) -> None:
        """`grasps` counts the robot's so far. `robot` gives the vertices and faces of its arms."""
        if self._cued_at is None and self._has_its_cue(cloth, holding, grasps):
            self._cued_at = time
        if self._cued_at is None or (since := time - self._cued_at - self._delay) < 0:
            return
        if since > self._stay:
            self._distance = min(self._distance + self._speed * seconds, _START)
        elif self._distance > 0:
            if self._distance >= _START:
                self._goal = self._resting_place(cloth)
            nearer = max(self._distance - self._speed * seconds, 0.0)
            centres, radii = self.arm.spheres(self._goal + nearer * self._away)
            if not any_within(centres, radii + HALTS_AT, *robot()):
                self._distance = nearer
