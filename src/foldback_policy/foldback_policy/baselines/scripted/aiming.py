"""A route for a recognised garment, aimed at where the camera sees its edge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import shapely

from foldback_core.types import (
    GARMENTS,
    POSITION,
    Actions,
    Array,
)
from foldback_garments.categories import CATEGORIES, LANDMARKS
from foldback_garments.folds.expectation import footprint
from foldback_garments.outline import Outline, turned
from foldback_garments.routes.choice import choose_route
from foldback_garments.routes.moves import Route
from foldback_garments.routes.paths import PICK_Z, Ends, searched_shapes
from foldback_policy.network.staged.template import STEPS


@dataclass(frozen=True, eq=False)
class Recognised:
    """As it first lay: a `Laid`."""

    shape: Outline
    centre: Array
    yaw: float
    wrinkle: None = None

    def on_table(self, flat: Array) -> Array:
        return turned(flat, self.yaw) + self.centre

    def pack(self) -> Array:
        head = [GARMENTS.index(self.shape.category), self.yaw]
        return np.concatenate(
            [head, self.centre, *self.shape.landmarks.values(), *self.shape.points]
        )

    @cached_property
    def route(self) -> Route:
        return choose_route(self)

    def before(self, stage: int) -> shapely.Polygon:
        """Its expected outline on the table."""
        moves = self.route.moves[:stage]
        shape = footprint(self.route.strategy.layers[sum(bool(move.creases) for move in moves)])
        shift = sum((move.shift for move in moves), np.zeros(2))
        return shapely.transform(shape, lambda flat: self.on_table(flat + shift))


@lru_cache(maxsize=2)
def unpacked(context: bytes) -> Recognised:
    (category, yaw), centre, *points = np.frombuffer(context).reshape(-1, 2)
    names = LANDMARKS[CATEGORIES[name := GARMENTS[int(category)]].family]
    shape = Outline(name, np.array(points[len(names) :]), dict(zip(names, points, strict=False)))
    return Recognised(shape, centre, float(yaw))


def aimed_actions(
    garment: Recognised,
    past: Actions,
    tips: Array,
    locate: Callable[[Array], Array],
    slides: Mapping[int, float],
    offsets: Array,
) -> Actions:
    """The stages that follow the whole ones of `past`. The first is aimed by the camera.

    `offsets` are the `hand_offsets`.
    """
    stages = [past]
    for move in garment.route.moves[len(past) // STEPS :]:
        ends = {}
        for arm, grip in move.grips.items():
            flat = grip.point(slides.get(arm, 0.0))
            pick, mirror = (
                locate(garment.on_table(each)) - offsets[arm] for each in (flat, move.apply(flat))
            )
            ends[arm] = Ends(np.array([*pick, PICK_Z]), mirror)
        stages.append(move.actions(tips, ends, searched_shapes()))
        tips, locate, slides = stages[-1][-1, :, POSITION], np.asarray, {}
    return np.concatenate(stages)
