"""Choosing a strategy, and the arms for each stage, so that Baxter can reach every step."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, permutations, product
from typing import NamedTuple

import numpy as np
import shapely

from foldback_core.cell import Cell, Limits
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.robot.baxter import CHAINS, HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.robot.motion import check_motion
from foldback_core.types import ARMS, LEFT, POSITION, Actions, Array, RobotState
from foldback_garments.folds.creases import Crease, Stage, Strategy
from foldback_garments.folds.strategies import is_compact, strategies_of
from foldback_garments.outline import box_centre, turned
from foldback_sim.cell.garment import Garment
from foldback_sim.teaching.grips import Grip, corner_grips, grip_near, inner_ring, middle_grip
from foldback_sim.teaching.paths import PICK_Z, MoveKind, Shapes, searched_shapes, stage_actions

_SHOULDERS = CHAINS[:, 0, :2, 3]
_REACH = 1.045
"""From a shoulder, over the table. Checking this first saves most of the inverse kinematics."""
_MARGIN = 0.012
"""A stage must still pass the motion checks when it is this much wider, as a policy's may be."""
_CAUTIOUS = Cell(limits=Limits(arm_clearance=0.015))
HANDS_APART = 0.10
_REACH_SLIDES = sorted(product((0.0, 0.025, 0.05, 0.075), repeat=2), key=sum)[:10]
"""Of the grip that is nearer the robot, and of the farther one. An arm cannot cross close to the
torso, nor far from it, and a pick beside the corner harms less than a drag."""
_SHORT_SLEEVE = 0.08
"""A sleeve that reaches less far would spring back, and is left out."""
_HANGS_BEYOND, _UP_THE_SLEEVE = 0.4, 0.4
_LEAST_HANGING, _LOW_HAND, _ELBOW_SHARES = 0.1, 0.1, (0.9, 1.2, 0.5)
_DRAG_GOALS = np.array([[0.66, 0.0], [0.74, 0.0]])
_LEAST_DRAG, _MOST_DRAGS, _DRAG_AWKWARDNESS = 0.07, 2, 0.8
_LOOSE_INSET = 0.02
_FAR_FIRST_GAIN, _FAR_SECOND_COST, _FAR_SLEEVE_COST = 0.3, 0.05, 0.02
_ENDS_COST, _WRONG_SLEEVES_COST, _LOOSE_SLEEVES_COST = 0.7, 5.0, 1.6
_CUFFS_ON_HEM, _NEARLY = 0.17, 0.5
"""Sleeves that lie loose on a flap slide as it turns over. So the hem is folded first, unless the
cuffs reach this far onto its flap: then the neck is."""


@dataclass(frozen=True, eq=False)
class Move:
    """One stage, as the arms make it."""

    kind: MoveKind
    grips: Mapping[int, Grip]
    creases: Mapping[int, Crease] = field(default_factory=dict)
    """Each arm's. A drag has none."""
    shift: Array = field(default_factory=lambda: np.zeros(2))
    """How far a drag moves the garment, in flat coordinates."""

    @property
    def one_flap(self) -> bool:
        return len(set(self.creases.values())) < 2

    def actions(
        self, tips: Array, ends: Mapping[int, tuple[Array, Array]], shapes: Shapes
    ) -> Actions:
        """See `stage_actions`."""
        parting = self.kind == "long-sleeve" and len(ends) == 2
        return stage_actions(tips, ends, shapes[self.kind], self.one_flap, parting)

    def apply(self, points: Array) -> Array:
        """Where it takes flat points."""
        for crease in dict.fromkeys(self.creases.values()):
            points = crease.fold(points)
        return points + self.shift


@dataclass(frozen=True, eq=False)
class Route:
    strategy: Strategy
    moves: tuple[Move, ...]


@dataclass(frozen=True, eq=False)
class _Progress:
    """A route so far."""

    moves: tuple[Move, ...]
    state: RobotState
    core: shapely.Geometry
    """Where a pinch holds every layer of the garment's body."""

    @property
    def shift(self) -> Array:
        return sum((move.shift for move in self.moves), np.zeros(2))


class _Cuff(NamedTuple):
    grip: Grip
    hanging: float
    """How far the sleeve hangs down beside the body, m."""


class _Router:
    def __init__(self, garment: Garment, shapes: Shapes, checked: bool = True) -> None:
        self._garment, self._shapes, self._checked = garment, shapes, checked

    def route(self, strategy: Strategy, drags: int) -> Route | None:
        home = RobotState(0.0, HOME, hands_at(HOME, np.zeros(2)))
        progress = _Progress((), home, strategy.layers[0][0])
        if self._garment.wrinkle:
            progress = self._first(progress, self._flattenings(progress)) or progress
        for stage in strategy.stages:
            folded = self._folded(progress, stage)
            if folded is None and drags:
                drags -= 1
                dragged = (self._first(progress, each) for each in self._drags(progress))
                folded = next(filter(None, (self._folded(d, stage) for d in dragged if d)), None)
            if folded is None:
                return None
            progress = folded
        return Route(strategy, progress.moves)

    def _folded(self, progress: _Progress, stage: Stage) -> _Progress | None:
        creases = [Crease(c.point + progress.shift, c.outward) for c in stage.creases]
        if (done := self._first(progress, self._moves(progress, stage, creases))) is None:
            return None
        core = done.core
        for crease in creases:
            core, flap = crease.split(core)
            if stage.kind == "first-half":
                core &= shapely.transform(flap, crease.mirror).buffer(0)
        return replace(done, core=core)

    def _moves(self, progress: _Progress, stage: Stage, creases: list[Crease]) -> Iterator[Move]:
        shape = self._shapes[stage.kind]
        ring = inner_ring(progress.core, shape.inset)
        if stage.kind in ("first-half", "second-half"):
            corners = corner_grips(ring, creases[0], shape.corner_angle)
            if stage.kind == "first-half" and self._garment.shape.family == "pants":
                corners = self._outseam_grips(ring, creases[0], progress.shift)
            if np.linalg.norm(corners[0].point() - corners[1].point()) > HANDS_APART:
                near, far = sorted(corners, key=lambda g: self._garment.on_table(g.point())[0])
                pairs = ((near.slid(first), far.slid(second)) for first, second in _REACH_SLIDES)
                return chain(*(self._shared_out(stage.kind, pair, creases * 2) for pair in pairs))
        if stage.kind in ("sleeves", "long-sleeve"):
            return self._sleeve_moves(stage.kind, ring, creases, progress.shift)
        grips = [middle_grip(ring, crease, shape.corner_angle) for crease in creases]
        return self._shared_out(stage.kind, tuple(grips), creases)

    def _outseam_grips(
        self, ring: shapely.LinearRing, crease: Crease, shift: Array
    ) -> tuple[Grip, Grip]:
        """The waist and the cuff. A flared leg's cuff is the farthest out at any angle."""
        side, marks = "right" if crease.outward[0] > 0 else "left", self._garment.shape.landmarks
        ends = (marks[f"{name}_{side}"] + shift for name in ("waist", "cuff_outer"))
        first, second = sorted(ends, key=lambda end: end @ crease.along)
        return grip_near(ring, first, 1), grip_near(ring, second, -1)

    def _sleeve_moves(
        self, kind: MoveKind, ring: shapely.LinearRing, creases: list[Crease], shift: Array
    ) -> Iterator[Move]:
        """Held by its cuff alone, a sleeve that hangs beside the body swings in unturned.

        A second hand takes its upper arm. Where that cannot be, the one hand holds it higher.
        """
        cuffs = [self._cuff(ring, c, shift, self._shapes[kind].corner_angle) for c in creases]
        both = (self._hanging("left") + self._hanging("right")) / 2
        if kind == "long-sleeve" and both > _LEAST_HANGING:
            cuff, hanging = cuffs[0]
            for share in _ELBOW_SHARES:
                pair = cuff.slid(_LOW_HAND * hanging), cuff.slid(HANDS_APART + share * hanging)
                yield from self._shared_out(kind, pair, creases * 2)
        grips = tuple(cuff.slid(_UP_THE_SLEEVE * hanging) for cuff, hanging in cuffs)
        yield from self._shared_out(kind, grips, creases)

    def _cuff(self, ring: shapely.LinearRing, crease: Crease, shift: Array, angle: float) -> _Cuff:
        """Along the cuff, as far from its upper corner as `angle` is of a right angle."""
        side, marks = "right" if crease.outward[0] > 0 else "left", self._garment.shape.landmarks
        high, low = marks[f"cuff_high_{side}"], marks[f"cuff_low_{side}"]
        share = angle / (np.pi / 2)
        up = 1 if side == "right" else -1
        grip = grip_near(ring, high + share * (low - high) + shift, up)
        return _Cuff(grip, self._hanging(side))

    def _hanging(self, side: str) -> float:
        marks = self._garment.shape.landmarks
        out, up = marks[f"cuff_high_{side}"] - marks[f"armpit_{side}"]
        return max(-up - _HANGS_BEYOND * abs(out), 0)

    def _shared_out(
        self, kind: MoveKind, grips: tuple[Grip, ...], creases: list[Crease]
    ) -> Iterator[Move]:
        """Each way of giving the grips to the arms, the least crossed first."""
        moves = [
            Move(kind, dict(zip(arms, grips, strict=True)), dict(zip(arms, creases, strict=False)))
            for arms in permutations(ARMS, len(grips))
        ]

        def crossing(move: Move) -> float:
            places = {arm: self._garment.on_table(g.point()) for arm, g in move.grips.items()}
            return sum(y * (-1 if arm == LEFT else 1) for arm, (_, y) in places.items())

        return iter(sorted(moves, key=crossing))

    def _drags(self, progress: _Progress) -> Iterator[Iterator[Move]]:
        """Both hands pull the garment by its leading corners, to the middle of their reach."""
        garment, shape = self._garment, self._shapes["drag"]
        centre = box_centre(garment.on_table(shapely.get_coordinates(progress.core)))
        for goal in _DRAG_GOALS:
            shift = turned(goal - centre, -garment.yaw)
            if (distance := np.linalg.norm(shift)) > _LEAST_DRAG:
                leading = Crease(np.zeros(2), np.eye(2)[abs(shift).argmax()] * np.sign(shift))
                grips = corner_grips(inner_ring(progress.core, shape.inset), leading, np.pi / 4)
                shift = leading.outward * distance
                yield (replace(m, shift=shift) for m in self._shared_out("drag", grips, []))

    def _flattenings(self, progress: _Progress) -> Iterator[Move]:
        wrinkle = self._garment.wrinkle
        assert wrinkle
        grip = grip_near(inner_ring(progress.core, _LOOSE_INSET), wrinkle.corner)
        return self._shared_out("flatten", (grip,), [])

    def _first(self, progress: _Progress, moves: Iterator[Move]) -> _Progress | None:
        """After the first of the moves that passes the motion checks."""
        for move in moves:
            state = self._state_after(progress.state, move) if self._checked else progress.state
            if state is not None:
                core = shapely.transform(progress.core, lambda points: points + move.shift)  # noqa: B023
                return _Progress((*progress.moves, move), state, core)
        return None

    def _state_after(self, state: RobotState, move: Move) -> RobotState | None:
        arms, picks = list(move.grips), np.array([grip.point() for grip in move.grips.values()])
        ends = np.stack([picks, move.apply(picks)])
        if move.kind == "flatten" and self._garment.wrinkle:
            ends[0] = self._garment.wrinkle.shape(picks)[0]
        ends = self._garment.on_table(ends)
        outward = ends - ends.mean(axis=(0, 1))
        ends += _MARGIN * outward / np.linalg.norm(outward, axis=2, keepdims=True)
        if (np.linalg.norm(ends - _SHOULDERS[arms], axis=2) > _REACH).any():
            return None
        carries = {a: (np.array([*p, PICK_Z]), m) for a, p, m in zip(arms, *ends, strict=True)}
        actions = move.actions(state.hands[:, POSITION], carries, self._shapes)
        try:
            return RobotState(0.0, check_motion(actions, state, _CAUTIOUS)[-1], actions[-1])
        except FoldBackError:
            return None


def _awkwardness(strategy: Strategy, garment: Garment) -> float:
    """Least for halving far to near, and then from the side that is nearer the robot."""
    *sleeves, first, second = strategy.stages
    ahead = [turned(stage.creases[0].outward, garment.yaw)[0] for stage in strategy.stages]
    cost = -abs(ahead[-2]) - _FAR_FIRST_GAIN * ahead[-2] + _FAR_SECOND_COST * ahead[-1]
    cost += _ENDS_COST * (second.kind == "ends")
    if garment.shape.family == "top":
        marks = garment.shape.landmarks
        middle = (marks["hem_left"] + marks["neck_left"])[1] / 2
        cuff = min(marks[f"cuff_low_{side}"][1] for side in ("left", "right"))
        end = 1 if middle - cuff > _CUFFS_ON_HEM else -1
        cost += _LOOSE_SLEEVES_COST * (end * first.creases[0].outward[1] < _NEARLY)
        reach = min(
            abs(marks[f"cuff_high_{s}"] - marks[f"armpit_{s}"])[0] for s in ("left", "right")
        )
        cost += _WRONG_SLEEVES_COST * (bool(sleeves) == (reach < _SHORT_SLEEVE))
        cost += _FAR_SLEEVE_COST * ahead[0]
    return float(cost)


def choose_route(garment: Garment, shapes: Shapes | None = None) -> Route:
    """The least awkward that the arms can follow, with as few drags as will do."""
    router = _Router(garment, shapes or searched_shapes())
    options = sorted(
        product(strategies_of(garment.shape), range(_MOST_DRAGS + 1)),
        key=lambda option: _awkwardness(option[0], garment) + _DRAG_AWKWARDNESS * option[1],
    )
    for strategy, drags in options:
        route = router.route(strategy, drags)
        if route and is_compact(strategy, garment.shape.family):
            return route
    raise FoldBackError(
        ErrorCode.NO_PLAN, f"the arms cannot reach any fold of this {garment.shape.category}"
    )


def route_of(garment: Garment, strategy: Strategy) -> Route:
    """By this strategy. If the arms cannot follow it, the route is for fingertips alone."""
    router = _Router(garment, searched_shapes())
    routes = (router.route(strategy, drags) for drags in range(_MOST_DRAGS + 1))
    route = next(filter(None, routes), None)
    route = route or _Router(garment, searched_shapes(), checked=False).route(strategy, 0)
    assert route
    return route
