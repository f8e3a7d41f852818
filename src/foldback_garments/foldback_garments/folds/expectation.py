"""What a plan's stages should make of a flat outline.

Its creases are those that were `meant`, or else they are read from its picks and places.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from foldback_core.key_actions import find_key_actions
from foldback_core.settings import KeyActionSettings
from foldback_core.types import GRIPPER, Actions, Array
from foldback_garments.folds.creases import Crease, Stage
from foldback_garments.outline import largest_part, turned

_ONE_FLAP = np.cos(np.radians(45))
_LEAST_CARRY = 0.02  # m
_LEAST_AHEAD = 0.2  # of the cloth; a hand with less ahead of it pulls, and does not fold
_SEAM = 0.002
_TAILS = (0.035, 0.09)
"""How far beyond two hands a tail or a collar reaches. Less is only their grip on an edge."""


class Carry(NamedTuple):
    pick: Array
    place: Array
    """Or where the hand is, if it has not let go."""

    @property
    def forward(self) -> Array:
        return (self.place - self.pick) / np.linalg.norm(self.place - self.pick)


def carries_of(actions: Actions) -> Iterator[list[Carry]]:
    """Those of each Pick."""
    for key in find_key_actions(actions, KeyActionSettings()):
        carries = []
        for arm, step in zip(key.arms, key.steps, strict=True) if key.kind == "pick" else ():
            opened = np.flatnonzero(actions[step:, arm, GRIPPER] < 0.5)
            pick, place = actions[[step, step + opened[0] if len(opened) else -1], arm, :2]
            if np.linalg.norm(place - pick) > _LEAST_CARRY:
                carries.append(Carry(pick, place))
        if carries:
            yield carries


def creases_of(carries: list[Carry]) -> list[Crease]:
    if len(carries) == 2 and carries[0].forward @ carries[1].forward > _ONE_FLAP:
        picks, places = (
            np.mean([getattr(c, end) for c in carries], 0) for end in ("pick", "place")
        )
        return [Crease.bringing(picks, places)]
    return [Crease.bringing(carry.pick, carry.place) for carry in carries]


def _joined(layers: list[shapely.Geometry]) -> shapely.Polygon:
    """With a seam around it. Layers share edges but for rounding, which GEOS survives on a grid."""
    grown = shapely.buffer(layers, _SEAM, join_style="bevel")
    return largest_part(shapely.union_all(grown, grid_size=1e-7))


def footprint(layers: list[shapely.Geometry]) -> shapely.Polygon:
    return largest_part(_joined(layers).buffer(-_SEAM, join_style="mitre"))


@dataclass(frozen=True, eq=False)
class Expectation:
    """The fields are those of an `Inspection`."""

    flat: Array
    creases: Array
    meant: Array = field(default_factory=lambda: np.zeros((0, 2, 2)))

    @cached_property
    def layers(self) -> list[shapely.Geometry]:
        stage = Stage(tuple(Crease(*crease) for crease in self.creases))
        return stage.fold_layers([shapely.Polygon(self.flat).buffer(0)])

    @cached_property
    def shape(self) -> shapely.Polygon:
        return _joined(self.layers)

    def moved(self, turn: float, shift: Array) -> "Expectation":
        """Turned about the origin of `base`, and then shifted."""
        lines = (
            turned(each, turn) + np.outer((1, 0), shift) for each in (self.creases, self.meant)
        )
        return Expectation(turned(self.flat, turn) + shift, *lines)

    def folds(self, carries: list[Carry]) -> bool:
        """Whether they turn cloth over. If not, they drag it, or pull a corner flat."""
        ahead = [Crease(c.pick, c.forward).split(self.shape)[1].area for c in carries]
        return min(ahead) > _LEAST_AHEAD * self.shape.area

    def without_tail(self, carries: list[Carry]) -> "Expectation":
        """Less a shirt's tail or collar that lies beyond both hands, and so may flop back."""
        if len(carries) != 2 or len(creases_of(carries)) != 1:
            return self
        across = turned(carries[1].pick - carries[0].pick, np.pi / 2)
        outward = -np.sign(across @ carries[0].forward) * across / np.linalg.norm(across)
        line = Crease(carries[0].pick, outward)
        edges = self.flat, shapely.get_coordinates(self.shape)
        if not all(_TAILS[0] < line.beyond(edge).max() < _TAILS[1] for edge in edges):
            return self
        kept = largest_part(line.split(shapely.Polygon(self.flat).buffer(0))[0])
        return replace(self, flat=shapely.get_coordinates(kept)[:-1])

    def after(self, carries: list[Carry]) -> "Expectation":
        if self.folds(carries):
            creases = [(crease.point, crease.outward) for crease in creases_of(carries)]
            meant = self.meant[len(self.creases) :][: len(creases)]
            made = meant if len(meant) == len(creases) else creases
            return replace(self, creases=np.concatenate([self.creases, made]))
        if len(carries) == 2 or len(self.creases):
            return self.moved(0.0, np.mean([c.place - c.pick for c in carries], axis=0))
        # The corner comes to lie where the hand lets go.
        shape, corner = shapely.Polygon(self.flat).buffer(0), shapely.Point(carries[0].place)
        near = shape & corner.buffer(2 * np.linalg.norm(carries[0].place - carries[0].pick))
        mended = largest_part(shape | (near | corner.buffer(_LEAST_CARRY / 2)).convex_hull)
        return replace(self, flat=shapely.get_coordinates(mended)[:-1])
