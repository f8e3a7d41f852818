"""Choosing among a recipe's strategies as the garment lies, with a drag where the arms need one.

The demonstrator and the policy choose alike. Each has its own way of solving one stage.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import TypeAlias, TypeVar

import numpy as np
import shapely

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.types import Array
from foldback_garments.folds.creases import Strategy
from foldback_garments.folds.parts import SIDES, sleeve_reaches
from foldback_garments.outline import box_centre, turned
from foldback_garments.routes.goals import Laid, StageGoal, on_table

Solution = TypeVar("Solution")
Solver: TypeAlias = Callable[[StageGoal, Solution | None], Solution | None]
"""From a stage's goal and the solution of the stage before it; None if the arms cannot do it."""

MOST_DRAGS = 2
_DRAG_GOALS = np.array([[0.66, 0.0], [0.74, 0.0]])  # in `base`: the middle of the arms' reach
_LEAST_DRAG = 0.07  # m
_SHORT_SLEEVE = 0.055  # m; one that reaches less far would spring back, and is left out
_CUFFS_ON_HEM = 0.11  # m that the cuffs may reach onto the hem's flap, before the neck goes first
_ALONG = 0.5  # the cosine from which a flap counts as an end of the garment

# What each awkwardness costs, beside 1 for a first flap that does not move along the robot's x.
_STAGE_COST = 3.0
_DRAG_COST = 0.8
_NEAR_FIRST_COST = 0.3
_FAR_LAST_COST = 0.05
_FAR_SLEEVE_COST = 0.02
_ENDS_COST = 0.7
_WRONG_SLEEVES_COST = 6.0
_LOOSE_SLEEVES_COST = 1.6
_LIFTED_SLEEVES_COST = 1.0
_END_FIRST_COST = 2.0
_NARROW_END_COST = 1.0


def _sleeve_awkwardness(strategy: Strategy, garment: Laid) -> float:
    """Sleeves that lie loose on a flap slide as it turns over, so the other end traps them.

    Even from under a side's flap they may fall out, if their own end is lifted.
    """
    marks, sleeves = garment.shape.landmarks, sum(stage.sleeves for stage in strategy.stages)
    middle = (marks["hem_left"] + marks["neck_left"])[1] / 2
    cuff = min(marks[f"cuff_low_{side}"][1] for side in SIDES)
    end = 1 if middle - cuff > _CUFFS_ON_HEM else -1
    body = strategy.stages[sleeves + ("hood-" in strategy.name) :]
    flaps = [end * crease.outward[1] for stage in body for crease in stage.creases]
    loose, lifted = flaps[0] < _ALONG, min(flaps) < -_ALONG
    wrong = bool(sleeves) == (max(sleeve_reaches(garment.shape)) < _SHORT_SLEEVE)
    far = turned(strategy.stages[0].creases[0].outward, garment.yaw)[0]
    cost = _LOOSE_SLEEVES_COST * loose + _LIFTED_SLEEVES_COST * lifted
    return float(cost + _WRONG_SLEEVES_COST * wrong + _FAR_SLEEVE_COST * far)


def _outline_awkwardness(strategy: Strategy) -> float:
    """Halved along its axis, a garment's layers match. Its wider end then has corners to hold."""
    first, last = (strategy.stages[index].creases[0].outward[1] for index in (0, -1))
    return float(_END_FIRST_COST * (abs(first) > _ALONG) + _NARROW_END_COST * (last > _ALONG))


def _awkwardness(strategy: Strategy, garment: Laid) -> float:
    """Least for few stages that begin far to near, and end from the side nearer the robot."""
    body = [stage for stage in strategy.stages if not stage.sleeves]
    first, last = (turned(body[i].creases[0].outward, garment.yaw)[0] for i in (0, -1))
    cost = _STAGE_COST * len(body) + _ENDS_COST * (len(body[-1].creases) == 2)
    cost += -abs(first) - _NEAR_FIRST_COST * first + _FAR_LAST_COST * last
    if garment.shape.family == "top":
        cost += _sleeve_awkwardness(strategy, garment)
    elif garment.shape.family == "other":
        cost += _outline_awkwardness(strategy)
    return float(cost)


def _drags(garment: Laid, goal: StageGoal) -> Iterator[Array]:
    """Along one of the garment's axes, so that both hands pull it by its leading corners."""
    centre = box_centre(on_table(garment, shapely.get_coordinates(goal.shape)))
    for shift in turned(_DRAG_GOALS - centre, -garment.yaw):
        if (distance := np.linalg.norm(shift)) > _LEAST_DRAG:
            yield distance * np.eye(2)[abs(shift).argmax()] * np.sign(shift)


def follow(
    garment: Laid, strategy: Strategy, drags: int, solve: Solver[Solution]
) -> list[Solution] | None:
    """Each stage's solution, with at most so many `drags` before those that have none."""
    done, solutions = StageGoal.first(strategy.outline), list[Solution]()
    for stage in strategy.stages:
        last = solutions[-1] if solutions else None
        if (solution := solve(goal := done.then(stage), last)) is None and drags:
            drags -= 1
            for drag in map(done.then, _drags(garment, goal)):
                if (dragged := solve(drag, last)) is None:
                    continue
                if (solution := solve(goal := drag.then(stage), dragged)) is not None:
                    solutions.append(dragged)
                    break
        if solution is None:
            return None
        done = goal
        solutions.append(solution)
    return solutions


def easiest_first(
    garment: Laid, strategies: Sequence[Strategy], solve: Solver[Solution]
) -> Iterator[tuple[Strategy, list[Solution]]]:
    """The strategies that can be followed, each with as few drags as will do."""
    costs = {strategy: _awkwardness(strategy, garment) for strategy in strategies}
    options = product(strategies, range(MOST_DRAGS + 1))
    for strategy, drags in sorted(options, key=lambda each: costs[each[0]] + _DRAG_COST * each[1]):
        if strategy in costs and (solutions := follow(garment, strategy, drags, solve)):
            del costs[strategy]
            yield strategy, solutions


def out_of_reach(garment: Laid) -> FoldBackError:
    x, y = garment.centre
    return FoldBackError(
        ErrorCode.NO_PLAN,
        f"the arms cannot reach every stage of that fold of this {garment.shape.category}, which "
        f"lies at ({x:.2f}, {y:.2f}) m",
    )
