"""What one stage must do, and the cloth as it should lie before. Points are in flat coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Literal, Protocol, TypeAlias

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_garments.folds.creases import Crease, Stage
from foldback_garments.folds.expectation import footprint
from foldback_garments.outline import Outline, turned

MoveKind: TypeAlias = Literal[
    "sleeves",
    "long-sleeve",
    "first-half",
    "second-half",
    "sleeved-first-half",
    "sleeved-second-half",
    "ends",
    "drag",
    "flatten",
]
"""A first half turns one layer of the body over, and a second half turns several."""

_MAIN_LAYER = 0.65  # of the largest layer's area in a flap, from which a pinch must hold a layer
_UNCOVERED = 0.15  # of a flap, which one of its layers may leave bare
_ACROSS = 0.3  # the cosine under which two creases run across each other
_SIDE_MARGIN = 0.22  # of a side's width


class Laid(Protocol):
    """A garment that lies flat."""

    @property
    def shape(self) -> Outline: ...

    @property
    def centre(self) -> Array: ...

    @property
    def yaw(self) -> float: ...


def on_table(garment: Laid, flat: Array) -> Array:
    return turned(flat, garment.yaw) + garment.centre


@dataclass(frozen=True, eq=False)
class StageGoal:
    layers: Sequence[shapely.Geometry]
    """Before the stage, the lowest first."""
    stage: Stage
    """A drag has no creases."""
    drag: Array = field(default_factory=lambda: np.zeros(2))
    """How far the stage drags the garment."""
    dragged: Array = field(default_factory=lambda: np.zeros(2))
    """How far earlier stages have dragged it. The layers and the creases include that."""
    sleeves_in: bool = False
    turned_in: tuple[tuple[Crease, float], ...] = ()
    """The body's earlier creases, as they lay before any drag, each with its flap's width."""

    @classmethod
    def first(cls, outline: Array) -> "StageGoal":
        """Before any stage. It does nothing, and the first stage is its `then`."""
        return cls([shapely.Polygon(outline).buffer(0)], Stage(()))

    @cached_property
    def after(self) -> list[shapely.Geometry]:
        if self.drag.any():
            return list(shapely.transform(self.layers, lambda points: points + self.drag))
        return self.stage.fold_layers(self.layers)

    def then(self, step: Stage | Array) -> "StageGoal":
        """The next stage's: one of a strategy's, or a drag by (2,) so much."""
        dragged, sleeves_in = self.dragged + self.drag, self.sleeves_in or self.stage.sleeves
        turned_in = self.turned_in + tuple(
            (
                Crease(c.point - dragged, c.outward),
                c.beyond(shapely.get_coordinates(self.shape)).max(),
            )
            for c in self.stage.creases
            if not self.stage.sleeves
        )
        if not isinstance(step, Stage):
            return StageGoal(self.after, Stage(()), step, dragged, sleeves_in, turned_in)
        creases = tuple(Crease(c.point + dragged, c.outward) for c in step.creases)
        stage = Stage(creases, step.sleeves)
        return StageGoal(self.after, stage, np.zeros(2), dragged, sleeves_in, turned_in)

    @cached_property
    def shape(self) -> shapely.Polygon:
        return footprint(list(self.layers))

    @cached_property
    def flaps(self) -> tuple[Crease, ...]:
        """The creases. For a drag, a line across the middle, whose flap is the half that leads."""
        if self.stage.creases:
            return self.stage.creases
        middle = shapely.get_coordinates(self.shape.centroid)[0]
        return (Crease(middle, self.drag / np.linalg.norm(self.drag)),)

    @cached_property
    def _areas(self) -> Array:
        """(flaps, layers) how much of each layer is in each flap."""
        return np.array([[f.split(each)[1].area for each in self.layers] for f in self.flaps])

    @cached_property
    def _main_layers(self) -> list[list[shapely.Geometry]]:
        """For each flap, the layers that fill most of it."""
        chosen = (each >= _MAIN_LAYER * each.max() for each in self._areas)
        return [list(compress(self.layers, each)) for each in chosen]

    @cached_property
    def cores(self) -> list[shapely.Geometry]:
        """For each flap, where a pinch holds all its main layers, and keeps its sides shut."""
        return [
            shapely.intersection_all(main).buffer(0) - self._side_margins(flap)
            for flap, main in zip(self.flaps, self._main_layers, strict=True)
        ]

    def _side_margins(self, flap: Crease) -> shapely.Geometry:
        """The outer part of each narrow side that was turned in, and runs along this flap.

        Held there, by its own crease, a side falls open in the air.
        """
        outline, margins = shapely.get_coordinates(self.shape), []
        for side, width in self.turned_in:
            across = abs(side.outward @ flap.outward) < _ACROSS
            if across and width < _MAIN_LAYER * np.ptp(side.beyond(outline)):
                inner = side.point + self.dragged - _SIDE_MARGIN * width * side.outward
                margins.append(Crease(inner, side.outward).split(self.shape)[1])
        return shapely.union_all(margins)

    @cached_property
    def flap_layers(self) -> int:
        """Its main layers, or more if narrow ones lie side by side across nearly all of it."""
        cloth, flap = self._areas[0].sum(), self.flaps[0].split(self.shape)[1].area
        return max(len(self._main_layers[0]), int(cloth / (flap + 1e-9) + _UNCOVERED))

    @cached_property
    def stack_under_flap(self) -> float:
        """The mean number of layers that the first flap is laid on. It is 0 for a drag."""
        if not self.stage.creases:
            return 0.0
        crease = self.flaps[0]
        laid = shapely.transform(crease.split(self.shape)[1], crease.mirror).buffer(0)
        return float(
            shapely.area(shapely.intersection(self.layers, laid)).sum() / (laid.area + 1e-9)
        )

    @property
    def kind(self) -> MoveKind:
        creases = len(self.stage.creases)
        if not creases:
            return "drag"
        if self.stage.sleeves:
            return "sleeves" if creases == 2 else "long-sleeve"
        if creases == 2:
            return "ends"
        if self.flap_layers == 1:
            return "sleeved-first-half" if self.sleeves_in else "first-half"
        return "sleeved-second-half" if self.sleeves_in else "second-half"

    def apply(self, points: Array) -> Array:
        """Where the stage takes flat points."""
        return self.stage.fold(points) + self.drag
