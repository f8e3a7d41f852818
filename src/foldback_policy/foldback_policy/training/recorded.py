"""A data set's demonstrations as examples, and as a recipe. Only actions and clouds are read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from foldback_core.types import POSITION, Actions, Array
from foldback_garments.folds.creases import Crease, Stage, Strategy
from foldback_garments.folds.expectation import Carry, Expectation, carries_of, creases_of
from foldback_garments.folds.recipe import MOST_STAGES, Recipe, read_recipe
from foldback_garments.folds.strategies import strategies_of
from foldback_garments.outline import turned
from foldback_garments.recognition import recognise
from foldback_garments.routes.goals import StageGoal
from foldback_learn.dataset import Episode
from foldback_policy.network.fold_frame import Lying
from foldback_policy.network.frame import garment_xy
from foldback_policy.network.model import category_of
from foldback_policy.network.staged import template
from foldback_policy.training.examples import Examples, example_of

_SAME_CREASE = 0.025  # m between two creases, where the hands cross them
_SAME_WAY = np.cos(np.radians(30))
_LEAST_WAY = 0.15  # of a garment's demonstrations; a way that fewer show is taken for a slip


@dataclass(frozen=True, eq=False)
class Recorded:
    garment: Lying
    steps: list[Stage | Array | None]
    """For each stage its creases or its drag, less earlier drags. None if it only lays a corner."""
    stages: Actions
    """(S, STEPS, 2, 8)"""
    start: Array
    table: Array
    is_usual: bool
    """Whether it is the default fold."""

    @property
    def folds(self) -> list[Stage]:
        return [step for step in self.steps if isinstance(step, Stage)]

    def examples(self) -> Iterator[Examples]:
        goal, tips = StageGoal.first(self.garment.shape.points), self.start
        for step, actions in zip(self.steps, self.stages, strict=True):
            if step is not None:
                goal = goal.then(step)
                yield from example_of(self.garment, goal, [actions], tips, self.table)
            tips = actions[-1, :, POSITION]


def _steps(garment: Lying, stages: Actions) -> Iterator[Stage | Array | None]:
    expected, dragged = Expectation(garment.shape.points, np.zeros((0, 2, 2))), np.zeros(2)
    for actions in stages:
        carries = [
            Carry(*(turned(np.array(ends) - garment.centre, -garment.yaw) - dragged))
            for ends in next(carries_of(actions), [])
        ]
        if carries and expected.folds(carries):
            expected = expected.after(carries)
            yield Stage(tuple(creases_of(carries)))
        elif len(carries) == 2:
            yield (drag := np.mean([carry.place - carry.pick for carry in carries], axis=0))
            dragged = dragged + drag
        else:
            yield None


def _is_like(made: Crease, meant: Crease) -> bool:
    return bool(
        made.outward @ meant.outward > _SAME_WAY and abs(meant.beyond(made.point)) < _SAME_CREASE
    )


def _follows(folds: Sequence[Stage], strategy: Strategy) -> bool:
    return len(folds) == len(strategy.stages) and all(
        len(made.creases) == len(meant.creases)
        and all(any(_is_like(each, other) for other in meant.creases) for each in made.creases)
        for made, meant in zip(folds, strategy.stages, strict=True)
    )


def read_episode(episode: Episode, name: str) -> Recorded | None:
    """None unless each stage is one Pick and one Place, and one or more turn a flap over."""
    if not (plain := template.plain_stages(episode.actions)):
        return None
    view, stages = episode.observations[0], template.retimed(episode.actions, plain)
    garment_xy(view)
    found = recognise(view, category_of(name))
    garment = Lying.simplified(found.outline, found.centre, found.yaw)
    steps = list(_steps(garment, stages))
    folds = [step for step in steps if isinstance(step, Stage)]
    if not 0 < len(folds) <= MOST_STAGES:
        return None
    usual = next(
        (s for s in strategies_of(garment.shape, read_recipe("")) if _follows(folds, s)), None
    )
    if usual:  # The policy then learns by how much the hands go beyond its creases.
        meant = iter(usual.stages)
        steps = [next(meant) if isinstance(step, Stage) else step for step in steps]
    return Recorded(garment, steps, stages, view.state.hands[:, POSITION], view.table, bool(usual))


def _lines(episode: Recorded) -> Array:
    """(C, 2, 2) for each crease a point on it, as shares of the box, and its flap's direction."""
    points, lines = episode.garment.shape.points, []
    for stage in episode.folds:
        for crease in sorted(stage.creases, key=lambda each: each.outward @ (1, 0.7)):
            lines.append((crease.point, crease.outward))
    shares: Array = np.array(lines)
    shares[:, 0] = (shares[:, 0] - points.min(axis=0)) / np.ptp(points, axis=0)
    return shares


def _are_alike(first: Recorded, second: Recorded) -> bool:
    counts = [[len(stage.creases) for stage in each.folds] for each in (first, second)]
    if counts[0] != counts[1]:
        return False
    return bool(((_lines(first)[:, 1] * _lines(second)[:, 1]).sum(axis=1) > _SAME_WAY).all())


def _way(episodes: Sequence[Recorded]) -> dict[str, object]:
    """Their median creases, each as a point and its mirror image."""
    size = np.median([each.garment.shape.size for each in episodes], axis=0)
    creases = []
    for point, outward in np.median([_lines(each) for each in episodes], axis=0):
        point, step = point.clip(0.1, 0.9), outward / size
        step *= 0.1 / abs(step).max()
        creases.append({"bring": [*(point + step).round(4)], "to": [*(point - step).round(4)]})
    rules = iter(creases)
    return {"stages": [[next(rules) for _ in stage.creases] for stage in episodes[0].folds]}


def taught_recipe(name: str, episodes: Sequence[Recorded]) -> Recipe | None:
    """The ways in which they fold a garment, or None if most are the default fold."""
    if 2 * sum(each.is_usual for each in episodes) > len(episodes):
        return None
    groups: list[list[Recorded]] = []
    for episode in episodes:
        if group := next((each for each in groups if _are_alike(each[0], episode)), None):
            group.append(episode)
        else:
            groups.append([episode])
    least = min(_LEAST_WAY * len(episodes), max(map(len, groups)))
    ways = [_way(group) for group in groups if len(group) >= least][: int(1 / _LEAST_WAY)]
    return Recipe.parse({"name": f"taught for {name}", "ways": ways})
