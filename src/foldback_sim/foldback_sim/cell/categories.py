"""The kinds of garment that the simulated cell can lay out, and the drawing of one."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.extras import require
from foldback_core.types import Array
from foldback_sim.cell.garment import Garment, rotation_2d
from foldback_sim.cell.wrinkles import Wrinkle
from foldback_sim.outlines import Cut
from foldback_sim.pants import pants, pants_strategies
from foldback_sim.physics.mesh import Material
from foldback_sim.rectangles import flattening, napkin_strategies, rectangle, towel_strategies
from foldback_sim.scene import Scene
from foldback_sim.strategy import Strategy
from foldback_sim.tops import LONG_TSHIRT, SHIRT, TSHIRT, top_strategies

_CENTRE = np.array([0.68, 0.0])
_CENTRE_RADIUS = 0.06
_LEAST_CONTRAST = 0.25
_NEARLY_SQUARE = np.array([0.95, 1.05])


@dataclass(frozen=True)
class Category:
    """Pairs are the least and greatest value drawn, in metres."""

    shape: Callable[[float, float, Cut], tuple[Array, Array]]
    """From a width and length to the flat outline and landmarks."""
    strategies: Callable[[Garment], list[Strategy]]
    """Those that are valid for the garment as it lies."""
    width: tuple[float, float]
    length: tuple[float, float] | None
    """None for about the width."""
    turn: float
    """The most that it is turned from `usual_yaw`, in degrees."""
    bending_length: tuple[float, float]
    resilience: float = 0.75
    give: float = 3e-5
    friction: tuple[float, float] = (0.6, 0.9)
    usual_yaw: float = 0.0
    wrinkles: bool = False
    """Whether it may start wrinkled, at one of its first four landmarks."""


_TSHIRT = Category(
    TSHIRT,
    top_strategies,
    width=(0.48, 0.68),
    length=(0.38, 0.52),
    turn=35,
    bending_length=(0.036, 0.042),
    usual_yaw=-90,
)
CATEGORIES = {
    "napkin": Category(
        rectangle,
        napkin_strategies,
        width=(0.28, 0.46),
        length=None,
        turn=180,
        bending_length=(0.030, 0.038),
        resilience=5.0,
        give=1e-4,
        wrinkles=True,
    ),
    "towel": Category(
        rectangle,
        towel_strategies,
        width=(0.28, 0.42),
        length=(0.45, 0.65),
        turn=180,
        bending_length=(0.026, 0.036),
        resilience=5.0,
        give=1e-4,
        wrinkles=True,
    ),
    "pants": Category(
        pants,
        pants_strategies,
        width=(0.30, 0.45),
        length=(0.50, 0.70),
        turn=35,
        bending_length=(0.034, 0.044),
        usual_yaw=-45,
    ),
    "tshirt": _TSHIRT,
    "shirt": replace(_TSHIRT, shape=SHIRT, bending_length=(0.040, 0.046), friction=(0.5, 0.75)),
    "long-tshirt": replace(_TSHIRT, shape=LONG_TSHIRT, width=(0.70, 0.90), turn=20),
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
    if scene.physics == "mujoco":
        require("mujoco", "mujoco")
    category, rng = category_named(scene.garment), scene.random("garment")
    cut, width = Cut(rng, scene.cut == "unusual"), rng.uniform(*category.width)
    length = rng.uniform(*(category.length or width * _NEARLY_SQUARE))
    turn = rng.uniform(-category.turn, category.turn)
    offset = rotation_2d(rng.uniform(0, 2 * np.pi))[:, 0] * _CENTRE_RADIUS * np.sqrt(rng.random())
    colors = rng.random((64, 3))
    contrast = np.linalg.norm(colors - draw_table_color(scene), axis=1)
    garment = Garment(
        *category.shape(*(scene.size or (width, length)), cut),
        centre=_CENTRE + offset,
        yaw=np.radians(category.usual_yaw + (turn if scene.rotate is None else scene.rotate)),
        material=Material(
            cut.between(*category.bending_length),
            category.resilience,
            category.give,
            cut.between(*category.friction),
        ),
        colors=np.vstack([colors[contrast > _LEAST_CONTRAST][:2], colors[-1]]),
        stripes=np.eye(3)[rng.integers(3), :2] * rng.uniform(8, 25),
        print_radius=rng.uniform(-0.07, 0.07),
        physics=scene.physics,
    )
    if scene.start == "flat":
        return garment
    if not category.wrinkles:
        able = " and ".join(name for name, other in CATEGORIES.items() if other.wrinkles)
        raise bad_input(f"a {scene.garment} cannot start wrinkled; only {able} can")
    wrinkle = Wrinkle.draw(garment.landmarks[:4], garment.material.bending_length, rng)
    return replace(garment, wrinkle=wrinkle)


def strategies_for(name: str, garment: Garment) -> list[Strategy]:
    """Those that are valid for the garment as it lies, each after flattening any wrinkle."""
    strategies = category_named(name).strategies(garment)
    if garment.wrinkle is None:
        return strategies
    first = flattening(garment, garment.wrinkle)
    return [replace(strategy, folds=(first, *strategy.folds)) for strategy in strategies]
