"""Searching the shape of one kind of stage's path, in simulation, for the neatest result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import count, cycle, islice

import numpy as np
from cmaes import CMA

from foldback_core.cell import TABLE_Z
from foldback_core.errors import FoldBackError
from foldback_core.types import GARMENTS, Array
from foldback_garments.folds.neatness import MOST_FOLD_ERROR, neatness
from foldback_garments.routes.goals import MoveKind
from foldback_garments.routes.moves import Route
from foldback_garments.routes.paths import PathShape, Shapes
from foldback_garments.routes.router import choose_route
from foldback_sim.cell.categories import draw_garment
from foldback_sim.cell.garment import Garment
from foldback_sim.physics.cloth import Cloth
from foldback_sim.scene import Scene
from foldback_sim.teaching.demonstrator import Demonstrator, with_corner_mended
from foldback_sim.teaching.fingertips import AT_HOME, perform

_CATEGORIES = (*GARMENTS, "hoodie", "skirt", "sleeveless")
_THIRDS_SHARE = 0.25
_HAND_NOISE = 0.003
_POPULATION = 10
_FIRST_SPREAD = 0.12  # of each bound's range
_WORST_COST = 5.0
"""One heap must not outweigh a generation's other garments."""
_LOW, _HIGH = np.array(
    [[field.metadata[0].ge, field.metadata[1].le] for field in PathShape.model_fields.values()]
).T

Mapper = Callable[[Callable[[Scene], list[float]], Sequence[Scene]], Iterable[list[float]]]


def _stage_of(route: Route, kind: MoveKind) -> int | None:
    return next((i for i, move in enumerate(route.moves) if move.kind == kind), None)


def _route(scene: Scene, garment: Garment, shapes: Shapes) -> Route:
    return with_corner_mended(garment, choose_route(garment, shapes, scene))


def _scenes_with(kind: MoveKind, shapes: Shapes, first_seed: int) -> Iterator[Scene]:
    names = ("napkin", "towel") if kind == "flatten" else _CATEGORIES
    for seed, name in zip(count(first_seed), cycle(names)):
        fold = "thirds" if np.random.default_rng(seed).random() < _THIRDS_SHARE else "quarters"
        start = "wrinkled" if kind == "flatten" else "flat"
        scene = Scene.parse({"garment": name, "seed": seed, "start": start, "fold": fold})
        try:
            if _stage_of(_route(scene, draw_garment(scene), shapes), kind) is not None:
                yield scene
        except FoldBackError:
            continue


def _untidiness(garment: Garment, route: Route, moves: int, vertices: Array) -> float:
    """After so many moves: the worst of the measures of `neat`, and again the mean error."""
    folds = sum(bool(move.creases) for move in route.moves[:moves])
    so_far, material = (
        replace(route.strategy, stages=route.strategy.stages[:folds]),
        garment.material,
    )
    final = vertices - (0, 0, TABLE_Z)
    result = neatness(so_far, garment.mesh, final, material.thickness, material.bending_length)
    return result.worst_share + result.fold_error / MOST_FOLD_ERROR


def _costs(kind: MoveKind, shapes: Shapes, trials: list[PathShape], scene: Scene) -> list[float]:
    """Of each trial shape, all from the same start and with the same errors of the hands."""
    garment, errors = draw_garment(scene), scene.random("hands").normal(0, _HAND_NOISE, (2, 3))
    route, start = _route(scene, garment, shapes), Cloth(garment)
    stage = _stage_of(route, kind) or 0
    earlier = islice(Demonstrator(garment, start, route, None, shapes).stages(AT_HOME), stage)
    list(perform(start, earlier, errors))
    costs = []
    for trial in trials:
        cloth, tried = deepcopy(start), {**shapes, kind: trial}
        try:
            own = _route(scene, garment, tried)
        except FoldBackError:
            own = route
        if [m.kind for m in own.moves] != [m.kind for m in route.moves] or (
            own.strategy.name != route.strategy.name
        ):
            own = route
        teacher = Demonstrator(garment, cloth, own, scene.random("picks"), tried)
        vertices = next(perform(cloth, teacher.stages(AT_HOME, stage), errors))
        costs.append(min(_untidiness(garment, own, stage + 1, vertices), _WORST_COST))
    return costs


def _shape(unit: Array) -> PathShape:
    values = np.clip((_LOW + unit * (_HIGH - _LOW)).round(4), _LOW, _HIGH)
    return PathShape(**dict(zip(PathShape.model_fields, values.tolist(), strict=True)))


def search_shape(
    kind: MoveKind, shapes: Shapes, garments: int, seed: int, run: Mapper = map
) -> Iterator[tuple[PathShape, float]]:
    """CMA-ES from `shapes[kind]`: after each generation, its mean shape and its mean cost.

    Every generation meets so many `garments`, all new.
    """
    start = (np.array(list(shapes[kind].model_dump().values())) - _LOW) / (_HIGH - _LOW)
    bounds = np.tile([0.0, 1.0], (len(start), 1))
    optimiser = CMA(start, _FIRST_SPREAD, bounds, seed=seed % 2**32, population_size=_POPULATION)
    scenes = _scenes_with(kind, shapes, seed)
    while True:
        units = [optimiser.ask() for _ in range(_POPULATION)]
        work = partial(_costs, kind, dict(shapes), [_shape(unit) for unit in units])
        costs = np.mean(list(run(work, list(islice(scenes, garments)))), axis=0)
        optimiser.tell(list(zip(units, costs, strict=True)))
        yield _shape(optimiser.mean), float(costs.mean())
