"""Choosing the picks and the arms for each stage, so that Baxter can reach every step."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, permutations, product
from typing import NamedTuple

import numpy as np
import shapely

from foldback_core.cell import Cell, Limits
from foldback_core.errors import FoldBackError
from foldback_core.robot.baxter import CHAINS, HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.robot.motion import check_motion
from foldback_core.types import ARMS, LEFT, POSITION, Array, RobotState
from foldback_garments.folds.creases import Crease, Stage, Strategy
from foldback_garments.outline import box_centre, turned
from foldback_garments.routes.grips import Grip, corner_grips, grip_near, inner_ring, middle_grip
from foldback_garments.routes.habits import Habits
from foldback_garments.routes.moves import Laid, Move, Route
from foldback_garments.routes.paths import PICK_Z, Ends, MoveKind, Shapes

_SHOULDERS = CHAINS[:, 0, :2, 3]
_REACH = 1.045
"""From a shoulder, over the table. Checking this first saves most of the inverse kinematics."""
_CAUTIOUS = Cell(limits=Limits(arm_clearance=0.015))
_REACH_SLIDES = sorted(product((0.0, 0.025, 0.05, 0.075), repeat=2), key=sum)[:10]
"""Of the grip that is nearer the robot, and of the farther one. An arm cannot cross close to the
torso, nor far from it, and a pick beside the corner harms less than a drag."""
_HANGS_BEYOND, _UP_THE_SLEEVE = 0.4, 0.4
_FURTHER, _MOST_FURTHER = 0.15, 0.02
"""One hand leaves the shoulder of a hanging sleeve behind, unless it goes this much further."""
_LOW_SHARES, _ELBOW_SHARES, _ELBOW = (0.1, 0.3), (0.9, 1.2, 0.5), 0.125
_TOWARD_NECK = 0.055
"""Held at the shoulders' corners, a neck tucks under and the folded sleeves swing open."""
_DRAG_GOALS = np.array([[0.66, 0.0], [0.74, 0.0]])
_LEAST_DRAG = 0.07
_LOOSE_INSET = 0.02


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


class Router:
    def __init__(self, garment: Laid, shapes: Shapes, habits: Habits, checked: bool = True) -> None:
        self._garment, self._shapes, self._habits, self._checked = garment, shapes, habits, checked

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
        if ring.is_empty:
            return iter(())
        if stage.kind in ("first-half", "second-half"):
            corners = corner_grips(ring, creases[0], shape.corner_angle)
            if stage.kind == "first-half" and self._garment.shape.family == "pants":
                corners = self._outseam_grips(ring, creases[0], progress.shift)
            if stage.kind == "first-half" and self._is_neck(creases[0]):
                first, second = (
                    replace(c.slid(_TOWARD_NECK), rounds_corner=False) for c in corners
                )
                corners = first, second
            if np.linalg.norm(corners[0].point() - corners[1].point()) > self._habits.hands_apart:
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
        first, second = (ring.project(shapely.Point(end)) for end in (first, second))
        return Grip(ring, first, 1, False), Grip(ring, second, -1, False)

    def _is_neck(self, flap: Crease) -> bool:
        return self._garment.shape.family == "top" and flap.outward[1] > abs(flap.outward[0])

    def _sleeve_moves(
        self, kind: MoveKind, ring: shapely.LinearRing, creases: list[Crease], shift: Array
    ) -> Iterator[Move]:
        """Held by its cuff alone, a sleeve that hangs beside the body swings in unturned.

        A second hand takes its upper arm. Where that cannot be, the one hand holds it higher.
        """
        cuffs = [self._cuff(ring, c, shift, self._shapes[kind].corner_angle) for c in creases]
        both = (self._hanging("left") + self._hanging("right")) / 2
        if kind == "long-sleeve" and both > self._habits.least_hanging:
            cuff, hanging = cuffs[0]
            for low, high in product(_LOW_SHARES, _ELBOW_SHARES):
                pair = cuff.slid(low * hanging), cuff.slid(_ELBOW + high * hanging)
                yield from self._shared_out(kind, pair, creases * 2)
        grips = tuple(cuff.slid(_UP_THE_SLEEVE * hanging) for cuff, hanging in cuffs)
        further = min(_FURTHER * both, _MOST_FURTHER)
        yield from (replace(m, further=further) for m in self._shared_out(kind, grips, creases))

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
        garment, ring = self._garment, inner_ring(progress.core, self._shapes["drag"].inset)
        if ring.is_empty:
            return
        centre = box_centre(garment.on_table(shapely.get_coordinates(progress.core)))
        for goal in _DRAG_GOALS:
            shift = turned(goal - centre, -garment.yaw)
            if (distance := np.linalg.norm(shift)) > _LEAST_DRAG:
                leading = Crease(np.zeros(2), np.eye(2)[abs(shift).argmax()] * np.sign(shift))
                grips = corner_grips(ring, leading, np.pi / 4)
                shift = leading.outward * distance
                yield (replace(m, shift=shift) for m in self._shared_out("drag", grips, []))

    def _flattenings(self, progress: _Progress) -> Iterator[Move]:
        wrinkle = self._garment.wrinkle
        assert wrinkle
        if (ring := inner_ring(progress.core, _LOOSE_INSET)).is_empty:
            return iter(())
        return self._shared_out("flatten", (grip_near(ring, wrinkle.corner),), [])

    def _first(self, progress: _Progress, moves: Iterator[Move]) -> _Progress | None:
        """After the first of the moves that passes the motion checks."""
        for move in (move for move in moves if move.holds_its_flaps):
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
        ends += self._habits.margin * outward / np.linalg.norm(outward, axis=2, keepdims=True)
        if (np.linalg.norm(ends - _SHOULDERS[arms], axis=2) > _REACH).any():
            return None
        carries = {a: Ends(np.array([*p, PICK_Z]), m) for a, p, m in zip(arms, *ends, strict=True)}
        actions = move.actions(state.hands[:, POSITION], carries, self._shapes)
        try:
            return RobotState(0.0, check_motion(actions, state, _CAUTIOUS)[-1], actions[-1])
        except FoldBackError:
            return None
