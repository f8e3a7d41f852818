"""A route: the moves by which two hands follow a strategy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from foldback_core.types import Actions, Array
from foldback_garments.folds.creases import Crease, Strategy
from foldback_garments.outline import Outline
from foldback_garments.routes.grips import Grip
from foldback_garments.routes.paths import Ends, MoveKind, Shapes, stage_actions


class LooseCorner(Protocol):
    @property
    def corner(self) -> Array:
        """Where it belongs, in flat coordinates."""

    def shape(self, flat: Array) -> tuple[Array, Array]:
        """Where (V, 2) flat points lie, and their heights."""


class Laid(Protocol):
    """A garment that lies flat, but for any `wrinkle`."""

    @property
    def shape(self) -> Outline: ...

    @property
    def centre(self) -> Array: ...

    @property
    def yaw(self) -> float: ...

    @property
    def wrinkle(self) -> LooseCorner | None: ...

    def on_table(self, flat: Array) -> Array: ...


@dataclass(frozen=True, eq=False)
class Move:
    """One stage, as the arms make it."""

    kind: MoveKind
    grips: Mapping[int, Grip]
    creases: Mapping[int, Crease] = field(default_factory=dict)
    """Each arm's. A drag has none."""
    shift: Array = field(default_factory=lambda: np.zeros(2))
    """How far a drag moves the garment, in flat coordinates."""
    further: float = 0.0
    """How far beyond their usual places the hands go."""

    @property
    def one_flap(self) -> bool:
        return len(set(self.creases.values())) < 2

    @property
    def holds_its_flaps(self) -> bool:
        """False if a grip lies short of its crease, as on a flap too narrow to pinch."""
        return all(
            crease.beyond(self.grips[arm].point()) > 0 for arm, crease in self.creases.items()
        )

    def actions(self, tips: Array, ends: Mapping[int, Ends], shapes: Shapes) -> Actions:
        """See `stage_actions`."""
        parting = self.kind == "long-sleeve" and len(ends) == 2
        shape = shapes[self.kind]
        shape = shape.model_copy(update={"shortfall": shape.shortfall - self.further})
        return stage_actions(tips, ends, shape, self.one_flap, parting)

    def apply(self, points: Array) -> Array:
        """Where it takes flat points."""
        for crease in dict.fromkeys(self.creases.values()):
            points = crease.fold(points)
        return points + self.shift


@dataclass(frozen=True, eq=False)
class Route:
    strategy: Strategy
    moves: tuple[Move, ...]
