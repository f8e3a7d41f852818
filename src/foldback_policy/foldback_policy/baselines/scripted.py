"""The classical peer: the demonstrator's geometry on a recognised outline, with no policy.

It has the default method's recipes, fit of the outline, costs, monitor and rollback. A retry is the
nearest place along the edge that is clear of the failures. Its routes are chosen for Baxter's
reach.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product

import numpy as np
import shapely

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.settings import FoldChoice, IngestSettings, Task
from foldback_core.space.hand_eye import hand_offsets
from foldback_core.types import GRIPPER, POSITION, Actions, Failure, Observation, Plan, Repair
from foldback_garments.categories import CATEGORIES, LANDMARKS
from foldback_garments.folds.asking import recipe_for
from foldback_garments.folds.strategies import require_suited
from foldback_garments.outline import Outline
from foldback_garments.recognition import recognise
from foldback_garments.recognition.alignment import locator
from foldback_garments.routes.goals import on_table
from foldback_garments.routes.moves import Route
from foldback_garments.routes.paths import PICK_Z, Ends, searched_shapes
from foldback_garments.routes.router import choose_route
from foldback_policy.inference import screening
from foldback_policy.inference.costs import Proposal, Setting, cheapest
from foldback_policy.inference.easing import eased
from foldback_policy.inference.retrying import Retry
from foldback_policy.network.admission import SizeRange, require_foldable
from foldback_policy.network.fold_frame import FoldFrame, Lying
from foldback_policy.network.frame import garment_xy
from foldback_policy.network.staged.template import STEPS

_SLIDES = ((0.0, 0.03, -0.03), (0.046, 0.06, -0.046), (0.092, 0.11, 0.138))
"""Along the edge from the best pick, m: a retry's first batch, and what each later one adds."""
_SLIDE_UNIT = 0.03  # m; a slide this long costs as much as a pick that is e times less likely
_ANY_SIZE = dict.fromkeys(CATEGORIES, SizeRange(low=(0, 0), high=(2, 2)))


@lru_cache(maxsize=2)
def _route(context: bytes, category: str, asked: FoldChoice) -> tuple[Lying, Route]:
    (yaw, _), centre, *points = np.frombuffer(context).reshape(-1, 2)
    names = LANDMARKS[CATEGORIES[category].family]
    shape = Outline(
        category, np.array(points[len(names) :]), dict(zip(names, points, strict=False))
    )
    garment = Lying(shape, centre, float(yaw))
    return garment, choose_route(garment, asked=asked)


def _route_of(task: Task, plan: Plan) -> tuple[Lying, Route]:
    asked = FoldChoice(fold=task.fold, fit=task.fit)
    return _route(plan.context.astype(float).tobytes(), task.garment, asked)


class ScriptedPlanner:
    """It looks again before each Pick, and retries at the nearest clear place along the edge."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell

    def ingest_settings(self, task: Task) -> IngestSettings:
        if task.garment not in CATEGORIES:
            known = ", ".join(CATEGORIES)
            message = f"the method scripted folds {known}, and no {task.garment[:100]!r}"
            raise FoldBackError(ErrorCode.UNKNOWN_GARMENT, message)
        require_suited(recipe_for(task), task.garment)
        return IngestSettings()

    def plan(self, task: Task, observation: Observation) -> Plan:
        garment_xy(observation)
        found = recognise(observation, task.garment)
        require_foldable(observation, found, _ANY_SIZE)
        shape = Lying.simplified(found.outline, found.centre, found.yaw).shape
        parts = np.array([found.yaw, 0]), found.centre, *shape.landmarks.values(), *shape.points
        plan = Plan(np.zeros((0, 2, 8)), context=np.concatenate(parts))
        garment, route = _route_of(task, plan)
        frame = FoldFrame.of(garment, [move.goal for move in route.moves], observation.table)
        plan, problem = self._aimed(task, replace(plan, creases=frame.creases_from(0)), observation)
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
        """From each arm's slide in the next stage, which is aimed by the camera, to the actions."""
        garment_xy(view)
        garment, route = _route_of(task, plan)
        past, moves = (
            plan.actions[: plan.cursor // STEPS * STEPS],
            route.moves[plan.cursor // STEPS :],
        )
        locate = locator(shapely.transform(moves[0].goal.shape, partial(on_table, garment)), view)
        hands = plan.actions[len(past)] if plan.cursor > len(past) else view.state.hands
        offsets = hand_offsets(view, self._cell) * task.method.sight_hands
        # The routes are made for the default cell's table.
        rise = np.outer(np.subtract(self._cell.floor_z, Cell().floor_z), (0, 0, 1))

        def draft(slides: Mapping[int, float]) -> Actions:
            stages, tips = [past], hands[:, POSITION] - rise
            for move in moves:
                ends = {}
                for arm, grip in move.grips.items():
                    flat = grip.point(slides.get(arm, 0.0) if move is moves[0] else 0.0)
                    own = on_table(garment, np.array([flat, move.apply(flat)]))
                    pick, mirror = (locate(own) if move is moves[0] else own) - offsets[arm]
                    ends[arm] = Ends(np.array([*pick, PICK_Z]), mirror)
                stages.append(move.actions(tips, ends, searched_shapes()))
                tips = stages[-1][-1, :, POSITION].copy()
                stages[-1][..., POSITION] += rise
            return np.concatenate(stages)

        return draft

    def _aimed(self, task: Task, plan: Plan, view: Observation) -> tuple[Plan, str | None]:
        actions, cursor = self._drafts(task, plan, view)({}), plan.cursor
        actions[:cursor] = plan.actions[:cursor]
        check = screening.onward_check(view.state, cursor)
        actions, problem = eased(actions, (cursor, cursor), self._cell, check)
        return replace(plan, actions=actions), problem

    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        draft, retry = (
            self._drafts(task, plan, observation),
            Retry(plan, failure, task.method, True),
        )
        firsts = [0 if arm in failure.arms else plan.cursor for arm in range(2)]

        def proposals(slides: tuple[float, ...]) -> Iterator[Proposal]:
            new = replace(plan, actions=draft(dict(zip(failure.arms, slides, strict=True))))
            if merged := retry.merged(new, firsts):
                yield Proposal(merged, retry.picks(merged), np.abs(slides).mean() / _SLIDE_UNIT)

        def batches() -> Iterator[list[Proposal]]:
            for count, added in enumerate(_SLIDES, 1):
                choices = product(sum(_SLIDES[:count], ()), repeat=len(failure.arms))
                yield [p for each in choices if {*each} & {*added} for p in proposals(each)]

        setting = Setting(observation, task.method.exclusion_radius, failure.memory)
        runnable = partial(retry.runnable, state=observation.state, cell=self._cell)
        chosen, drawn = cheapest(batches(), setting, runnable)
        return Repair(chosen, tuple(p.as_candidate() for batch in drawn for p in batch), len(drawn))
