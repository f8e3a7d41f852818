"""The kinds of garment that the simulated cell can lay out, and the drawing of one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Array
from foldback_sim.garment import Garment, rotation_2d
from foldback_sim.rectangles import rectangle, towel_strategies
from foldback_sim.scene import Scene
from foldback_sim.strategy import Strategy

_CENTRE = np.array([0.68, 0.0])
_CENTRE_RADIUS = 0.06
_LEAST_CONTRAST = 0.25


@dataclass(frozen=True)
class Category:
    """Pairs are the least and greatest value drawn, in metres or degrees."""

    shape: Callable[[float, float, np.random.Generator], tuple[Array, Array]]
    """From a width and length to the flat outline and landmarks."""
    strategies: Callable[[Garment], list[Strategy]]
    """Those that are valid for the garment as it lies."""
    width: tuple[float, float]
    length: tuple[float, float]
    turn: tuple[float, float]
    bending_length: tuple[float, float]
    friction: tuple[float, float] = (0.6, 0.9)
    usual_yaw: float = 0.0


CATEGORIES = {
    "towel": Category(
        rectangle,
        towel_strategies,
        width=(0.28, 0.42),
        length=(0.45, 0.65),
        turn=(-180, 180),
        bending_length=(0.026, 0.036),
    ),
}


def category_named(name: str) -> Category:
    if name not in CATEGORIES:
        raise FoldBackError(
            ErrorCode.UNKNOWN_GARMENT,
            f"unknown garment {name[:100]!r}; the simulated cell has {', '.join(CATEGORIES)}",
        )
    return CATEGORIES[name]


def draw_table_color(scene: Scene) -> Array:
    """RGB 0..1: anything from near black to near white, mildly tinted."""
    rng = scene.random("table")
    return np.clip(rng.uniform(0.15, 0.85) + rng.uniform(-0.15, 0.15, 3), 0, 1)


def draw_garment(scene: Scene) -> Garment:
    """The scene's garment. Giving its size or turn leaves every other draw as it was."""
    category, rng = category_named(scene.garment), scene.random("garment")
    size = rng.uniform(*category.width), rng.uniform(*category.length)
    turn = rng.uniform(*category.turn)
    offset = rotation_2d(rng.uniform(0, 2 * np.pi))[:, 0] * _CENTRE_RADIUS * np.sqrt(rng.random())
    colors = rng.random((64, 3))
    contrast = np.linalg.norm(colors - draw_table_color(scene), axis=1)
    return Garment(
        *category.shape(*(scene.size or size), rng),
        centre=_CENTRE + offset,
        yaw=np.radians(category.usual_yaw + (turn if scene.rotate is None else scene.rotate)),
        bending_length=rng.uniform(*category.bending_length),
        friction=rng.uniform(*category.friction),
        colors=colors[contrast > _LEAST_CONTRAST][:2],
        stripes=np.eye(3)[rng.integers(3), :2] * rng.uniform(8, 25),
    )
