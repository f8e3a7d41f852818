"""Choosing the strategy that suits a garment as it lies."""

from itertools import product

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_garments.folds.creases import Strategy
from foldback_garments.folds.strategies import compact_ones, strategies_of
from foldback_garments.outline import turned
from foldback_garments.routes.habits import Habits
from foldback_garments.routes.moves import Laid, Route
from foldback_garments.routes.paths import Shapes, searched_shapes
from foldback_garments.routes.router import Router

_MOST_DRAGS, _DRAG_AWKWARDNESS = 2, 0.8
_FAR_FIRST_GAIN, _FAR_SECOND_COST, _FAR_SLEEVE_COST = 0.3, 0.05, 0.02
_ENDS_COST, _WRONG_SLEEVES_COST, _LOOSE_SLEEVES_COST = 0.7, 5.0, 1.6
_NEARLY = 0.5
_USUAL = Habits()


def _awkwardness(strategy: Strategy, garment: Laid, habits: Habits) -> float:
    """Least for halving far to near, and then from the side that is nearer the robot."""
    *sleeves, first, second = strategy.stages
    ahead = [turned(stage.creases[0].outward, garment.yaw)[0] for stage in strategy.stages]
    cost = -abs(ahead[-2]) - _FAR_FIRST_GAIN * ahead[-2] + _FAR_SECOND_COST * ahead[-1]
    cost += _ENDS_COST * (second.kind == "ends")
    if garment.shape.family == "top":
        marks = garment.shape.landmarks
        middle = (marks["hem_left"] + marks["neck_left"])[1] / 2
        cuff = min(marks[f"cuff_low_{side}"][1] for side in ("left", "right"))
        end = 1 if middle - cuff > habits.cuffs_on_hem else -1
        cost += _LOOSE_SLEEVES_COST * (end * first.creases[0].outward[1] < _NEARLY)
        reach = min(
            abs(marks[f"cuff_high_{s}"] - marks[f"armpit_{s}"])[0] for s in ("left", "right")
        )
        cost += _WRONG_SLEEVES_COST * (bool(sleeves) == (reach < habits.short_sleeve))
        cost += _FAR_SLEEVE_COST * ahead[0]
    return float(cost)


def choose_route(garment: Laid, shapes: Shapes | None = None, habits: Habits = _USUAL) -> Route:
    """The least awkward that the arms can follow, with as few drags as will do."""
    router = Router(garment, shapes or searched_shapes(), habits)
    strategies = compact_ones(strategies_of(garment.shape), garment.shape.family)
    options = sorted(
        product(strategies, range(_MOST_DRAGS + 1)),
        key=lambda option: _awkwardness(option[0], garment, habits) + _DRAG_AWKWARDNESS * option[1],
    )
    for strategy, drags in options:
        if route := router.route(strategy, drags):
            return route
    raise FoldBackError(
        ErrorCode.NO_PLAN, f"the arms cannot reach any fold of this {garment.shape.category}"
    )


def route_of(garment: Laid, strategy: Strategy) -> Route | None:
    """By this strategy, or None if it has a flap that cannot be held.

    If the arms cannot follow it, the route is for fingertips alone.
    """
    router = Router(garment, searched_shapes(), _USUAL)
    routes = (router.route(strategy, drags) for drags in range(_MOST_DRAGS + 1))
    route = next(filter(None, routes), None)
    return route or Router(garment, searched_shapes(), _USUAL, checked=False).route(strategy, 0)
