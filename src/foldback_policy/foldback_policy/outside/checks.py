"""Holds an outside planner to what the fold loop takes for granted."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions, order_of
from foldback_core.robot.motion import MAX_STEPS
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import GRIPPER, Array, Candidate, Failure, Observation, Plan, Repair

_METHODS = ("ingest_settings", "plan", "refine", "repair")


class Nonsense(Exception):
    """What is wrong with an answer, in words that follow the planner's name."""


@contextmanager
def blaming(name: str, when: str) -> Iterator[None]:
    """Turns whatever goes wrong inside into one line that names the planner and the place."""
    try:
        yield
    except FoldBackError:
        raise
    except Nonsense as error:
        raise FoldBackError(ErrorCode.BAD_MODEL, f"the planner {name}, {when}, {error}") from None
    except (Exception, SystemExit) as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        place = "" if last.filename[0] == "<" else f" ({Path(last.filename).name}:{last.lineno})"
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        message = f"the planner {name}, {when}, raised {cause}{place}"
        raise FoldBackError(ErrorCode.BAD_MODEL, message) from error


def numbers(values: Any, what: str) -> Array:
    """A copy as floats, of an array, nested lists or a tensor on any device."""
    try:
        found = np.array(values.tolist() if hasattr(values, "detach") else values, float)
    except (TypeError, ValueError):
        raise Nonsense(f"gave {what} that are not an array of numbers") from None
    if not np.isfinite(found).all():
        raise Nonsense(f"gave {what} that are not finite")
    return found


def _require(found: Any, kind: type) -> None:
    if not isinstance(found, kind):
        raise Nonsense(f"returned {type(found).__name__}, where {kind.__name__} was expected")


def _well_formed(plan: Any, before: Plan | None) -> Plan:
    _require(plan, Plan)
    actions = numbers(plan.actions, "actions")
    if actions.shape[1:] != (2, 8) or not 1 <= len(actions) <= MAX_STEPS:
        raise Nonsense(f"gave actions of shape {actions.shape}, not (1 to {MAX_STEPS}, 2, 8)")
    if np.abs((grippers := actions[..., GRIPPER]) - 0.5).max() > 1:
        raise Nonsense(
            f"gave gripper values from {grippers.min():g} to {grippers.max():g}, "
            "where 0 is open and 1 is closed"
        )
    actions[..., GRIPPER] = grippers >= 0.5
    cursor, verified = (before.cursor, before.verified) if before else (0, 0)
    tokens, confidence = np.asarray(plan.tokens, np.int64), numbers(plan.confidence, "confidences")
    if any(stream.ndim != 2 or len(stream) != 2 for stream in (tokens, confidence)):
        raise Nonsense("gave tokens or confidences that are not of shape (2, N)")
    if before and not np.array_equal(actions[:verified], before.actions[:verified]):
        raise Nonsense(f"changed the first {verified} steps, which are verified history")
    context = np.asarray(plan.context, float).ravel()
    return Plan(actions, cursor, verified, tokens, confidence, context)


class CheckedPlanner:
    """Raises `BAD_MODEL` for a planner's exception, or an answer that is no plan.

    Whether a well-formed plan is safe to run is for the executor to say.
    """

    def __init__(self, planner: Any, name: str) -> None:
        if lacking := [each for each in _METHODS if not callable(getattr(planner, each, None))]:
            raise Nonsense(f"has no method {', '.join(lacking)}")
        self._planner, self._name = planner, name

    def ingest_settings(self, task: Task) -> IngestSettings:
        with blaming(self._name, "in ingest_settings"):
            _require(settings := self._planner.ingest_settings(task), IngestSettings)
            return settings

    def plan(self, task: Task, observation: Observation) -> Plan:
        with blaming(self._name, "in plan"):
            return _whole(task, _well_formed(self._planner.plan(task, observation), None))

    def resume(self, task: Task, observation: Observation, plan: Plan, before: Observation) -> Plan:
        with blaming(self._name, "in resume"):
            found = self._planner.resume(task, observation, _copy(plan), before)
            moved = replace(plan, verified=0)  # The history may move with the garment.
            return replace(_whole(task, _going_on(found, moved)), verified=plan.verified)

    def refine(self, task: Task, observation: Observation, plan: Plan) -> Plan:
        with blaming(self._name, "in refine"):
            found = _going_on(self._planner.refine(task, observation, _copy(plan)), plan)
            return _in_order(task, found, plan, plan.cursor)

    def repair(self, task: Task, observation: Observation, plan: Plan, failure: Failure) -> Repair:
        with blaming(self._name, "in repair"):
            repair = self._planner.repair(task, observation, _copy(plan), failure)
            _require(repair, Repair)
            for candidate in repair.candidates:
                _require(candidate, Candidate)
            if repair.plan is None:
                return repair
            found = _well_formed(repair.plan, plan)
            if not plan.verified <= (cursor := int(repair.plan.cursor)) < len(found.actions):
                cursor = plan.cursor  # A `Plan` of only actions goes on from where the arms are.
            found = _in_order(
                task, replace(found, cursor=cursor), plan, max(failure.pick.steps) + 1
            )
            return replace(repair, plan=found)


def _copy(plan: Plan) -> Plan:
    """So that a planner which edits in place is compared with what it was given."""
    return replace(plan, actions=plan.actions.copy())


def _going_on(found: Any, before: Plan) -> Plan:
    plan = _well_formed(found, before)
    if len(plan.actions) < plan.cursor:
        raise Nonsense(f"gave {len(plan.actions)} steps, and {plan.cursor} have already been run")
    return plan


def _whole(task: Task, plan: Plan) -> Plan:
    if task.method.schedule != "chunks":
        if not plan.actions[..., GRIPPER].any():
            raise Nonsense("gave a plan in which no gripper closes")
        if plan.actions[-1, :, GRIPPER].any():
            raise Nonsense(
                "gave a plan that ends with a gripper closed; one that grows as it goes needs "
                "the method chunks"
            )
    return plan


def _in_order(task: Task, plan: Plan, before: Plan, fixed_until: int) -> Plan:
    """A plan that grows is held only to the key actions before the step `fixed_until`."""
    windows = task.method.windows
    old = find_key_actions(before.actions, windows)
    new = find_key_actions(plan.actions, windows)
    if task.method.schedule == "chunks":
        old = tuple(key for key in old if max(key.steps) < fixed_until)
        same = [key.kind for key in new[: len(old)]] == [key.kind for key in old]
    else:
        same = order_of(new) == order_of(old)
    if not same:
        raise Nonsense("changed the order of the Picks and Places, or their arms")
    return plan
