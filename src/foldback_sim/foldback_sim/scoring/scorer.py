"""Judging a fold from the cloth's true state: by `neat`, and by the paper's metrics."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from foldback_core.settings import FoldChoice
from foldback_core.types import Array
from foldback_garments.folds.asking import counting, strategies_for
from foldback_garments.folds.creases import Strategy
from foldback_garments.folds.neatness import fold_error
from foldback_garments.folds.overlap import LEAST_IOU, mask_iou
from foldback_garments.outline import least_box
from foldback_garments.routes.moves import Route
from foldback_garments.routes.router import route_of
from foldback_sim.cell.garment import Garment
from foldback_sim.cell.world import World
from foldback_sim.physics.cloth import top_down_mask
from foldback_sim.scoring.neat import judge_neatness
from foldback_sim.scoring.reference import reference
from foldback_sim.teaching.demonstrator import with_corner_mended

LANDMARK_TOLERANCE = 0.04
_SETTLE_SECONDS = 3.0
_FLAT = 0.015  # m of mean error, within which a garment lies flat
_MOVED = 0.06  # m, beyond which it was dragged; a failed grasp moves it less, and that counts


@dataclass(frozen=True)
class Score:
    """Lengths are in metres. The paper's metrics are None if the reference was not folded."""

    neat: bool
    fold_error: float
    protrusion: float
    height: float
    seconds: float
    strategy: str
    success: bool | None = None
    stages_completed: int | None = None
    stages_required: int | None = None
    iou: float | None = None
    landmark_errors: tuple[float, ...] = ()
    """For each stage, the largest among the landmarks that it moves."""
    contacts: int = 0
    """How often an arm or carried cloth met a visitor, or a thing that the camera could see."""
    folded_size: tuple[float, float] = (0.0, 0.0)
    """The sides of the least rectangle that the cloth lies within, the shorter first."""

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def moved_landmarks(garment: Garment, route: Route) -> list[Array]:
    """For each stage, the vertices of the landmarks that it moves by more than the tolerance."""
    vertices = garment.landmark_vertices
    ideal, moved = garment.mesh[0][vertices], []
    for move in route.moves:
        distances = np.linalg.norm(move.apply(ideal) - ideal, axis=1)
        moved.append(vertices[distances >= min(LANDMARK_TOLERANCE, distances.max())])
        ideal = move.apply(ideal)
    return moved


def _stage_errors(layouts: Sequence[Array], goals: Array, moved: list[Array]) -> tuple[float, ...]:
    """Each stage is judged on the best layout since the one before; the last, on the final one."""
    errors, first = [], 0
    for stage, (goal, vertices) in enumerate(zip(goals, moved, strict=True)):
        if stage == len(goals) - 1:
            first = len(layouts) - 1
        misses = np.array(layouts[first:])[:, vertices] - goal[vertices]
        worst = np.linalg.norm(misses, axis=2).max(axis=1)
        errors.append(float(worst.min()))
        if errors[-1] <= LANDMARK_TOLERANCE:
            first += int(np.argmax(worst <= LANDMARK_TOLERANCE))
    return tuple(errors)


def as_prepared(world: World) -> tuple[Garment, list[Array]]:
    """The garment where it last lay flat, if it was moved there, and its layouts from then on."""
    garment, layouts = world.garment, [*world.layouts, world.cloth.vertices]
    for index in reversed(range(len(layouts))):
        points = layouts[index][:, :2]
        for face in (garment, garment.face_down):
            if fold_error(points, flat := face.mesh[0]) < _FLAT:
                moved = np.linalg.norm(points - garment.on_table(flat), axis=1).mean() > _MOVED
                if moved or face is not garment or garment.crumpling is not None:
                    return face.laid(points), layouts[index:]
                return garment, layouts
    return replace(garment, crumpling=None), layouts


def _unlikeness(garment: Garment, layouts: Sequence[Array], strategy: Strategy) -> float:
    """How far the stages ended from those of cloth with no thickness."""
    ideal, goals = garment.mesh[0], []
    for stage in strategy.stages:
        goals.append(garment.on_table(ideal := stage.fold(ideal)))
    misses = np.linalg.norm(np.array(layouts)[:, None, :, :2] - goals, axis=3).mean(axis=2)
    return float(misses.min(axis=0).sum() + misses[-1, -1])


def followed_route(garment: Garment, layouts: Sequence[Array], asked: FoldChoice) -> Route | None:
    """The demonstrator's, for the strategy that the fold was most like, of those it can fold."""
    strategies = strategies_for(garment.shape, asked)
    ranked = sorted(strategies, key=partial(_unlikeness, garment, layouts))
    routes = (route_of(garment, each) for each in counting(ranked, garment.shape.family, asked))
    return next((with_corner_mended(garment, route) for route in routes if route), None)


def reference_of(world: World) -> Array | None:
    """The (stages, V, 3) cloth after each stage of that route, if there is one."""
    garment, layouts = as_prepared(world)
    route = followed_route(garment, layouts, world.scene)
    return reference(garment, route) if route else None


def score(world: World, paper_metrics: bool = True) -> Score:
    """Let the cloth settle, and judge it. The paper's metrics cost another fold, the reference."""
    seconds, contacts = world.time, world.contacts.count
    if not world.cloth.at_rest:
        world.advance(_SETTLE_SECONDS)
    garment, vertices = world.garment, world.cloth.vertices
    found = judge_neatness(garment, vertices, world.scene)
    measures = found.fold_error, found.protrusion, found.height
    short, long = least_box(vertices[:, :2]).tolist()
    result = Score(
        found.neat,
        *measures,
        seconds,
        found.strategy.name,
        contacts=contacts,
        folded_size=(short, long),
    )
    if not paper_metrics:
        return result
    garment, layouts = as_prepared(world)
    if (route := followed_route(garment, layouts, world.scene)) is None:
        return result
    goals = reference(garment, route)
    errors = _stage_errors(layouts, goals, moved_landmarks(garment, route))
    completed = sum(error <= LANDMARK_TOLERANCE for error in errors)
    iou = mask_iou(*(top_down_mask(each, world.cloth.triangles) for each in (vertices, goals[-1])))
    return replace(
        result,
        strategy=route.strategy.name,
        success=completed == len(errors) and iou >= LEAST_IOU,
        stages_completed=completed,
        stages_required=len(errors),
        iou=iou,
        landmark_errors=errors,
    )
