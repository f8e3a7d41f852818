"""The simulated table: its size and its surface."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from foldback_core.types import Array
from foldback_sim.cell.noise import blotches
from foldback_sim.cell.scenery.photos import photos_in, surface_in
from foldback_sim.scene import Scene

SURFACES = ("plain", "wood", "carpet", "mat")
_TEXEL = 0.003
_LEAST = np.array([[0.10, -0.95], [1.12, 0.67]])
_GREATEST = np.array([[0.23, -0.67], [1.45, 0.95]])
"""The ranges of its two corners' x and y. Every table holds the whole folding area."""
_FOR_LAUNDRY = np.array([[-0.12, -0.70], [0.0, 0.35]])
"""Added to those, to hold a pile, a stack and the rejects beside that area."""
_GREY = (0.15, 0.85)
_TINT = (-0.15, 0.15)
_DARK_WOOD = np.array([0.25, 0.14, 0.08])
_PALE_WOOD = np.array([0.87, 0.76, 0.58])
_PLANK_WIDTH = (0.06, 0.25)
_MAT_INSET = (0.0, 0.2)
"""From each of the table's edges, m."""
_MAT_SQUARE = (0.03, 0.1)
_GLOSSY_SHARE = 0.3
"""Of the tables that are not carpeted, those that mirror a lamp."""


@dataclass(frozen=True, eq=False)
class Table:
    low: Array
    high: Array
    """(2,) the x and y of its corners."""
    image: Array
    """(X, Y, 3) RGB 0..1, from `low` to `high`."""
    glossy: bool


def _random(scene: Scene, purpose: str) -> np.random.Generator:
    """The table stays as one garment follows another."""
    seed = scene.seed if scene.table_seed is None else scene.table_seed
    return scene.model_copy(update={"seed": seed}).random(purpose)


def _surface_kind(scene: Scene) -> str:
    return str(_random(scene, "table's surface").choice(SURFACES))


def _tinted_grey(rng: np.random.Generator) -> Array:
    return np.clip(rng.uniform(*_GREY) + rng.uniform(*_TINT, 3), 0, 1)


def draw_table_color(scene: Scene) -> Array:
    """RGB 0..1, on average: a wood's, or anything from near black to near white, mildly tinted."""
    rng = _random(scene, "table")
    if _surface_kind(scene) == "wood":
        return _DARK_WOOD + rng.random() * (_PALE_WOOD - _DARK_WOOD)
    return _tinted_grey(rng)


def draw_photo(scene: Scene, of_table: bool = False) -> Path | None:
    """The scene's photograph. A table and its first garment come from the same one."""
    if not scene.photos:
        return None
    photos = photos_in(Path(scene.photos))
    rng = _random(scene, "photo") if of_table else scene.random("photo")
    return photos[rng.integers(len(photos))]


def _wood(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Brightness, with the grain along the second axis."""
    plank = (np.arange(shape[0]) * _TEXEL / rng.uniform(*_PLANK_WIDTH)).astype(int)
    tones = rng.normal(0, rng.uniform(0, 0.12), plank[-1] + 1)[plank]
    joints = rng.uniform(0, 0.4) * (np.diff(plank, prepend=0) > 0)
    grain = blotches(shape, np.array([1.5, 60]), rng) + blotches(shape, np.array([8, 150]), rng)
    return 1 + (tones - joints)[:, None] + rng.uniform(0.04, 0.14) * grain


def _carpet(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Brightness: a pile, worn patches, and on half of them a figure."""
    pile = rng.uniform(0.04, 0.2) * blotches(shape, rng.uniform(1, 3), rng)
    wear = rng.uniform(0, 0.08) * blotches(shape, 40, rng)
    figure = blotches(shape, rng.uniform(6, 25), rng) > rng.uniform(0, 0.8)
    return 1 + pile + wear + rng.uniform(-0.4, 0.4) * rng.integers(2) * figure


def _mat(shape: tuple[int, ...], color: Array, rng: np.random.Generator) -> Array:
    """RGB: a ruled mat, with the table showing around it."""
    image = np.empty((*shape, 3), np.float32)
    image[:] = _tinted_grey(rng)
    (near, far), (right, left) = 1 + (rng.uniform(*_MAT_INSET, (2, 2)) / _TEXEL).astype(int)
    mat, square = image[near:-far, right:-left], int(rng.uniform(*_MAT_SQUARE) / _TEXEL)
    mat[:] = color
    mat[::square] = mat[:, ::square] = color + rng.uniform(0, 0.6) * (rng.random(3) - color)
    return image


def _surface(scene: Scene, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    if photo := draw_photo(scene, of_table=True):
        tile = np.rot90(surface_in(photo), int(rng.integers(4)))
        return np.pad(tile, [(0, side) for side in (*shape, 0)], "symmetric")[
            : shape[0], : shape[1]
        ]
    kind, color = _surface_kind(scene), draw_table_color(scene).astype(np.float32)
    if kind == "plain":
        return color[None, None]
    if kind == "mat":
        return _mat(shape, color, rng)
    if kind == "carpet":
        return _carpet(shape, rng)[..., None] * color
    return (_wood(shape, rng) if rng.integers(2) else _wood(shape[::-1], rng).T)[..., None] * color


def draw_table(scene: Scene) -> Table:
    rng = _random(scene, "table's shape")
    low, high = rng.uniform(_LEAST, _GREATEST) + _FOR_LAUNDRY * bool(scene.pile)
    glossy = rng.random() < _GLOSSY_SHARE and _surface_kind(scene) != "carpet"
    image = _surface(scene, tuple(((high - low) / _TEXEL).astype(int)), rng)
    return Table(low, high, np.ascontiguousarray(image.clip(0, 1), np.float32), glossy)
