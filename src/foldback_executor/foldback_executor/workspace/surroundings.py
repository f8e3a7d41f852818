"""All that the executor knows of the workspace, from its client's looks and the camera's frames."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from foldback_core.cell import Cell
from foldback_core.robot.arms import Arms
from foldback_core.robot.kinematics import hands_in
from foldback_core.types import GRIPPER, Actions, Array, Observation, Points
from foldback_executor.settings import MotionSettings
from foldback_executor.workspace.carried_cloth import CarriedCloth
from foldback_executor.workspace.intrusion import CLOTH_MARGIN, IntrusionDetector
from foldback_executor.workspace.obstacles import (
    RAISED,
    ObstacleMap,
    require_arms_clear,
    require_cloth_clear,
)
from foldback_executor.workspace.point_sets import NO_POINTS, Hull, heights_over, thinned
from foldback_executor.workspace.watch import Frames, Watch

_CLOTH_SPACING = 0.035
"""m"""


class Surroundings:
    """Until its first look it knows nothing, and so refuses and stops nothing."""

    def __init__(
        self, arms: Arms, cell: Cell, settings: MotionSettings, frames: Frames | None
    ) -> None:
        self._arms, self._cell, self._settings, self._frames = arms, cell, settings, frames
        self.forget()

    def forget(self) -> None:
        self._obstacles, self._cloth = ObstacleMap(self._cell), CarriedCloth(NO_POINTS)
        self._cloth_space = Hull()
        self._watch: Watch | None = None
        self._path: Array | None = None
        """Of the motion under way."""

    @property
    def watched(self) -> bool:
        return self._watch is not None

    def see(self, view: Observation) -> bool:
        """Returns whether an obstacle is in doubt, which another view should settle."""
        shown, first = view.obstacles, self._watch is None
        if first and self._frames and self._frames.offered():
            pieces = view.garment if view.pieces is None else view.pieces > 0
            known = np.vstack([shown, view.points[pieces]])
            detector = IntrusionDetector(self._cell, view.state.hands, known)
            since = view.state.stamp
            self._watch = Watch(self._frames, detector, self._arms, self._settings, since)
        if view.state.hands[:, GRIPPER].any():
            # What is off the table, where carried cloth may be, is that cloth.
            raised = heights_over(view.table, shown) > RAISED
            shown = shown[~(raised & self._cloth_space.holds(shown, CLOTH_MARGIN))]
        else:
            self._lay_cloth(thinned(view.garment_points, _CLOTH_SPACING), view.stamp)
        if first and self._watch:
            self._watch.require_clear()  # Whoever comes from now on is an intruder.
        return self._obstacles.update(view, shown)

    def require_clear(self, path: Array, closed: Array) -> None:
        """Refuse (N, 2, J) knots that meet a thing. `closed` is (N, 2), on leaving each knot."""
        things = self._obstacles.points
        if self._watch:
            things = np.vstack([things, self._watch.detector.uncovered])
        if len(things):
            require_arms_clear(path, things, self._cell)
            swept = self._cloth.after(self._hands(path, closed))[1]
            require_cloth_clear(swept, self._cloth.spread, things)

    @contextmanager
    def watching(self, path: Array, closed: Array) -> Iterator[None]:
        """While the arms follow that path."""
        self._cloth, swept = self._cloth.after(self._hands(path, closed))
        self._cloth_space.add(swept, min(self._cell.floor_z), self._cloth.spread)
        self._path = path
        try:
            yield
        finally:
            self._path = None

    def require_undisturbed(self) -> None:
        """Raise if the watch stops the motion under way. Call it once a tick."""
        if self._watch and self._path is not None:
            detector = self._watch.detector
            count = len(detector.uncovered)
            self._watch.require_clear()
            require_arms_clear(self._path, detector.uncovered[count:], self._cell)

    def awaits_frame(self) -> bool:
        """Whether the motion under way must pause until the camera sends one."""
        self.require_undisturbed()
        return bool(self._watch and self._path is not None and self._watch.awaits_frame())

    def _lay_cloth(self, points: Points, time: float) -> None:
        self._cloth, self._cloth_space = CarriedCloth(points), Hull()
        self._cloth_space.add(points, min(self._cell.floor_z))
        if self._watch:
            self._watch.detector.expect_cloth_in(self._cloth_space, time)

    def _hands(self, path: Array, closed: Array) -> Actions:
        """Only the knots at which cloth is held or let go need their poses."""
        holding = closed.max(axis=1)
        needed = holding | np.append(True, holding[:-1])
        pairs = zip(path[needed], closed[needed], strict=True)
        return np.array([hands_in(self._cell, joints, grippers) for joints, grippers in pairs])
