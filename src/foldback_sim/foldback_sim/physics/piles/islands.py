"""An engine for several garments, which steps only those that move and those that they touch."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from foldback_core.types import Array
from foldback_sim.physics.engine import Pinches
from foldback_sim.physics.fabric import Fabric
from foldback_sim.physics.xpbd_engine import XpbdEngine

_TOUCHING = 0.03
"""Garments whose vertices are this near may touch before the next search, m."""
_SEARCH_ROUNDS = 4
_STILL_DISTANCE = 0.002
"""A garment has come to rest once no vertex has gone farther in `_STILL_ROUNDS`, m."""
_STILL_ROUNDS = 40
_SETTLING_ROUNDS = 200
"""Cloth that is left has fallen by then. Pressed layers may tremble for ever."""
_KEPT_ENGINES = 3

Island = tuple[int, ...]
"""The garments that are stepped together."""


def _spans(counts: Sequence[int]) -> list[Array]:
    return [np.arange(*ends) for ends in pairwise(np.cumsum([0, *counts]))]


def joined(fabrics: Sequence[Fabric]) -> Fabric:
    """One mesh, in which they can touch. Their `flat` places must not overlap."""
    counts = [len(each.flat) for each in fabrics]
    thickest = max(fabrics, key=lambda each: each.material.thickness)
    names = [name for name, value in thickest._asdict().items() if isinstance(value, np.ndarray)]
    whole: dict[str, Any] = {name: [getattr(each, name) for each in fabrics] for name in names}
    for name in ("triangles", "edges", "hinges"):
        whole[name] = [part + sum(counts[:index]) for index, part in enumerate(whole[name])]
    whole = {name: np.concatenate(parts) for name, parts in whole.items()}
    on_rim = np.concatenate([np.arange(len(each.edges)) >= len(each.hinges) for each in fabrics])
    for name in ("edges", "lengths"):
        whole[name] = whole[name][np.argsort(on_rim, kind="stable")]
    whole["solving_order"] = np.random.default_rng(0).permutation(len(on_rim)).astype(np.uint32)
    materials = (each.material for each in fabrics)
    surfaces = [(each.thickness, each.table_friction, each.cloth_friction) for each in materials]
    return thickest._replace(**whole, surfaces=np.repeat(surfaces, counts, 0).astype(np.float32))


def touch(one: Array, other: Array) -> bool:
    """Whether two garments' (V, 3) vertices are near enough to."""

    def near_box(points: Array, of: Array) -> Array:
        low, high = of.min(axis=0) - _TOUCHING, of.max(axis=0) + _TOUCHING
        return points[((points > low) & (points < high)).all(axis=1)]

    if not (len(one := near_box(one, other)) and len(other := near_box(other, one))):
        return False
    gaps = KDTree(one, balanced_tree=False).query(other, distance_upper_bound=_TOUCHING)[0]
    return bool(np.isfinite(gaps).any())


class IslandEngine:
    """An `Engine`. Its vertices are those of all the fabrics in turn."""

    round_seconds = XpbdEngine.round_seconds

    def __init__(self, fabrics: Sequence[Fabric]) -> None:
        self.vertices_of = _spans([len(each.flat) for each in fabrics])
        self._hinges_of = _spans([len(each.hinges) for each in fabrics])
        self._owners = np.repeat(range(len(fabrics)), [len(each.flat) for each in fabrics])
        self._velocities = np.zeros((len(self._owners), 4), np.float32)
        self._creases = np.zeros((sum(map(len, self._hinges_of)), 4), np.float32)

        @lru_cache(_KEPT_ENGINES)
        def engine_of(island: Island) -> tuple[XpbdEngine, Array, Array]:
            spans = self.vertices_of, self._hinges_of
            vertices, hinges = (np.concatenate([each[i] for i in island]) for each in spans)
            return XpbdEngine(joined([fabrics[i] for i in island])), vertices, hinges

        self._engine_of = engine_of
        self._still_at = np.zeros((len(self._owners), 3))
        self._still_for = np.full(len(fabrics), _STILL_ROUNDS)
        self._left_for = np.zeros(len(fabrics), int)
        """Rounds since each last moved, and since a hand last held it or what touches it."""
        self._searched = _SEARCH_ROUNDS
        """Rounds ago."""
        self.awake: Island = ()
        """Those that the last step moved."""

    def step(self, vertices: Array, pinches: Pinches, path: Array, rounds: int) -> None:
        held = np.arange(pinches.corners.shape[1]) < pinches.layers[:, None]
        in_hand = np.unique(self._owners[pinches.corners[held]]).tolist()
        if self._searched >= _SEARCH_ROUNDS or not set(in_hand) <= set(self.awake):
            self._search(in_hand, vertices)
        self._searched += rounds
        self._left_for += rounds
        if not self.awake:
            return
        engine, own, hinges = self._engine_of(self.awake)
        (velocities, creases), stepped = engine.memory, vertices[own]
        velocities[:], creases[:] = self._velocities[own], self._creases[hinges]
        corners = np.searchsorted(own, pinches.corners) * held[..., None]
        engine.step(stepped, pinches._replace(corners=corners), path, rounds)
        vertices[own], self._velocities[own], self._creases[hinges] = stepped, velocities, creases
        self._note_stillness(vertices, rounds)

    def halt(self) -> None:
        self._velocities[:] = 0

    def creases_of(self, garment: int) -> Array:
        """(H, 4), which may be written to."""
        own = self._hinges_of[garment]
        return self._creases[own[0] : own[-1] + 1]

    def wake(self, garment: int) -> None:
        self._still_for[garment] = self._left_for[garment] = 0
        self._searched = _SEARCH_ROUNDS

    def rest(self) -> None:
        """Every garment has settled."""
        self._still_for[:] = _STILL_ROUNDS

    def soften(self, hinges: Array, resilience: float) -> None:
        """No garment of a pile starts with a wrinkle."""

    def reset_creases(self) -> None:
        """Likewise."""

    def _search(self, in_hand: list[int], vertices: Array) -> None:
        self.awake = self._island_of(in_hand, vertices)
        for garment in self.awake:
            self.wake(garment)
        settling = (self._still_for < _STILL_ROUNDS) & (self._left_for < _SETTLING_ROUNDS)
        if settling.sum() > len(self.awake):
            self.awake = self._island_of(np.flatnonzero(settling).tolist(), vertices)
        self._searched = 0

    def _island_of(self, moving: list[int], vertices: Array) -> Island:
        island, parts = list(moving), [vertices[each] for each in self.vertices_of]
        for member in island:
            others = (i for i in range(len(parts)) if i not in island)
            island += [i for i in others if touch(parts[member], parts[i])]
        return tuple(sorted(island))

    def _note_stillness(self, vertices: Array, rounds: int) -> None:
        for garment in self.awake:
            own = self.vertices_of[garment]
            self._still_for[garment] += rounds
            if np.abs(vertices[own] - self._still_at[own]).max() > _STILL_DISTANCE:
                self._still_at[own], self._still_for[garment] = vertices[own], 0
