"""Judging a fold from the cloth's true state, against the reference demonstration."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import shapely

from foldback_core.types import Array
from foldback_sim.cell.categories import strategies_for
from foldback_sim.cell.garment import Garment
from foldback_sim.cell.world import World
from foldback_sim.scoring.reference import reference
from foldback_sim.strategy import Strategy

LANDMARK_TOLERANCE = 0.04
LEAST_IOU = 0.80
_SETTLE_SECONDS = 3.0


@dataclass(frozen=True)
class Score:
    success: bool
    stages_completed: int
    stages_required: int
    iou: float
    strategy: str
    landmark_errors: tuple[float, ...]
    """For each stage, the largest among the landmarks that it moves, in metres."""

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def top_down_mask(vertices: Array, triangles: Array) -> shapely.Geometry:
    """The part of the table that the cloth covers."""
    shapes = shapely.polygons(vertices[triangles][..., :2])
    return shapely.union_all(shapes[shapely.area(shapes) > 1e-8], grid_size=1e-5)


def mask_iou(first: shapely.Geometry, second: shapely.Geometry) -> float:
    union = first.union(second).area
    return first.intersection(second).area / union if union else 0.0


def moved_landmarks(garment: Garment, strategy: Strategy) -> list[Array]:
    """For each stage, the vertices of the landmarks that it moves by more than the tolerance."""
    flat, vertices = garment.mesh[0], garment.landmark_vertices
    ideal, moved = garment.on_table(flat[vertices]), []
    for fold in strategy.folds:
        moved.append(vertices[2 * fold.reach(ideal) > LANDMARK_TOLERANCE])
        ideal = fold.apply(ideal)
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


def _against(world: World, strategy: Strategy, mask: shapely.Geometry) -> Score:
    goals = reference(world.garment, strategy)
    layouts = [*world.layouts, world.cloth.vertices]
    errors = _stage_errors(layouts, goals, moved_landmarks(world.garment, strategy))
    completed = sum(error <= LANDMARK_TOLERANCE for error in errors)
    goal = top_down_mask(goals[-1], world.cloth.triangles)
    iou = mask_iou(mask, goal)
    success = completed == len(errors) and iou >= LEAST_IOU
    return Score(success, completed, len(errors), iou, strategy.name, errors)


def _unlikeness(world: World, strategy: Strategy) -> float:
    """How far the stages ended from those of cloth with no thickness."""
    ideal, goals = world.garment.on_table(world.cloth.flat), []
    for fold in strategy.folds:
        goals.append(ideal := fold.apply(ideal))
    layouts = [layout[:, :2] for layout in (*world.layouts, world.cloth.vertices)]
    misses = np.linalg.norm(np.array(layouts)[:, None] - goals, axis=3).mean(axis=2)
    return float(misses.min(axis=0).sum())


def valid_strategies(world: World) -> list[Strategy]:
    return strategies_for(world.scene.garment, world.garment)


def score(world: World, strategies: Sequence[Strategy] = ()) -> Score:
    """Let the cloth settle, then score it against the valid strategy that it matches best.

    References are costly, so the likeliest goes first, and a success ends the search.
    `strategies` narrows it.
    """
    if not world.cloth.at_rest:
        world.advance(_SETTLE_SECONDS)
    mask = top_down_mask(world.cloth.vertices, world.cloth.triangles)
    scores = []
    for strategy in sorted(
        strategies or valid_strategies(world), key=lambda s: _unlikeness(world, s)
    ):
        scores.append(_against(world, strategy, mask))
        if scores[-1].success:
            break
    return max(scores, key=lambda s: (s.success, s.stages_completed - s.stages_required, s.iou))
