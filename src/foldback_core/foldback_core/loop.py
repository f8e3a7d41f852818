"""The one fold loop: plan, execute, verify each grasp, and roll back and repair on failure."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.events import Observer, Outcome
from foldback_core.progress import Progress
from foldback_core.retry import attempt, back_out
from foldback_core.roles import Camera, Executor, Monitor, Planner
from foldback_core.settings import Task
from foldback_core.transit import lead_in, transit
from foldback_core.types import (
    ARM_NAMES,
    Actions,
    Failure,
    KeyAction,
    Observation,
    RobotState,
    Verdict,
)


def fold(
    task: Task,
    camera: Camera,
    planner: Planner,
    monitor: Monitor,
    executor: Executor,
    observers: Iterable[Observer] = (),
) -> Outcome:
    """Fold one garment. A `FoldBackError` from any role ends the fold and becomes its outcome."""
    progress = Progress(task.method.windows, observers)
    progress.emit("started", f"folding a {task.garment} with {task.method.name}")
    try:
        message = _Fold(task, camera, planner, monitor, executor, progress).run()
    except FoldBackError as error:
        return progress.finish(error.code, error.message)
    return progress.finish(ErrorCode.NONE, message)


def _names(arms: Iterable[int]) -> str:
    return " and ".join(ARM_NAMES[arm] for arm in arms)


class _Fold:
    def __init__(
        self,
        task: Task,
        camera: Camera,
        planner: Planner,
        monitor: Monitor,
        executor: Executor,
        progress: Progress,
    ) -> None:
        self._task, self._method = task, task.method
        self._camera, self._planner = camera, planner
        self._monitor, self._executor = monitor, executor
        self._progress = progress
        self._ingest = planner.ingest_settings(task)
        self._failed_picks = [np.zeros((0, 2)), np.zeros((0, 2))]
        self._stage_retries = 0
        self._view: Observation | None = None
        self._refined_at = 0
        self._arrive(executor.begin())

    def run(self) -> str:
        progress = self._progress
        progress.plan = self._planner.plan(self._task, self._observe())
        stages = len(progress.stage_ends)
        progress.emit("planned", f"planned {stages} stages in {len(progress.plan.actions)} steps")
        self._executor.check(lead_in(self._state.hands, progress.plan.actions))
        if self._task.dry_run:
            return "dry run: the plan passed every check, and nothing moved"
        if self._method.schedule == "periodic":
            self._follow_periodically()
        else:
            self._follow_key_actions()
        self._advance(len(progress.plan.actions))
        self._arrive(self._executor.home())
        return "the plan completed"

    def _follow_periodically(self) -> None:
        while (step := self._progress.plan.cursor + self._method.period) < len(
            self._progress.plan.actions
        ):
            self._advance(step)
            self._refine()

    def _follow_key_actions(self) -> None:
        # Each refinement may shift the windows, so they are looked up afresh every time.
        for index in range(len(self._progress.key_actions)):
            self._advance(self._progress.key_actions[index].start)
            self._refine()
            if self._method.recovery and self._progress.key_actions[index].kind == "pick":
                self._grasp(index)
            else:
                self._advance(self._progress.key_actions[index].stop)
            self._refine()

    def _arrive(self, state: RobotState) -> None:
        self._state, self._view = state, None
        self._progress.stamp = state.stamp

    def _observe(self) -> Observation:
        """A view of the cell since the arms last moved."""
        if self._view is None:
            self._view = view = self._camera.observe(self._ingest, self._state)
            self._progress.emit(
                "observed", f"saw {view.garment.sum()} garment points", observation=view
            )
        return self._view

    def _refine(self) -> None:
        plan = self._progress.plan
        if self._refined_at != plan.cursor < len(plan.actions):
            self._progress.plan = self._planner.refine(self._task, self._observe(), plan)
            self._refined_at = plan.cursor
            self._progress.emit("refined", f"refined the plan from step {plan.cursor}")

    def _move(self, stop: int, actions: Actions | None = None, record: bool = False) -> None:
        """Execute from the cursor to `stop`: the plan's steps, or those of `actions`."""
        plan = self._progress.plan
        if stop > plan.cursor:
            steps = (plan.actions if actions is None else actions)[plan.cursor : stop]
            self._arrive(self._executor.execute(lead_in(self._state.hands, steps), record))
            self._progress.plan = replace(plan, cursor=stop)

    def _advance(self, stop: int, actions: Actions | None = None) -> None:
        """Execute steps that need no verdict."""
        if stop > self._progress.plan.cursor:
            self._move(stop, actions)
            self._commit()

    def _commit(self) -> None:
        """Let what has been executed join the verified history, as far as the method allows."""
        progress, plan = self._progress, self._progress.plan
        ends = [end for end in progress.stage_ends if end <= plan.cursor]
        verified = max([plan.verified, *ends]) if self._method.wider_repair else plan.cursor
        progress.plan = replace(plan, verified=verified)
        progress.emit("moved", f"reached step {plan.cursor} of {len(plan.actions)}")
        while progress.stages_completed < len(ends):
            progress.emit("stage_done", f"stage {progress.stages_completed + 1} done")
            progress.stages_completed += 1
            self._stage_retries = 0

    def _grasp(self, index: int) -> None:
        """Attempt a Pick until every one of its grasps is verified."""
        pending, retrying = self._progress.key_actions[index].arms, False
        while True:
            key, plan = self._progress.key_actions[index], self._progress.plan
            actions = attempt(plan.actions, key, pending, self._method.pin_cloth)
            if retrying:
                pre_grasp = actions[max(plan.cursor - 1, 0)]
                self._arrive(self._executor.execute(transit(self._state.hands, pre_grasp)))
            self._advance(key.start, actions)
            key = replace(key, start=self._progress.plan.cursor)
            before = self._observe()
            if self._method.pin_cloth:
                self._move(min(key.steps), actions)
            self._move(key.stop, actions, record=True)
            pending = tuple(v.arm for v in self._judge(before, key, pending) if not v.verified)
            if not pending:
                self._commit()
                return
            self._repair(self._roll_back(key, pending))
            retrying = True

    def _judge(
        self, before: Observation, key: KeyAction, arms: tuple[int, ...]
    ) -> tuple[Verdict, ...]:
        looks = 1
        while True:
            try:
                verdicts = self._monitor.judge(before, self._observe(), arms)
                break
            except FoldBackError as error:
                if error.code != ErrorCode.VIEW_BLOCKED or looks == self._method.looks:
                    raise
                looks += 1
                self._arrive(self._executor.state())
        message = ", ".join(
            f"{ARM_NAMES[v.arm]} grasp {'verified' if v.verified else 'failed'}" for v in verdicts
        )
        self._progress.emit("judged", message, verdicts=verdicts, key_action=key)
        return verdicts

    def _roll_back(self, key: KeyAction, failed: tuple[int, ...]) -> Failure:
        plan = self._progress.plan
        for arm in failed:
            pick = plan.actions[key.steps[key.arms.index(arm)], arm, :2]
            self._failed_picks[arm] = np.vstack([self._failed_picks[arm], pick])
        failure = Failure(key, failed, (self._failed_picks[0], self._failed_picks[1]))
        self._arrive(self._executor.roll_back(failed))
        if self._method.pin_cloth:
            self._arrive(self._executor.execute(back_out(plan.actions, key, failed, self._state)))
        self._progress.plan = replace(plan, cursor=key.start)
        self._progress.emit(
            "rolled_back", f"opened {_names(failed)} and rolled back", failure=failure
        )
        return failure

    def _repair(self, failure: Failure) -> None:
        progress = self._progress
        where = f"the {_names(failure.arms)} grasp of stage {progress.stages_completed + 1}"
        if self._stage_retries == self._method.retries:
            raise FoldBackError(
                ErrorCode.RETRIES_EXHAUSTED, f"{where} failed after {self._stage_retries} retries"
            )
        repair = self._planner.repair(self._task, self._observe(), progress.plan, failure)
        drawn = f"{len(repair.candidates)} candidates"
        if repair.plan is None:
            progress.emit("repaired", f"rejected all {drawn}", failure=failure, repair=repair)
            reasons = np.unique([c.outcome for c in repair.candidates], return_counts=True)
            counts = ", ".join(f"{n} {why}" for why, n in zip(*reasons, strict=True))
            raise FoldBackError(
                ErrorCode.NO_RETRY_FOUND, f"found no retry for {where} among {drawn}: {counts}"
            )
        progress.plan = repair.plan
        progress.retries += 1
        self._stage_retries += 1
        progress.emit("repaired", f"chose a retry from {drawn}", failure=failure, repair=repair)
