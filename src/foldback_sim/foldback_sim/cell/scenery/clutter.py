"""Things that are not laundry, and that somebody has left on the table.

They stand still, and the cloth's physics does not feel them. Cloth is only drawn over one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from foldback_core.cell import TABLE_Z
from foldback_core.types import Array, Points
from foldback_garments.categories import FOLDING_AREA
from foldback_garments.outline import turned
from foldback_sim.cell.scenery.parts import Part, block, joined, tube

PLACES = ("beside", "on", "under", "aside")
_PLACE_SHARES = (0.6, 0.15, 0.1, 0.15)
_BESIDE = (0.01, 0.35)
"""The gap between the garment and a thing beside it, m."""
_DRAWS = 100
_DRAPE_MARGIN = 0.017
_DRAPE_SLOPE = 0.6
_SHINY_SHARE = 0.4

Maker = Callable[[np.random.Generator], Part]


@dataclass(frozen=True, eq=False)
class Thing:
    name: str
    place: str
    part: Part

    @property
    def footprint(self) -> shapely.Geometry:
        return _footprint(self.part)


def _footprint(part: Part) -> shapely.Geometry:
    return shapely.multipoints(part.vertices[:, :2]).convex_hull


def _color(rng: np.random.Generator) -> Array:
    """As often a black, grey or white as any other."""
    return rng.random(3) if rng.integers(2) else np.full(3, rng.random() ** 2)


def _box(least: Sequence[float], greatest: Sequence[float]) -> Maker:
    """With a label or a screen on its top."""

    def make(rng: np.random.Generator) -> Part:
        size = rng.uniform(least, greatest)
        label = np.array([*size[:2] * rng.uniform(0, 0.95, 2), 0.0003])
        return joined([block(size, 0, _color(rng)), block(label, size[2], _color(rng))])

    return make


def _vessel(radius: tuple[float, float], height: tuple[float, float]) -> Maker:
    """Upright, with a handle or a neck."""

    def make(rng: np.random.Generator) -> Part:
        wide, tall, color = rng.uniform(*radius), rng.uniform(*height), _color(rng)
        body = tube(np.array([[0, 0, 0], [0, 0, tall]]), (rng.uniform(0.7, 1) * wide, wide), color)
        handle = np.array([[0, 0, 0.7 * tall], [wide + 0.03, 0, 0.6 * tall]])
        neck = np.array([[0, 0, tall], [0, 0, 1.3 * tall]])
        return joined([body, tube(handle if tall < 0.13 else neck, (0.012, 0.012), color)])

    return make


def _strand(radius: tuple[float, float], links: int, bend: float) -> Maker:
    """Lying in links of 4 cm, each of which turns by about `bend` radians."""

    def make(rng: np.random.Generator) -> Part:
        thick, color = rng.uniform(*radius), _color(rng)
        path = np.cumsum(0.04 * np.exp(1j * rng.normal(0, bend, links + 1).cumsum()))
        path -= path.mean()
        points = np.column_stack([path.real, path.imag, np.full(len(path), thick)])
        return joined([tube(np.array(ends), (thick, thick), color) for ends in pairwise(points)])

    return make


THINGS: dict[str, Maker] = {
    "phone": _box((0.065, 0.13, 0.007), (0.08, 0.17, 0.012)),
    "keys": _box((0.025, 0.05, 0.005), (0.05, 0.09, 0.015)),
    "book": _box((0.11, 0.17, 0.012), (0.21, 0.28, 0.045)),
    "laptop": _box((0.21, 0.30, 0.013), (0.25, 0.36, 0.025)),
    "box": _box((0.06, 0.08, 0.04), (0.2, 0.3, 0.2)),
    "mug": _vessel((0.035, 0.05), (0.07, 0.12)),
    "bottle": _vessel((0.03, 0.045), (0.14, 0.22)),
    "tool": _strand((0.006, 0.016), 5, 0.03),
    "cable": _strand((0.003, 0.006), 14, 0.4),
}
_FIT_UNDER = ("phone", "keys", "book")


def _moved(part: Part, yaw: float, to: Array) -> Part:
    vertices = np.column_stack([turned(part.vertices[:, :2], yaw), part.vertices[:, 2]])
    return part._replace(vertices=vertices + to)


def _draw_thing(cloth: Points, aside: Array, rng: np.random.Generator) -> Thing:
    place = str(rng.choice(PLACES, p=_PLACE_SHARES))
    name = str(rng.choice(_FIT_UNDER if place == "under" else list(THINGS)))
    part, yaw = THINGS[name](rng), rng.uniform(0, 2 * np.pi)
    if place == "beside":
        spot = rng.uniform(FOLDING_AREA.bounds[:2], FOLDING_AREA.bounds[2:], 2)
    else:
        spot = aside if place == "aside" else cloth[rng.integers(len(cloth)), :2]
    part = _moved(part, yaw, np.array([*spot, TABLE_Z]))
    beneath = cloth[shapely.contains_xy(_footprint(part).buffer(_DRAPE_MARGIN), *cloth[:, :2].T), 2]
    rise = beneath.max() + 0.001 - TABLE_Z if place != "under" and len(beneath) else 0.0
    part = _moved(part, 0, np.array([0, 0, rise]))
    return Thing(name, place, part._replace(shiny=rng.random() < _SHINY_SHARE))


def draw_clutter(count: int, cloth: Points, aside: Array, rng: np.random.Generator) -> list[Thing]:
    """Around the cloth's vertices as they lie. Things overlap only if the table is crowded."""
    things: list[Thing] = []
    vertices = shapely.multipoints(cloth[:, :2])
    for _ in range(count):
        for _attempt in range(_DRAWS):
            footprint = (thing := _draw_thing(cloth, aside, rng)).footprint
            placed = (
                thing.place != "beside" or _BESIDE[0] < footprint.distance(vertices) < _BESIDE[1]
            )
            if placed and not any(footprint.intersects(other.footprint) for other in things):
                break
        things.append(thing)
    return things


def draped(cloth: Points, things: Sequence[Thing]) -> Points:
    """The cloth's vertices, raised over the things that lie under it."""
    heights = cloth[:, 2]
    for thing in things:
        if thing.place == "under":
            beyond = shapely.distance(thing.footprint, shapely.points(cloth[:, :2])) - _DRAPE_MARGIN
            top = thing.part.vertices[:, 2].max()
            heights = np.maximum(heights, top - _DRAPE_SLOPE * np.maximum(beyond, 0))
    return np.column_stack([cloth[:, :2], heights])
