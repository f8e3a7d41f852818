"""A garment's frame, with its outline and the stages of the fold that it is to get."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.categories import LANDMARKS, Family
from foldback_garments.folds.creases import Crease, Stage
from foldback_garments.outline import Outline, turned
from foldback_garments.routes.goals import Laid, StageGoal
from foldback_policy.network.frame import UNSCALED, GarmentFrame

FAMILIES: tuple[Family, ...] = tuple(LANDMARKS)
_EDGE_TOLERANCE = 0.002  # m
_STAGE_NUMBERS = 12  # how many creases, whether they are sleeves', the drag, and two creases


@dataclass(frozen=True, eq=False)
class Lying:
    """A `Laid`."""

    shape: Outline
    centre: Array
    yaw: float

    @classmethod
    def simplified(cls, shape: Outline, centre: Array, yaw: float) -> "Lying":
        """With as few points as draw its edge. A rectangle's are its corners."""
        if shape.family == "rectangle":
            points = np.array([*shape.landmarks.values()])
        else:
            points = shapely.get_coordinates(
                shapely.Polygon(shape.points).simplify(_EDGE_TOLERANCE)
            )
            points = points[:-1]
        return cls(Outline(shape.category, points, shape.landmarks), centre, yaw)


def _numbers(goal: StageGoal) -> Array:
    lines = [(*(c.point - goal.dragged), *c.outward) for c in goal.stage.creases]
    numbers = np.concatenate([[len(lines), goal.stage.sleeves], goal.drag, *lines])
    return np.pad(numbers, (0, _STAGE_NUMBERS - len(numbers)))


@lru_cache(maxsize=4)
def _goals(edge: bytes, stages: bytes) -> tuple[StageGoal, ...]:
    goals = [StageGoal.first(np.frombuffer(edge).reshape(-1, 2))]
    for count, sleeves, *numbers in np.frombuffer(stages).reshape(-1, _STAGE_NUMBERS):
        drag, lines = np.array(numbers[:2]), np.reshape(numbers[2:], (2, 2, 2))[: int(count)]
        stage = Stage(tuple(Crease(*line) for line in lines), bool(sleeves))
        goals.append(goals[-1].then(stage if count else drag))
    return tuple(goals[1:])


@dataclass(frozen=True, eq=False)
class FoldFrame(GarmentFrame):
    """Its coordinates are the garment's flat ones."""

    family: Family
    edge: Array
    stages: Array
    """(S, `_STAGE_NUMBERS`)"""
    overshoots: tuple[float, float] = (0.0, 0.0)
    """How much too far each hand would lay a flap in this cell, which the plan allows for, m."""

    @classmethod
    def of(cls, garment: Laid, goals: Sequence[StageGoal], table: Array) -> "FoldFrame":
        family, edge = garment.shape.family, garment.shape.points
        frame = cls(garment.centre, garment.yaw, UNSCALED, table, family, edge, np.zeros(0))
        return frame.with_goals(goals)

    @classmethod
    def unpack(cls, values: Array) -> "FoldFrame":
        box, (family, count, left, right), rest = (
            GarmentFrame.unpack(values),
            *np.split(values[cls.PACKED :], [4]),
        )
        stages, edge = np.split(rest, [int(count) * _STAGE_NUMBERS])
        own = FAMILIES[int(family)], edge.reshape(-1, 2), stages.reshape(-1, _STAGE_NUMBERS)
        return cls(box.centre, box.yaw, box.size, box.table, *own, (left, right))

    def with_goals(self, goals: Sequence[StageGoal]) -> "FoldFrame":
        return replace(self, stages=np.array([_numbers(goal) for goal in goals]))

    def pack(self) -> Array:
        """Folds' logs keep this, and `learn` reads it from old ones too."""
        counts = FAMILIES.index(self.family), len(self.stages)
        return np.concatenate([super().pack(), counts, self.overshoots, *self.stages, *self.edge])

    @property
    def goals(self) -> tuple[StageGoal, ...]:
        return _goals(self.edge.astype(float).tobytes(), self.stages.astype(float).tobytes())

    def creases_from(self, stage: int) -> Array:
        ahead = self.goals[stage:]
        lines = [
            (crease.point - goal.dragged + ahead[0].dragged, crease.outward)
            for goal in ahead
            for crease in goal.stage.creases
        ]
        return turned(np.reshape(lines, (-1, 2, 2)), self.yaw) + np.outer((1, 0), self.centre)
