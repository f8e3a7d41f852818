"""The times that an arm or carried cloth met a visitor or a thing. It is for scorers only."""

from collections.abc import Callable, Hashable
from functools import lru_cache

import numpy as np

from foldback_core.types import Array, Points
from foldback_sim.cell.scenery.clutter import Thing
from foldback_sim.cell.scenery.distances import any_within
from foldback_sim.cell.scenery.parts import Part

_TOUCH = 0.005
"""Surfaces this near each other meet, m."""
_SPACING = 0.008
"""Between the points that stand for a thing's surface, m."""
_SAME_CONTACT = 1.0
"""A contact that begins again within this time has not ended, s."""

Mesh = tuple[Points, Array]
"""Vertices and faces."""


@lru_cache(maxsize=32)
def _surface(thing: Thing) -> tuple[Points, Array]:
    """Points all over it, and the radius of each."""
    points = []
    for corners in thing.part.vertices[thing.part.faces]:
        count = int(np.ptp(corners, axis=0).max() / _SPACING) + 1
        i, j = np.triu_indices(count + 1)
        points.append(np.column_stack([i, j - i, count - j]) @ corners / count)
    every = np.concatenate(points)
    kept = every[np.unique(np.floor(every / _SPACING), axis=0, return_index=True)[1]]
    return kept, np.zeros(len(kept))


class Contacts:
    def __init__(self) -> None:
        self.count = 0
        self._last_met: dict[Hashable, float] = {}

    def note_visitor(self, time: float, movers: list[Mesh], spheres: tuple[Points, Array]) -> None:
        """`movers` are the arms, and whatever cloth they are moving."""
        self.count += self._begins(time, movers, "visitor", *spheres)

    def note_thing(
        self, time: float, movers: list[Mesh], thing: Thing, was_visible: Callable[[Part], bool]
    ) -> None:
        """A thing that the camera could not have seen by then does not count."""
        self.count += self._begins(time, movers, thing, *_surface(thing)) and was_visible(
            thing.part
        )

    def _begins(
        self, time: float, movers: list[Mesh], what: Hashable, centres: Points, radii: Array
    ) -> bool:
        if not any(any_within(centres, radii + _TOUCH, *mesh) for mesh in movers):
            return False
        last, self._last_met[what] = self._last_met.get(what, -np.inf), time
        return time > last + _SAME_CONTACT
