"""The cell as the steps use it, and the simple moves that they are made of."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.events import Outcome
from foldback_core.robot.clearance import finger_heights
from foldback_core.robot.motion import refusal
from foldback_core.robot.orientation import hand_orientation
from foldback_core.robot.transit import straight_steps, transit
from foldback_core.roles import AvoidsObstacles, Camera, Executor
from foldback_core.settings import IngestSettings
from foldback_core.types import ARMS, GRIPPER, POSITION, QUATERNION, Actions, Array, Observation
from foldback_tools.cell.commissioning.operator import Operator, Request

UP = np.array([0.0, 0.0, 1.0])
_STRIDE = 0.03
"""Of a straight move, m."""
_LOOKS = 3
_RELEASE = Request("stand_by", "A gripper is closed, and will now open. Step out of the workspace.")


class Arms(Executor, AvoidsObstacles, Protocol):
    def release(self) -> object:
        """Open both grippers where they are."""


class Rig(Protocol):
    """A cell in one process, or behind ROS nodes."""

    def borrow(self, cell: Cell) -> AbstractContextManager[tuple[Camera, Arms]]:
        """The camera, and an executor that checks by `cell`. Leaving stops the arms."""

    def fold(self, cell: Cell, monitor: Path | None) -> Outcome:
        """Fold the towel that lies on the table."""


@dataclass(frozen=True)
class Mover:
    """Every move goes through the executor, and so through its checks and its watch."""

    cell: Cell
    camera: Camera
    arms: Arms

    def look(self) -> Observation:
        view = self.camera.observe(IngestSettings(), self.arms.state())
        if self.arms.see(view):
            self.arms.see(view := self.camera.observe(IngestSettings(), self.arms.state()))
        return view

    def look_until(self, check: Callable[[Observation], object]) -> Observation:
        """A view that passes `check`. One frame may show a thing that is not there."""
        for _ in range(_LOOKS - 1):
            view = self.look()
            with suppress(FoldBackError):
                check(view)
                return view
        check(view := self.look())
        return view

    def tips(self) -> Array:
        """(2, 3) where the fingertips are."""
        return self.arms.state().hands[:, POSITION].copy()

    def _rim(self, arm: int) -> float:
        """How far the fingers now reach below the point between their tips, m."""
        state, cell = self.arms.state(), self.cell
        lowest = finger_heights(state.joints[None], cell.fingertip_offset, cell.model)[0, arm]
        return float(state.hands[arm, 2] - lowest)

    def _way_to(self, places: dict[int, Array]) -> Actions:
        """Over and down to each arm's (3,) place. An arm without one stays where it is."""
        start = self.arms.state().hands
        goal = start.copy()
        for arm, place in places.items():
            goal[arm, POSITION] = place
        way = transit(start, goal)
        for arm in places:
            turns = hand_orientation(arm, way[:, arm, POSITION], self.cell)
            way[:, arm, QUATERNION] = turns.as_quat()
        return way

    def go_over(self, choices: Iterable[dict[int, Array]], height: float) -> dict[int, Array]:
        """To `height` over the first places to which the hands can then go down. Returns those."""
        refused = refusal("there is no place to go to")
        for places in choices:
            way = self._way_to({arm: place + height * UP for arm, place in places.items()})
            lowest = way[-1, :, POSITION] - height * np.outer(np.isin(ARMS, [*places]), UP)
            try:
                self.arms.check(np.concatenate([way, _line(way[-1], lowest)]))
            except FoldBackError as error:
                if error.code != ErrorCode.MOTION_REFUSED:
                    raise
                refused = error
            else:
                self.arms.execute(way)
                return places
        raise refused

    def lower(self, arm: int, place: Array, z: float, close: bool = False) -> None:
        """Take the lowest point of the arm's fingers straight to this x and y, and this z."""
        tips = self.tips()
        tips[arm] = *place[:2], z + self._rim(arm)
        self.go(tips, (arm,) if close else None)

    def go(self, tips: Array, closing: tuple[int, ...] | None = None) -> None:
        """Straight to (2, 3) fingertips. There, the arms of `closing` close and the others open."""
        actions = _line(self.arms.state().hands, tips)
        if closing is not None:
            actions[-1, :, GRIPPER] = np.isin(ARMS, closing)
        self.arms.execute(actions)


def _line(start: Array, tips: Array) -> Actions:
    """From (2, 8) hands straight to (2, 3) fingertips, with nothing else changed."""
    positions = straight_steps([start[:, POSITION], tips], _STRIDE)
    actions = np.repeat(start[None], len(positions), axis=0)
    actions[..., POSITION] = positions
    return actions


@contextmanager
def moving(rig: Rig, cell: Cell, operator: Operator) -> Iterator[Mover]:
    """With empty hands, and an executor that has been shown the workspace."""
    with rig.borrow(cell) as (camera, arms):
        if arms.state().hands[:, GRIPPER].any():
            operator.do(_RELEASE)
            arms.release()
        (mover := Mover(cell, camera, arms)).look()
        yield mover
