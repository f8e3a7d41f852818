"""The demonstrator's route: for each stage, the best move of which Baxter can reach every step."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from foldback_core.cell import Cell, Limits
from foldback_core.errors import FoldBackError
from foldback_core.robot.baxter import CHAINS, HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.robot.motion import check_motion
from foldback_core.settings import FoldChoice
from foldback_core.types import POSITION, RobotState
from foldback_garments.folds.asking import FIT_MARGIN, counting, strategies_for
from foldback_garments.folds.creases import Strategy
from foldback_garments.outline import Outline
from foldback_garments.routes.choice import MOST_DRAGS, easiest_first, follow, out_of_reach
from foldback_garments.routes.goals import Laid, StageGoal, on_table
from foldback_garments.routes.handholds import moves_for
from foldback_garments.routes.moves import Move, Route
from foldback_garments.routes.paths import PICK_Z, Ends, Shapes, searched_shapes

SHOULDERS = CHAINS[:, 0, :2, 3]
_REACH = 1.045  # m from a shoulder; checking this first saves most of the inverse kinematics
_MARGIN = 0.014  # m; a stage must still pass the motion checks when it is this much wider
_CAUTIOUS = Cell(limits=Limits(arm_clearance=0.015))
AS_USUAL = FoldChoice()


class Reached(NamedTuple):
    move: Move
    start: RobotState
    end: RobotState


class Router:
    """Its `solve` is a `Solver`. One that is not `checked` routes for fingertips with no arms."""

    def __init__(self, garment: Laid, shapes: Shapes | None = None, checked: bool = True) -> None:
        self._garment, self._shapes, self._checked = garment, shapes or searched_shapes(), checked

    def solve(self, goal: StageGoal, last: Reached | None) -> Reached | None:
        return self.first_of(moves_for(self._garment, goal, self._shapes[goal.kind]), last)

    def first_of(self, moves: Iterable[Move], last: Reached | None) -> Reached | None:
        """The first that passes the motion checks."""
        start = last.end if last else RobotState(0.0, HOME, hands_at(HOME, np.zeros(2)))
        for move in (move for move in moves if move.holds_its_flaps):
            if (end := self._state_after(start, move) if self._checked else start) is not None:
                return Reached(move, start, end)
        return None

    def _state_after(self, state: RobotState, move: Move) -> RobotState | None:
        arms, picks = list(move.grips), np.array(list(move.picks().values()))
        ends = on_table(self._garment, np.stack([picks, move.apply(picks)]))
        outward = ends - ends.mean(axis=(0, 1))
        ends += _MARGIN * outward / np.linalg.norm(outward, axis=2, keepdims=True)
        if (np.linalg.norm(ends - SHOULDERS[arms], axis=2) > _REACH).any():
            return None
        carries = {a: Ends(np.array([*p, PICK_Z]), m) for a, p, m in zip(arms, *ends, strict=True)}
        actions = move.actions(state.hands[:, POSITION], carries, self._shapes)
        try:
            return RobotState(0.0, check_motion(actions, state, _CAUTIOUS)[-1], actions[-1])
        except FoldBackError:
            return None


def planned_strategies(outline: Outline, asked: FoldChoice) -> list[Strategy]:
    """Those that a planner chooses among."""
    return list(counting(strategies_for(outline, asked, FIT_MARGIN), outline.family, asked))


def _route(strategy: Strategy, stages: Sequence[Reached]) -> Route:
    return Route(strategy, tuple(stage.move for stage in stages))


def choose_route(
    garment: Laid, shapes: Shapes | None = None, asked: FoldChoice = AS_USUAL
) -> Route:
    """The least awkward that the arms can follow, or `NO_PLAN`."""
    strategies = planned_strategies(garment.shape, asked)
    for found in easiest_first(garment, strategies, Router(garment, shapes).solve):
        return _route(*found)
    raise out_of_reach(garment)


def route_of(garment: Laid, strategy: Strategy) -> Route | None:
    """By this strategy, or None if it has a flap that cannot be held.

    If the arms cannot follow it, the route is for fingertips alone.
    """
    stages = follow(garment, strategy, MOST_DRAGS, Router(garment).solve)
    stages = stages or follow(garment, strategy, 0, Router(garment, checked=False).solve)
    return _route(strategy, stages) if stages else None
