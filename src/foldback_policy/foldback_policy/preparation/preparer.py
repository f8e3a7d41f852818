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
from foldback_garments.places.flatness import flatness_of
from foldback_garments.places.place_map import ReadPlaces
from foldback_garments.recognition import Recognition, recognise
from foldback_garments.recognition.recogniser import LEAST_FIT
from foldback_garments.recognition.silhouette import Silhouette
from foldback_garments.recognition.visibility import unseen_edges
from foldback_policy.network.admission import is_flat_enough
from foldback_policy.network.frame import LEAST_GARMENT_POINTS, garment_xy
from foldback_policy.preparation import corner
from foldback_policy.preparation.aside import require_aside, step_aside
from foldback_policy.preparation.dragging import Cost, drags
from foldback_policy.preparation.flatten.chooser import is_flat, ranked_moves
from foldback_policy.preparation.flattening import flattenings, flattens_well
from foldback_policy.preparation.laundry.transfers import step_to
from foldback_policy.preparation.motions import Carry, first_safe, highest_lift
from foldback_policy.preparation.poses import Pose
from foldback_policy.preparation.spread import (
    is_a_scrap,
    is_nearly_spread,
    is_spread,
    is_too_narrow,
)
from foldback_policy.preparation.towing import tows

_HIDING_RELIEF = 0.015
"""A garment that stands higher than this hides table behind it, in metres."""
_THICKEST = 0.005
"""Of one layer, in metres."""
_CORNER_TRIES = 2
_FOLDED_SHARE = 0.8
"""Of the most that it has covered."""


def _since_the_last_fold(done: Sequence[Preparation]) -> list[Preparation]:
    """The motions. A fold that starts over is one that was ready, and is then flattened."""
    kinds = [step.kind for step in done]
    starts = (i for i in range(len(done)) if kinds[max(i - 1, 0) : i + 1] == ["ready", "flatten"])
    return [step for step in done[max(starts, default=0) :] if step.kind != "ready"]


class ScriptedPreparer:
    """The `Preparer`. It leaves a garment of a lab's own category as it lies."""

    def __init__(self, cell: Cell, read_places: ReadPlaces | None = None) -> None:
        self._cell, self._read_places = cell, read_places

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
        return _Situation(self._cell, task, observation, found, done, self._read_places).next_step(
            aim
        )


class _Situation:
    """One view of a garment of a known category."""

    def __init__(
        self,
        cell: Cell,
        task: Task,
        view: Observation,
        found: Recognition,
        done: Sequence[Preparation],
        read_places: ReadPlaces | None,
    ) -> None:
        self._read_places = read_places
        self._cell, self._task, self._view, self._found, self._done = cell, task, view, found, done
        self._seen, self._made = Silhouette.of(view), _since_the_last_fold(done)
        self._may_move = sum(step.cost for step in self._made) < task.method.manoeuvres
        x, y = found.centre
        what = f"a {found.category}".replace("a pants", "pants")
        self._ready = Preparation(
            "ready",
            found.category,
            f"saw {what}, {found.state}, at ({x:.2f}, {y:.2f})",
            self._seen.shape.area,
            landmarks=np.array(list(found.landmarks.values())),
            restartable=flattens_well(found, cell),
        )

    def next_step(self, aim: Aim) -> Preparation:
        pose = Pose(self._found)
        if aim == "reach":
            if not pose.unusual or any(s.kind != "ready" and not s.failed for s in self._done[-1:]):
                return self._ready
            return self._step("turn", self._drags(pose.cost, True)) or self._ready
        if step := self._step("drag", self._corner_pulls()):
            return step
        if self._read_places:
            if self._task.method.flatten and (step := self._by_places(self._read_places)):
                return step
        elif self._task.method.flatten and self._needs_flattening():
            if step := self._step("flatten", flattenings(self._seen, self._found, self._made)):
                return replace(step, garment=self._task.garment)
            if not (is_flat_enough(self._found) and is_nearly_spread(self._seen, self._found)):
                raise self._giving_up()
        if pose.out_of_reach and (is_flat_enough(self._found) or self._is_cut_off()):
            kind: PreparationKind = "turn" if pose.must_turn else "drag"
            cost = pose.cost if pose.must_turn else pose.place_cost
            return self._step(kind, self._drags(cost, pose.must_turn)) or self._ready
        return self._ready

    def _by_places(self, read_places: ReadPlaces) -> Preparation | None:
        begun = any(step.kind == "flatten" for step in self._made)
        if not (begun or self._needs_flattening()):
            return None
        flatness = flatness_of(seen := read_places(self._view))
        admitted = (
            is_flat_enough(self._found) and self._found.fit >= LEAST_FIT
        ) or self._is_cut_off()
        if admitted and is_flat(seen, flatness, self._made):
            return None
        moves = ranked_moves(seen, flatness, highest_lift(self._cell), self._made)
        if step := self._step("flatten", moves):
            return replace(step, garment=self._task.garment, disorder=flatness.disorder)
        if not admitted:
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

    def _needs_flattening(self) -> bool:
        if self._found.family == "other":  # With no known shape, nothing would tell when to stop.
            return False
        shrunk = self._seen.shape.area < _FOLDED_SHARE * max(
            (s.area for s in self._done), default=0
        )
        if shrunk or (self._done and self._done[-1].kind == "flatten"):
            return not is_spread(self._seen, self._found, self._done)
        found = self._found
        if is_a_scrap(self._seen, found):
            return False
        flat = found.state == "flat"
        flat |= is_flat_enough(found) and is_nearly_spread(self._seen, found)
        stacked = is_too_narrow(found) and np.median(self._seen.points[:, 2]) > _THICKEST
        return bool(stacked or not flat) and not self._is_cut_off()

    def _step(self, kind: PreparationKind, carries: Iterable[Carry]) -> Preparation | None:
        if self._may_move and (motion := first_safe(carries, self._view, self._cell, self._done)):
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
        why = "no move that the arms can make would help" if self._may_move else "that is the most"
        return FoldBackError(
            ErrorCode.UNFAMILIAR_GARMENT,
            f"cannot flatten this: after {len(self._made)} moves it is still {self._found.state}, "
            f"and {why}. It covers {seen.shape.area:.2f} m² around ({x:.2f}, {y:.2f}), and stands "
            f"{1000 * seen.peak:.0f} mm high. The arms are parked: lay it out flat",
        )
