"""The scripted peer in the planner's role."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.settings import IngestSettings, Task
from foldback_core.space.hand_eye import hand_offsets
from foldback_core.types import (
    ARMS,
    GRIPPER,
    POSITION,
    Actions,
    Array,
    Candidate,
    Failure,
    Observation,
    Plan,
    Repair,
)
from foldback_garments.categories import CATEGORIES
from foldback_garments.recognition import recognise
from foldback_garments.recognition.alignment import locator
from foldback_policy.baselines.scripted.aiming import Recognised, aimed_actions, unpacked
from foldback_policy.inference import screening
from foldback_policy.inference.easing import eased
from foldback_policy.network.admission import SizeRange, require_foldable
from foldback_policy.network.frame import garment_xy
from foldback_policy.network.staged.template import STEPS

_SLIDES = (0.0, 0.03, 0.046, 0.06, -0.03, -0.046, 0.092, 0.11, 0.138)
_CLOSER_SLIDES = (0.023, -0.023, 0.0)
_ANY_SIZE = dict.fromkeys(CATEGORIES, SizeRange(low=(0, 0), high=(2, 2)))


class ScriptedPlanner:
    """It looks again before each Pick, and retries at the nearest clear place along the edge."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell

    def ingest_settings(self, task: Task) -> IngestSettings:
        if task.garment not in CATEGORIES:
            known = ", ".join(CATEGORIES)
            message = f"the method scripted folds {known}, and no {task.garment[:100]!r}"
            raise FoldBackError(ErrorCode.UNKNOWN_GARMENT, message)
        return IngestSettings()

    def plan(self, task: Task, observation: Observation) -> Plan:
        garment_xy(observation)
        found = recognise(observation, task.garment)
        require_foldable(observation, found, _ANY_SIZE)
        context = Recognised(found.outline, found.centre, found.yaw).pack()
        plan, problem = self._aimed(task, Plan(np.zeros((0, 2, 8)), context=context), observation)
        if problem:
            raise FoldBackError(ErrorCode.MOTION_REFUSED, problem)
        return plan

    def resume(self, task: Task, observation: Observation, plan: Plan, before: Observation) -> Plan:
        raise bad_input(f"the method {task.method.name} does not resume")

    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        if observation.state.hands[:, GRIPPER].any():
            return plan
        aimed, problem = self._aimed(task, plan, observation)
        return plan if problem else aimed

    def _drafts(
        self, task: Task, plan: Plan, view: Observation
    ) -> Callable[[Mapping[int, float]], Actions]:
        garment_xy(view)
        garment, stage = unpacked(plan.context.astype(float).tobytes()), plan.cursor // STEPS
        past, locate = plan.actions[: stage * STEPS], locator(garment.before(stage), view)
        hands = plan.actions[len(past)] if plan.cursor > len(past) else view.state.hands
        tips = hands[:, POSITION] - np.outer(self._rise, (0, 0, 1))
        offsets = hand_offsets(view, self._cell) * task.method.sight_hands

        def draft(slides: Mapping[int, float]) -> Actions:
            actions = aimed_actions(garment, past, tips, locate, slides, offsets)
            actions[..., 2] += np.outer(np.arange(len(actions)) >= len(past), self._rise)
            return actions

        return draft

    @property
    def _rise(self) -> Array:
        """Of this cell's table over the one that the routes are made for."""
        return np.subtract(self._cell.floor_z, Cell().floor_z)

    def _aimed(self, task: Task, plan: Plan, view: Observation) -> tuple[Plan, str | None]:
        actions, cursor = self._drafts(task, plan, view)({}), plan.cursor
        actions[:cursor] = plan.actions[:cursor]
        check = screening.onward_check(view.state, cursor)
        actions, problem = eased(actions, (cursor, cursor), self._cell, check)
        return replace(plan, actions=actions), problem

    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        candidates = []
        for actions, radius in self._retries(task, observation, plan, failure):
            picks = screening.pick_positions(actions, failure.pick, failure.arms)
            if screening.too_close(picks, failure.memory, radius):
                candidates.append(Candidate(picks, 0, screening.TOO_CLOSE))
            elif (runnable := self._runnable(task, observation, plan, failure, actions)) is None:
                candidates.append(Candidate(picks, 0, screening.UNSAFE))
            else:
                chosen = Candidate(picks, 0, "chosen")
                return Repair(replace(plan, actions=runnable), (*candidates, chosen), 1)
        return Repair(None, tuple(candidates), 1)

    def _retries(
        self, task: Task, view: Observation, plan: Plan, failure: Failure
    ) -> Iterator[tuple[Actions, float]]:
        """The nearest first, each with the exclusion radius that it must keep to."""
        draft, end = self._drafts(task, plan, view), (plan.cursor // STEPS + 1) * STEPS
        holding = [arm for arm in failure.pick.arms if arm not in failure.arms]
        rounds: list[tuple[tuple[float, ...], float]] = [(_SLIDES, task.method.exclusion_radius)]
        rounds += [(_CLOSER_SLIDES, 0.0)] * task.method.closer_retries
        for slides, radius in rounds:
            choices = product(enumerate(slides), repeat=len(failure.arms))
            for choice in sorted(choices, key=lambda each: sum(rank for rank, _ in each)):
                actions = draft(
                    {a: slide for a, (_, slide) in zip(failure.arms, choice, strict=True)}
                )
                actions[:end, holding] = plan.actions[:end, holding]
                actions[: plan.verified] = plan.actions[: plan.verified]
                yield actions, radius

    def _runnable(
        self, task: Task, view: Observation, plan: Plan, failure: Failure, actions: Actions
    ) -> Actions | None:
        end = (plan.cursor // STEPS + 1) * STEPS
        left, right = (plan.cursor if arm in failure.arms else end for arm in ARMS)
        check = screening.retry_check(view.state, plan.cursor, failure.pick, failure, task.method)
        actions, problem = eased(actions, (left, right), self._cell, check)
        return None if problem else actions
