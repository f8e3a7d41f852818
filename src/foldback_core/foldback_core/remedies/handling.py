"""The scripted motions around a plan: before it, to make the garment ready, and after it."""

from dataclasses import replace

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.key_actions import find_key_actions
from foldback_core.remedies.last_look import confirmed, look_before
from foldback_core.robot.transit import lead_in
from foldback_core.roles import Monitor, Preparer, SpreadsCloth
from foldback_core.run import Run
from foldback_core.types import Aim, KeyAction, Observation, Preparation
from foldback_core.verdicts import judge, judge_if_seen, report, require_nobody_in_the_way


class Handling:
    """Runs what the preparer asks for, until it is content. Every lift is judged."""

    def __init__(self, run: Run, monitor: Monitor, preparer: Preparer | None) -> None:
        self._run, self._monitor, self._preparer = run, monitor, preparer
        self._done: list[Preparation] = []
        # A preparer should give up sooner, with a better message.
        self._most = (run.task.method.restarts + 2) * (run.task.method.manoeuvres + 1)

    @property
    def can_flatten(self) -> bool:
        """Whether the preparer knows this garment, and expects to flatten it."""
        known = (len(each.landmarks) and each.restartable for each in self._done[-1:])
        return self._run.task.method.flatten and any(known)

    def ask(self) -> None:
        """Let the preparer refuse the task now, before a fold that does not begin with it."""
        if self._preparer:
            self._next_step(self._preparer, "reach")

    def reach(self, aim: Aim) -> Preparation | None:
        """Returns the last motion that it took, if any. A dry run only checks the first."""
        run, last = self._run, None
        if self._preparer is None:
            return None
        while True:
            step = self._next_step(self._preparer, aim)
            if step.kind == "ready":
                self._done.append(step)
                if aim == "fold":
                    run.name_garment(step.garment)
                    run.progress.emit("recognised", step.message, preparation=step)
                return last
            if sum(each.cost for each in self._done) > self._most:
                raise FoldBackError(ErrorCode.NO_PLAN, f"the preparer is still {step.message}")
            run.progress.emit("preparing", step.message, preparation=step)
            if step.span and isinstance(run.executor, SpreadsCloth):
                run.executor.allow_span(step.span)
            run.executor.check(lead_in(run.state.hands, step.actions))
            if run.task.dry_run:
                return step
            self._done.append(last := replace(step, failed=self._attempt(step)))
            run.arrive(run.executor.home())
            if aim == "table" and not last.failed:  # What is left of the pile can wait.
                return last

    def _next_step(self, preparer: Preparer, aim: Aim) -> Preparation:
        """A move may have brought out a thing that lay under the cloth."""
        run = self._run

        def prepare(_: Observation) -> Preparation:
            (view := run.observe_steadily()).require_nothing_on_garment()
            return preparer.prepare(run.task, view, aim, self._done)

        return confirmed(run, prepare)

    def _attempt(self, step: Preparation) -> tuple[int, ...]:
        """Returns the arms that failed. The cloth is then put back down."""
        run, actions = self._run, step.actions
        pick = find_key_actions(actions, run.task.method.windows)[0]
        run.execute(lead_in(run.state.hands, actions[: pick.start]))
        look_before(run, actions, pick)
        before, run.progress.verdict = run.observe(), None
        run.execute(actions[pick.start : pick.stop])
        failed = self._failed(before, pick)
        run.execute(actions[pick.start - 1 : pick.stop][::-1] if failed else actions[pick.stop :])
        return failed

    def _failed(self, before: Observation, pick: KeyAction) -> tuple[int, ...]:
        """If one arm hides the other's hand, as it would at every try, the seen hand decides."""
        run, monitor = self._run, self._monitor
        try:
            verdicts = judge(run, monitor, before, pick.arms)
        except FoldBackError as error:
            if error.code != ErrorCode.VIEW_BLOCKED:
                raise
            require_nobody_in_the_way(run, pick.arms)
            verdicts = tuple(v for a in pick.arms for v in judge_if_seen(run, monitor, before, a))
        return report(run, verdicts, pick, "failed") if verdicts else pick.arms
