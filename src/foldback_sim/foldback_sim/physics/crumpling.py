"""Making a heap of a flat garment, as a person does who picks it up and lets it down."""

from typing import Protocol

import numpy as np

from foldback_core.cell import TABLE_Z
from foldback_core.types import Array

MOST_COVER = 0.5
"""The share of its flat area that a heap covers."""
_CLEARANCE, _RISE_SPEED, _FALL_SPEED, _TICK = 0.05, 0.6, 0.4, 0.02
_LET_GO_HEIGHT, _SWAY = 0.05, 0.04
_TRIES = 4


class Liftable(Protocol):
    flat: Array
    vertices: Array

    @property
    def cover(self) -> float: ...
    def pinch(self, hand: int, tip: Array, closing_axis: Array) -> Array: ...
    def release(self, hand: int) -> None: ...
    def advance(self, seconds: float, tips: Array) -> None: ...
    def settle(self, tips: Array) -> None: ...


def move_fingertip(cloth: Liftable, start: Array, stop: Array, speed: float) -> None:
    """In a straight line, with whatever it holds."""
    for tip in np.linspace(start, stop, int(np.linalg.norm(stop - start) / speed / _TICK) + 1):
        cloth.advance(_TICK, np.stack([tip, tip]))


def crumple(cloth: Liftable, rng: np.random.Generator) -> None:
    """Lift it clear of the table by a random point, and let it down about where its middle was."""
    middle = cloth.vertices[:, :2].mean(axis=0)
    for _ in range(_TRIES):
        held = rng.integers(len(cloth.flat))
        tip = cloth.vertices[held].copy()
        length = np.linalg.norm(cloth.flat - cloth.flat[held], axis=1).max()
        top = np.array([*middle, TABLE_Z + length + _CLEARANCE])
        low = np.array([*(middle + rng.normal(0, _SWAY, 2)), TABLE_Z + _LET_GO_HEIGHT])
        cloth.pinch(0, tip, np.array([0.0, 1.0, 0.0]))
        move_fingertip(cloth, tip, top, _RISE_SPEED)
        move_fingertip(cloth, top, low, _FALL_SPEED)
        cloth.release(0)
        cloth.settle(np.stack([low, low]))
        if cloth.cover <= MOST_COVER:
            return
