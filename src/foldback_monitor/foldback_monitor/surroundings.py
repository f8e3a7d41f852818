"""The points around a hand, and the classifier's input that is made of them."""

from typing import NamedTuple

import numpy as np

from foldback_core.settings import Box
from foldback_core.types import POSITION, Array, Observation, Points
from foldback_monitor.classifier import MonitorInfo
from foldback_monitor.crops import crop, in_gripper_frame, within

_KEPT = Box(low=(-0.13, -0.13, -0.06), high=(0.13, 0.13, 0.13))
"""In the gripper's frame. It is wider than a monitor's crop."""
_KEPT_POINTS = 2500
_POINT_UNIT = 0.03  # m
_RAISED = 0.012  # m over the table; what is lower lies on it
_CLOSE = 0.03  # m; beyond it, a point's odds of being sampled fall with its distance squared
_UP = np.array([0.0, 0.0, 1.0])


class Surroundings(NamedTuple):
    """All in the gripper's frame."""

    points: Points
    table: Array
    """(4,) a point's height over the table is table @ (x, y, z, 1)."""
    sight: Array
    """(3,) the direction in which the camera looks at the fingertips."""

    @classmethod
    def of(cls, view: Observation, pose: Array, box: Box = _KEPT) -> "Surroundings":
        """Around a gripper at `pose`, in a random order."""
        points = in_gripper_frame(crop(view.dense, pose, box), pose)
        tip, slope = pose[POSITION], np.append(view.table[:2], 0)
        up, sight = in_gripper_frame(tip + np.array([_UP - slope, tip - view.viewpoint]), pose)
        return cls(
            np.random.default_rng(0).permutation(points)[:_KEPT_POINTS].astype(np.float32),
            np.append(up, tip[2] - view.table_height(*tip[:2])),
            sight / np.linalg.norm(sight),
        )

    @property
    def up(self) -> Array:
        return self.table[:3]

    def moved(self, shift: Array) -> "Surroundings":
        """With everything, the table too, moved by (3,) so much."""
        table = np.append(self.up, self.table[3] - self.up @ shift)
        return Surroundings(self.points + shift, table, self.sight)

    def mirrored(self, signs: Array) -> "Surroundings":
        return Surroundings(self.points * signs, self.table * [*signs, 1], self.sight * signs)

    def thinned(self, share: float) -> "Surroundings":
        return self._replace(points=self.points[: int(share * len(self.points))])

    def _sighted(self, points: Points, count: int, rng: np.random.Generator) -> Array:
        """Raised points, the near ones more densely, with where the table and the camera see them.

        A flap that trails along the line of sight shows only far from the fingers.
        """
        heights = points @ self.up + self.table[3]
        points, heights = points[heights > _RAISED], heights[heights > _RAISED]
        waits = rng.exponential(np.maximum(np.einsum("ij,ij->i", points, points), _CLOSE**2))
        across = np.cross(self.sight, self.up)
        across /= np.linalg.norm(across) + 1e-9
        seen = points @ np.array([self.sight, across, np.cross(self.sight, across), self.up]).T
        seen[:, 1] = abs(seen[:, 1])
        return np.column_stack([points, seen, heights])[np.argsort(waits)[:count]]

    def as_input(self, info: MonitorInfo, rng: np.random.Generator) -> Array:
        """(info.points, info.channels): scaled values and a 1, or all zeros for an empty crop."""
        points = self.points[within(self.points, info.crop)]
        values = (
            self._sighted(points, info.points, rng) if info.sighted else rng.permutation(points)
        )
        rows = np.column_stack([values / _POINT_UNIT, np.ones(len(values))])
        return np.resize(rows, (info.points, info.channels)).astype(np.float32)
