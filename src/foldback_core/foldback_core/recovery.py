"""Judging each grasp, and on a failure rolling back, repairing the plan and trying again."""

from collections import Counter
from dataclasses import replace
from typing import NoReturn

import numpy as np

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import lift_end
from foldback_core.remedies.last_look import confirmed, look_before
from foldback_core.remedies.sight import require_garment
from foldback_core.retry import attempt, back_out, is_raised, let_go, retrace
from foldback_core.robot.transit import transit
from foldback_core.roles import Monitor
from foldback_core.run import Run
from foldback_core.types import GRIPPER, POSITION, Actions, Failure, KeyAction, Observation, Verdict
from foldback_core.verdicts import judge, judge_if_seen, names_of, report, require_nobody_in_the_way

_WATCH_STEPS = 4
"""About how many steps of a carry lie between two looks at the hands."""
_MOST_DOUBTFUL_LIFT = 0.17
"""Metres from the pick. A hand that lifts farther alone leaves the cloth out of place."""
_EDGE_ON = 0.2
"""The cosine between a hand's way and the line of sight, below which its flap may not show."""


def _is_edge_on(before: Observation, now: Observation, arm: int) -> bool:
    """Whether the camera looks along a carried flap, which hangs across the hand's way."""
    tip = now.state.hands[arm, :2]
    way, sight = tip - before.state.hands[arm, :2], tip - now.viewpoint[:2]
    return bool(abs(way @ sight) < _EDGE_ON * np.linalg.norm(way) * np.linalg.norm(sight))


def _lift(actions: Actions, key: KeyAction, stop: int) -> float:
    """How far from its pick the farther hand is, once the steps before `stop` have run."""
    ways = actions[stop - 1, key.arms, POSITION] - actions[key.steps, key.arms, POSITION]
    return float(np.linalg.norm(ways, axis=1).max())


class Recovery:
    """Sees Picks through. Key actions go by index, since each new plan may shift their steps."""

    def __init__(self, run: Run, monitor: Monitor) -> None:
        self._run, self._monitor = run, monitor
        self._progress, self._method = run.progress, run.task.method
        self._failed_picks = [np.zeros((0, 2)), np.zeros((0, 2))]
        self._retries: Counter[int] = Counter()
        self._before: dict[int, Observation] = {}

    def grasp(self, index: int, failed: tuple[int, ...] = ()) -> None:
        """Attempt a Pick until each grasp is verified. `failed` arms are trying it again."""
        run, progress, pinned = self._run, self._progress, self._method.pin_cloth
        while True:
            key, plan = progress.key_actions[index], progress.plan
            pending = failed or key.arms
            actions = attempt(plan.actions, key, pending, pinned)
            if failed:
                run.execute(transit(run.state.hands, actions[max(plan.cursor - 1, 0)]))
            run.advance(key.start, actions)
            look_before(run, actions, key, pending)
            key, lifted = replace(key, start=progress.plan.cursor), self._judged_at(actions, key)
            self._before |= dict.fromkeys(pending, run.observe())
            if pinned:
                run.move(min(key.steps), actions)
            run.move(lifted, actions, record=True)
            if not (failed := report(run, self._judge(index, actions, pending), key, "failed")):
                run.commit()
                return
            if progress.plan.cursor > lifted:
                self._retrace(key, actions, failed)
            elif self._method.rollback:
                run.arrive(run.executor.roll_back(() if pinned else failed))
            failed = self._repair(self._back_out(key, failed))

    def _judged_at(self, actions: Actions, key: KeyAction) -> int:
        """If the carry is watched, a lift is judged as low as it can be: less cloth has moved."""
        if not self._method.watch_carry:
            return key.stop
        hands, height = zip(key.arms, key.steps, strict=True), self._method.windows.lift_height
        return min(1 + max(lift_end(actions, *hand, height) for hand in hands), key.stop)

    def carry(self, index: int) -> None:
        """Go on from a verified Pick to the next window. After a drop, go back and pick again."""
        run, progress = self._run, self._progress
        while dropped := self._watch(index):
            self._retrace(key := progress.key_actions[index], progress.plan.actions, dropped)
            self.grasp(index, self._repair(self._back_out(key, dropped)))
            run.refine()

    def _watch(self, index: int) -> tuple[int, ...]:
        """Carry until the next window, or until two looks in a row show a drop."""
        run, progress = self._run, self._progress
        key, following = progress.key_actions[index : index + 2]
        steps = following.start - progress.plan.cursor
        looks = max(round(steps / _WATCH_STEPS), 1) if steps > 0 else 0
        for stop in [progress.plan.cursor + steps * (1 + look) // looks for look in range(looks)]:
            run.advance(stop)
            verdicts = self._glances(key.arms)
            if not all(verdict.verified for verdict in verdicts) and stop < following.start:
                run.advance(stop + 1)
                verdicts = self._glances(key.arms)
            if all(verdict.verified for verdict in verdicts):
                if verdicts:
                    held = f"{names_of(v.arm for v in verdicts)} still holding"
                    progress.emit("watched", held, verdicts=tuple(verdicts), key_action=key)
                continue
            return report(run, tuple(verdicts), key, "dropped the cloth")
        return ()

    def _glances(self, arms: tuple[int, ...]) -> list[Verdict]:
        """Verdicts during a carry, less those in doubt: a false alarm undoes a good stage."""
        raised = (arm for arm in arms if is_raised(self._run.observe(), arm))
        return [each for arm in raised for each in self._verdicts(arm) if self._is_sure(each)]

    def _verdicts(self, arm: int) -> tuple[Verdict, ...]:
        """The verdict on one hand, or none if it is hidden."""
        return judge_if_seen(self._run, self._monitor, self._before[arm], arm)

    def _is_sure(self, verdict: Verdict) -> bool:
        if verdict.verified:
            return verdict.probability > 1 - self._method.drop_below
        edge_on = _is_edge_on(self._before[verdict.arm], self._run.observe(), verdict.arm)
        return verdict.probability < self._method.drop_below and not edge_on

    def _judge(self, index: int, actions: Actions, arms: tuple[int, ...]) -> tuple[Verdict, ...]:
        """A grasp that is hidden or in doubt at the end of its lift may show a little later.

        If one arm still hides the other's hand then, that hand is left to be judged in the carry.
        """
        run, progress, watched = self._run, self._progress, self._method.watch_carry
        key, *following = progress.key_actions[index : index + 2]
        room = following[0].start if following and watched else key.stop
        while True:
            step = progress.plan.cursor + 1
            last = step > min(room, key.stop + _WATCH_STEPS)
            try:
                verdicts = judge(run, self._monitor, self._before[arms[0]], arms)
            except FoldBackError as error:
                if error.code != ErrorCode.VIEW_BLOCKED:
                    raise
                require_nobody_in_the_way(run, arms)
                if last:
                    seen = tuple(v for arm in key.arms if watched for v in self._verdicts(arm))
                    return seen or self._put_down(key, actions, error)
            else:
                sure = [verdict.verified for verdict in verdicts if self._is_sure(verdict)]
                settled = len(sure) == len(verdicts) or not all(sure)
                if last or settled or _lift(actions, key, step) > _MOST_DOUBTFUL_LIFT:
                    return verdicts
            run.move(step, actions)

    def _put_down(self, key: KeyAction, actions: Actions, unseen: FoldBackError) -> NoReturn:
        """End the fold with the cloth back where it was picked."""
        run = self._run
        run.execute(retrace(actions[max(key.steps) : self._progress.plan.cursor], (), run.state))
        run.execute(let_go(run.state))
        self._give_up(unseen.code, f"{unseen}. The cloth was put back down")

    def _retrace(self, key: KeyAction, actions: Actions, failed: tuple[int, ...]) -> None:
        """Roll back from beyond the recorded window."""
        run = self._run
        start = min(key.steps) if self._method.pin_cloth else max(key.start - 1, 0)
        opened = () if self._method.pin_cloth else failed
        run.execute(retrace(actions[start : self._progress.plan.cursor], opened, run.state))

    def _back_out(self, key: KeyAction, failed: tuple[int, ...]) -> Failure:
        """Finish a rollback, and remember the picks that failed."""
        plan = self._progress.plan
        if self._run.state.hands[list(failed), GRIPPER].any():
            self._run.execute(let_go(self._run.state, failed))
        for arm in failed:
            pick = plan.actions[key.steps[key.arms.index(arm)], arm, :2]
            self._failed_picks[arm] = np.vstack([self._failed_picks[arm], pick])
        failure = Failure(key, failed, (self._failed_picks[0], self._failed_picks[1]))
        if self._method.pin_cloth:
            # It only clears the view. If the pinned arm is in the way, the retry finds another.
            rise = back_out(plan.actions, key, failed, self._run.state)
            if self._run.can_execute(rise):
                self._run.execute(rise)
        self._progress.plan = replace(plan, cursor=max(key.start, plan.verified))
        then = "rolled back" if self._method.rollback else "stayed there"
        self._progress.emit("rolled_back", f"opened {names_of(failed)} and {then}", failure=failure)
        return failure

    def _repair(self, failure: Failure) -> tuple[int, ...]:
        """Returns the arms that are to pick again."""
        run, progress, stage = self._run, self._progress, self._progress.stages_completed + 1
        where, tried = f"the {names_of(failure.arms)} grasp of stage {stage}", self._retries[stage]
        if tried == self._method.retries:
            self._give_up(ErrorCode.RETRIES_EXHAUSTED, f"{where} failed after {tried} retries")
        confirmed(run, require_garment)
        repair = run.planner.repair(run.task, run.observe(), progress.plan, failure)
        drawn = f"{len(repair.candidates)} candidates"
        if repair.plan is None:
            progress.emit("repaired", f"rejected all {drawn}", failure=failure, repair=repair)
            method, key = self._method, failure.pick
            if method.ranked and method.pin_cloth and failure.arms != key.arms:
                # The hand that waits on the table may be in the way, so it too picks elsewhere.
                run.execute(let_go(run.state))
                return self._repair(self._back_out(key, key.arms))
            reasons = np.unique([c.outcome for c in repair.candidates], return_counts=True)
            counts = ", ".join(f"{n} {why}" for why, n in zip(*reasons, strict=True))
            self._give_up(
                ErrorCode.NO_RETRY_FOUND, f"found no retry for {where} among {drawn}: {counts}"
            )
        progress.plan = repair.plan
        progress.retries += 1
        self._retries[stage] += 1
        progress.emit("repaired", f"chose a retry from {drawn}", failure=failure, repair=repair)
        return failure.arms

    def _give_up(self, code: ErrorCode, why: str) -> NoReturn:
        run, done = self._run, self._progress.stages_completed
        if self._method.resumable:
            self._progress.emit("parking", f"{why}; releasing and parking")
            if run.state.hands[:, GRIPPER].any():
                run.execute(let_go(run.state))
            run.arrive(run.executor.home())
            how = f"as it was after stage {done}" if done else "out again"
            why += f". The arms are parked: lay the {run.task.garment} {how}, and resume"
        raise FoldBackError(code, why)
