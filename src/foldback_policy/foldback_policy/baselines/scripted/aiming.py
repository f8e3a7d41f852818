"""A route for a recognised garment, aimed at where the camera sees its edge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import shapely
from scipy.spatial import KDTree

from foldback_core.types import (
    GARMENTS,
    POSITION,
    Actions,
    Array,
    Observation,
)
from foldback_garments.categories import CATEGORIES, LANDMARKS
from foldback_garments.outline import Outline, turned
from foldback_garments.recognition.alignment import alignment, ring_of, seen_edge
from foldback_garments.recognition.silhouette import Silhouette, largest_part
from foldback_garments.routes.choice import choose_route
from foldback_garments.routes.moves import Route
from foldback_garments.routes.paths import PICK_Z, Ends, searched_shapes
from foldback_policy.network.frame import garment_xy
from foldback_policy.network.staged.template import STEPS

_SEAM, _EDGE_RADIUS, _STRAY, _STIFFNESS = 0.002, 0.05, 0.035, 2.0
"""Edge points within the radius move a pick, as far as they outweigh so many that say "stay"."""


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
        layers = self.route.strategy.layers[sum(bool(move.creases) for move in moves)]
        shape = largest_part(shapely.union_all(shapely.buffer(layers, _SEAM))).buffer(-_SEAM)
        shift = sum((move.shift for move in moves), np.zeros(2))
        return shapely.transform(largest_part(shape), lambda flat: self.on_table(flat + shift))


@lru_cache(maxsize=2)
def unpacked(context: bytes) -> Recognised:
    (category, yaw), centre, *points = np.frombuffer(context).reshape(-1, 2)
    names = LANDMARKS[CATEGORIES[name := GARMENTS[int(category)]].family]
    shape = Outline(name, np.array(points[len(names) :]), dict(zip(names, points, strict=False)))
    return Recognised(shape, centre, float(yaw))


def locator(expected: shapely.Polygon, view: Observation) -> Callable[[Array], Array]:
    """Where the cloth is that was expected at a point: by the outline, then the edge there."""
    garment_xy(view)
    edge, ring = seen_edge(Silhouette.of(view), view), ring_of(expected)
    turn, shift = alignment(ring, edge)
    ring = turned(ring, turn) + shift
    normals = turned(np.roll(ring, -1, 0) - np.roll(ring, 1, 0), np.pi / 2)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    gaps, nearest = KDTree(ring).query(edge)
    normals, misses = normals[nearest], ((edge - ring[nearest]) * normals[nearest]).sum(axis=1)

    def locate(point: Array) -> Array:
        point = turned(point, turn) + shift
        weights = np.exp(-((edge - point) ** 2).sum(axis=1) / _EDGE_RADIUS**2) * (gaps < _STRAY)
        weighted = normals.T * weights
        return point + np.linalg.solve(
            weighted @ normals + _STIFFNESS * np.eye(2), weighted @ misses
        )

    return locate


def aimed_actions(
    garment: Recognised,
    past: Actions,
    tips: Array,
    locate: Callable[[Array], Array],
    slides: Mapping[int, float],
) -> Actions:
    """The stages that follow the whole ones of `past`. The first is aimed by the camera."""
    stages = [past]
    for move in garment.route.moves[len(past) // STEPS :]:
        ends = {}
        for arm, grip in move.grips.items():
            flat = grip.point(slides.get(arm, 0.0))
            pick, mirror = (locate(garment.on_table(each)) for each in (flat, move.apply(flat)))
            ends[arm] = Ends(np.array([*pick, PICK_Z]), mirror)
        stages.append(move.actions(tips, ends, searched_shapes()))
        tips, locate, slides = stages[-1][-1, :, POSITION], np.asarray, {}
    return np.concatenate(stages)
