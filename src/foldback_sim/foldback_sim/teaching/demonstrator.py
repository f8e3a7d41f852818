"""A scripted folder that reads the cloth's true state. It makes demonstrations and references."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_core.types import LEFT, POSITION, RIGHT, Actions, Array, Hands
from foldback_garments.routes.goals import StageGoal
from foldback_garments.routes.grips import grip_near, inner_ring
from foldback_garments.routes.moves import Move, Route
from foldback_garments.routes.paths import PICK_Z, Ends, Shapes, searched_shapes
from foldback_sim.cell.garment import Garment

_LOOSE_INSET = 0.02  # m from the edge, where a corner that is out of place is picked
_LOCAL_RADIUS = 0.025
_LOOSE_VERTICES = 6
_ON_TOP_THICKNESSES = 1.2
"""Cloth that is this many of its thicknesses over the table lies on another layer."""
_ABOVE_LOWER_LAYER = 0.0045
"""A fingertip this far over a layer's middle leaves it on the table."""


class ClothState(Protocol):
    """What the demonstrator reads of cloth."""

    flat: Array
    vertices: Array


def with_corner_mended(garment: Garment, route: Route) -> Route:
    """If a corner is out of place, the hand on its side first lays it flat."""
    goal = StageGoal.first(garment.outline)
    if not garment.wrinkle or (ring := inner_ring(goal.shape, _LOOSE_INSET)).is_empty:
        return route
    grip = grip_near(ring, garment.wrinkle.corner)
    arm = LEFT if garment.on_table(grip.point())[1] > 0 else RIGHT
    return replace(route, moves=(Move("flatten", goal, {arm: grip}), *route.moves))


class Demonstrator:
    """With `rng`, it sometimes picks beside the best place, as a retry must."""

    def __init__(
        self,
        garment: Garment,
        cloth: ClothState,
        route: Route,
        rng: np.random.Generator | None,
        shapes: Shapes | None = None,
    ) -> None:
        self._garment, self._cloth, self._route, self._rng = garment, cloth, route, rng
        self._shapes = shapes or searched_shapes()

    def stages(self, hands: Hands, first: int = 0) -> Iterator[Actions]:
        """Each stage's actions. Execute one before asking for the next, which looks again."""
        tips, ideal = hands[:, POSITION], self._cloth.flat
        for index, move in enumerate(self._route.moves):
            if index >= first:
                picks = move.picks(self._rng)
                ends = {arm: self._ends(move, ideal, pick) for arm, pick in picks.items()}
                actions = move.actions(tips, ends, self._shapes)
                tips = actions[-1, :, POSITION]
                yield actions
            ideal = move.apply(ideal)

    def _ends(self, move: Move, ideal: Array, pick: Array) -> Ends:
        """Where a hand really picks, and the mirror image that it is to cover."""
        if move.kind == "flatten":
            return Ends(self._locate_loose(pick), self._garment.on_table(pick))
        found = self._locate(ideal, pick)
        if move.kind == "drag":
            mirror = found + self._garment.on_table(move.goal.drag) - self._garment.centre
        else:
            mirror = self._locate(ideal, move.apply(pick))
        return Ends(np.array([*found, PICK_Z]), mirror)

    def _locate(self, ideal: Array, point: Array) -> Array:
        """Where the cloth really is, at a point of the perfectly folded garment."""
        squared = ((ideal - point) ** 2).sum(axis=1)
        weights = np.exp((squared.min() - squared) / _LOCAL_RADIUS**2)
        drifts = self._cloth.vertices[:, :2] - self._garment.on_table(ideal)
        return self._garment.on_table(point) + np.average(drifts, axis=0, weights=weights)

    def _locate_loose(self, point: Array) -> Array:
        """Where to pinch a flat point of a corner that is out of place, and nothing beneath it."""
        flat, thickness = self._cloth.flat, self._garment.material.thickness
        near = np.argsort(np.linalg.norm(flat - point, axis=1))[:_LOOSE_VERTICES]
        design = np.column_stack([flat[near] - point, np.ones(len(near))])
        found = np.linalg.lstsq(design, self._cloth.vertices[near], rcond=None)[0][2]
        on_top = found[2] - TABLE_Z > _ON_TOP_THICKNESSES * thickness
        found[2] = TABLE_Z + thickness / 2 + _ABOVE_LOWER_LAYER if on_top else PICK_Z
        return found
