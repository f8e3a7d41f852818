"""Deciding what a garment needs before it is folded, or to be put aside or carried."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import Task
from foldback_core.space.calibration_check import require_calibrated
from foldback_core.types import AUTO, Aim, Observation, Preparation, PreparationKind
from foldback_garments.categories import CATEGORIES
from foldback_garments.places.place_map import PlaceMap, ReadPlaces
from foldback_garments.places.reading import read_places
from foldback_garments.recognition import Recognition, recognise
from foldback_garments.recognition.silhouette import Silhouette
from foldback_garments.recognition.visibility import unseen_edges
from foldback_policy.network.admission import is_flat_enough
from foldback_policy.network.frame import LEAST_GARMENT_POINTS, garment_xy
from foldback_policy.preparation import corner
from foldback_policy.preparation.aside import require_aside, step_aside
from foldback_policy.preparation.dragging import Cost, drags
from foldback_policy.preparation.flatten.chooser import is_flat, ranked_moves
from foldback_policy.preparation.laundry.transfers import step_to
from foldback_policy.preparation.motions import Carry, first_safe, highest_lift
from foldback_policy.preparation.poses import Pose
from foldback_policy.preparation.spread import (
    flattens_well,
    is_a_scrap,
    looks_spread,
    would_be_admitted,
)
from foldback_policy.preparation.towing import tows

_HIDING_RELIEF = 0.015
"""A garment that stands higher than this hides table behind it, in metres."""
_CORNER_TRIES = 2
_FOLDED_SHARE = 0.8
"""Of the most that it has covered."""
_FLATTENING_SHARE = 0.9
"""Of a method's `manoeuvres`. The rest are kept for bringing the flat garment within reach."""
_RESTART_SHARE = 0.5
"""Once more of them are spent, a fold is not begun again."""


def _since_the_last_fold(done: Sequence[Preparation]) -> list[Preparation]:
    """The motions. A fold that starts over is one that was ready, and is then flattened."""
    kinds = [step.kind for step in done]
    starts = (i for i in range(len(done)) if kinds[max(i - 1, 0) : i + 1] == ["ready", "flatten"])
    return [step for step in done[max(starts, default=0) :] if step.kind != "ready"]


class ScriptedPreparer:
    """The `Preparer`. It leaves a garment of a lab's own category as it lies."""

    def __init__(self, cell: Cell, reader: ReadPlaces = read_places) -> None:
        self._cell, self._read_places = cell, reader

    def prepare(
        self, task: Task, observation: Observation, aim: Aim, done: Sequence[Preparation]
    ) -> Preparation:
        if not done:
            require_calibrated(observation, self._cell)
        if task.put_aside and not done:
            require_aside(self._cell, observation)
        if aim == "aside":
            return step_aside(self._cell, task.garment, observation, done)
        if aim != "fold" and aim != "reach":
            return step_to(aim, self._cell, task.garment, observation, done)
        if task.garment == AUTO:
            garment_xy(observation)
        elif task.garment not in CATEGORIES or observation.garment.sum() < LEAST_GARMENT_POINTS:
            return Preparation("ready", task.garment, f"taking it for a {task.garment} as it lies")
        found = recognise(observation, None if task.garment == AUTO else task.garment)
        situation = _Situation(self._cell, task, observation, found, done)
        return situation.next_step(aim, self._read_places)


class _Situation:
    """One view of a garment of a known category."""

    def __init__(
        self,
        cell: Cell,
        task: Task,
        view: Observation,
        found: Recognition,
        done: Sequence[Preparation],
    ) -> None:
        self._cell, self._task, self._view, self._found, self._done = cell, task, view, found, done
        self._seen, self._made = Silhouette.of(view), _since_the_last_fold(done)
        self._spent, self._budget = sum(step.cost for step in done), task.method.manoeuvres
        x, y = found.centre
        what = f"a {found.category}".replace("a pants", "pants")
        self._ready = Preparation(
            "ready",
            found.category,
            f"saw {what}, {found.state}, at ({x:.2f}, {y:.2f})",
            self._seen.shape.area,
            landmarks=np.array(list(found.landmarks.values())),
            restartable=self._spent < _RESTART_SHARE * self._budget and flattens_well(found, cell),
        )

    def next_step(self, aim: Aim, reader: ReadPlaces) -> Preparation:
        pose = Pose(self._found)
        if aim == "reach":
            if not pose.unusual or any(s.kind != "ready" and not s.failed for s in self._done[-1:]):
                return self._ready
            return self._step("turn", self._drags(pose.cost, True)) or self._ready
        if step := self._step("drag", self._corner_pulls()):
            return step
        if self._needs_flattening() and (step := self._flattening(reader(self._view))):
            return step
        if pose.out_of_reach and (is_flat_enough(self._found) or self._is_cut_off()):
            kind: PreparationKind = "turn" if pose.must_turn else "drag"
            cost = pose.cost if pose.must_turn else pose.place_cost
            return self._step(kind, self._drags(cost, pose.must_turn)) or self._ready
        return self._ready

    def _flattening(self, seen: PlaceMap) -> Preparation | None:
        """None once it can be folded. Raises `UNFAMILIAR_GARMENT` if it never will be."""
        foldable = would_be_admitted(self._found) and looks_spread(self._seen, self._found)
        foldable = (foldable or self._is_cut_off()) and not self._has_shrunk()
        if foldable and is_flat(seen, self._made):
            return None
        moves = ranked_moves(seen, highest_lift(self._cell), self._made)
        if step := self._step("flatten", moves):
            return replace(step, garment=self._task.garment, disorder=seen.disorder)
        if not foldable:
            raise self._giving_up()
        return None

    def _corner_pulls(self) -> Iterator[Carry]:
        found, tries = self._found, [step for step in self._made if step.move == corner.MOVE]
        after_a_heap = any(step.kind == "flatten" for step in self._made)
        spent = after_a_heap or sum(step.cost for step in tries) >= _CORNER_TRIES
        if found.state != "flat" and is_flat_enough(found) and not spent:
            yield from corner.corner_pulls(self._seen, found, sum(bool(s.failed) for s in tries))

    def _drags(self, cost: Cost, turning: bool) -> Iterator[Carry]:
        yield from tows(self._found, self._seen.shape, cost)
        yield from drags(self._seen.shape, cost, turning)

    def _is_cut_off(self) -> bool:
        """A flat garment that runs out of view seems folded."""
        if self._seen.relief >= _HIDING_RELIEF:
            return False
        return bool(unseen_edges(self._view, self._seen.edge).keys() - {"no depth"})

    def _has_shrunk(self) -> bool:
        most = max((step.area for step in self._done), default=0)
        return self._seen.shape.area < _FOLDED_SHARE * most

    def _needs_flattening(self) -> bool:
        # With no known shape, nothing would tell when to stop.
        if not self._task.method.flatten or self._found.family == "other":
            return False
        if self._has_shrunk() or (self._done and self._done[-1].kind == "flatten"):
            return True
        seen, found = self._seen, self._found
        return not (is_a_scrap(seen, found) or looks_spread(seen, found) or self._is_cut_off())

    def _may(self, kind: PreparationKind) -> bool:
        return self._spent < self._budget * (_FLATTENING_SHARE if kind == "flatten" else 1)

    def _step(self, kind: PreparationKind, carries: Iterable[Carry]) -> Preparation | None:
        view, done = self._view, self._done
        if self._may(kind) and (motion := first_safe(carries, view, self._cell, done)):
            actions, carry = motion
            return replace(
                self._ready,
                kind=kind,
                actions=actions,
                message=carry.message,
                move=carry.move,
                held=carry.held,
                span=carry.span,
            )
        return None

    def _giving_up(self) -> FoldBackError:
        seen, (x, y) = self._seen, self._found.centre
        stuck = self._may("flatten")
        why = "no move that the arms can make would help" if stuck else "that is the most"
        return FoldBackError(
            ErrorCode.UNFAMILIAR_GARMENT,
            f"cannot flatten this: after {len(self._made)} moves it is still {self._found.state}, "
            f"and {why}. It covers {seen.shape.area:.2f} m² around ({x:.2f}, {y:.2f}), and stands "
            f"{1000 * seen.peak:.0f} mm high. The arms are parked: lay it out flat",
        )
