"""Showing the fold loop's roles one garment among several."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.laundry.places import Layout, pieces_in
from foldback_core.roles import AvoidsObstacles, Camera, Executor, Preparer, SpreadsCloth
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import Aim, Array, Observation, Preparation, RobotState

Choice = Callable[[Layout], Array]
"""Gives the mask of the cloth that is to be handled."""


def the_pile(layout: Layout) -> Array:
    return layout.at["pile"]


def the_largest(layout: Layout) -> Array:
    """Of the loose garments."""
    return layout.loose[0] if layout.loose else np.zeros_like(layout.view.garment)


def the_nearest_to_the_pile(layout: Layout) -> Array:
    """Of the loose garments."""
    distances, none = layout.distances("pile"), np.zeros_like(layout.view.garment)
    return min(layout.loose, key=lambda piece: distances[piece].mean(), default=none)


@dataclass(frozen=True)
class ChoosingCamera:
    """A `Camera` whose garment is the chosen cloth. Any `settings` replace those asked for."""

    camera: Camera
    cell: Cell
    choose: Choice
    settings: IngestSettings | None = None

    def observe(
        self, settings: IngestSettings, state: RobotState, image: bool = False
    ) -> Observation:
        if self.settings:
            settings = self.settings.model_copy(update={"garment_colors": settings.garment_colors})
        view = self.camera.observe(settings, state, image)
        garment = self.choose(Layout.of(view, self.cell))
        if np.array_equal(garment, view.garment):
            return view
        pieces = pieces_in(view)
        foreign = None if view.foreign is None else view.foreign & garment
        return replace(view, garment=garment, pieces=pieces, foreign=foreign)


@dataclass(frozen=True)
class Briefed:
    """A `Preparer` that is also told what was done to the garment `before`."""

    preparer: Preparer
    before: Sequence[Preparation]

    def prepare(
        self, task: Task, observation: Observation, aim: Aim, done: Sequence[Preparation]
    ) -> Preparation:
        return self.preparer.prepare(task, observation, aim, [*self.before, *done])


class Continuing:
    """An `Executor` that does not begin afresh, and so still knows of cloth outside a fold's crop.

    Its watch would otherwise take the pile for something that has come into the workspace.
    """

    def __init__(self, executor: Executor) -> None:
        self.begin = self.state = executor.state
        self.check, self.execute = executor.check, executor.execute
        self.roll_back, self.home = executor.roll_back, executor.home
        if isinstance(executor, AvoidsObstacles):
            self.see = executor.see
        if isinstance(executor, SpreadsCloth):
            self.allow_span = executor.allow_span


class Counting:
    """A `Preparer` that ends the fold if what was taken for one garment comes apart into two."""

    def __init__(self, preparer: Preparer, cell: Cell) -> None:
        self._preparer, self._cell = preparer, cell
        self.saw_two = False

    def prepare(
        self, task: Task, observation: Observation, aim: Aim, done: Sequence[Preparation]
    ) -> Preparation:
        self.saw_two = len(Layout.of(observation, self._cell).loose) > 1
        if self.saw_two:
            raise FoldBackError(ErrorCode.FOREIGN_OBJECT, "two garments were lifted as one")
        return self._preparer.prepare(task, observation, aim, done)
