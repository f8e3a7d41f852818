"""The one fold loop: prepare, plan, execute, verify each grasp, recover, and inspect."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.events import Observer, Outcome
from foldback_core.key_actions import window_ends
from foldback_core.progress import Progress
from foldback_core.recovery import Recovery
from foldback_core.remedies.handling import Handling
from foldback_core.remedies.inspecting import Inspecting
from foldback_core.remedies.last_look import confirmed, look_before
from foldback_core.remedies.sight import require_garment
from foldback_core.robot.transit import lead_in
from foldback_core.roles import Camera, Executor, Inspector, Monitor, Planner, Preparer
from foldback_core.run import Run
from foldback_core.settings import Method, Task
from foldback_core.types import AUTO, Checkpoint, Observation, Preparation

_OUT_OF_REACH = (ErrorCode.NO_PLAN, ErrorCode.MOTION_REFUSED)


def fold(
    task: Task,
    camera: Camera,
    planner: Planner,
    monitor: Monitor,
    executor: Executor,
    observers: Iterable[Observer] = (),
    resume: Checkpoint | None = None,
    preparer: Preparer | None = None,
    inspector: Inspector | None = None,
) -> Outcome:
    """Fold one garment. A `FoldBackError` from any role ends the fold and becomes its outcome.

    `resume` is the checkpoint of an earlier outcome, to go on from its last completed stage.
    Without a `preparer` the garment is folded as it lies, and without an `inspector` not judged.
    """
    progress = Progress(task.method.windows, observers)
    progress.checkpoint = resume
    what = "garment" if task.garment == AUTO else task.garment
    progress.emit("started", f"folding a {what} with {task.method.name}")
    try:
        if task.put_aside and preparer is None:
            raise bad_input("a garment cannot be put aside without a preparer")
        run = Run(task, camera, planner, executor, progress)
        message = _fold(run, monitor, Handling(run, monitor, preparer), inspector, resume)
    except FoldBackError as error:
        return progress.finish(error.code, error.message)
    return progress.finish(ErrorCode.NONE, message)


def _fold(
    run: Run,
    monitor: Monitor,
    handling: Handling,
    inspector: Inspector | None,
    resume: Checkpoint | None,
) -> str:
    method, progress = run.task.method, run.progress
    resume = _resumable(run, resume)
    confirmed(run, Observation.require_clear_garment)
    spoiled = ""
    for restarts_left in range(method.restarts, -1, -1):
        with _still_untidy(spoiled):
            first = _plan(run, handling, resume)
        if first:
            return f"dry run: nothing moved. Before any plan, it would be {first.message}"
        inspecting, plan = Inspecting(run, inspector), progress.plan
        planned = f"planned {len(progress.stage_ends)} stages in {len(plan.actions)} steps"
        progress.emit("planned", planned, inspection=inspecting.foresee())
        run.executor.check(lead_in(run.state.hands, plan.actions[plan.cursor :]))
        if run.task.dry_run:
            return "dry run: the plan passed every check, and nothing moved"
        _follow(run, monitor, inspecting)
        run.arrive(run.executor.home())
        inspecting.judge_fold()
        may_restart = restarts_left and method.inspect and handling.can_flatten
        if not (may_restart and (verdict := progress.verdict) and inspecting.is_spoiled()):
            break
        spoiled = verdict.message
        progress.emit("mending", "the fold cannot be saved; starting over")
        run.start_over()
    _require_neat(run)
    if run.task.put_aside:
        _put_aside(run, handling, inspecting)
    if progress.verdict:
        return f"the plan completed, and {progress.verdict.message}"
    unseen = f", but the fold was not judged: {inspecting.unseen}" if inspecting.unseen else ""
    return f"the plan completed{unseen}"


def _require_neat(run: Run) -> None:
    if (verdict := run.progress.verdict) and run.task.method.inspect and not verdict.neat:
        raise FoldBackError(ErrorCode.UNTIDY, verdict.message)


def _put_aside(run: Run, handling: Handling, inspecting: Inspecting) -> None:
    """The verdict is of the fold as it is left."""
    if unseen := inspecting.unseen:
        raise FoldBackError(unseen.code, f"it is folded, but was not put aside: {unseen}")
    verdict, before = run.progress.verdict, run.observe()
    if handling.reach("aside") and verdict:
        inspecting.judge_moved(verdict, before)
        _require_neat(run)


@contextmanager
def _still_untidy(spoiled: str) -> Iterator[None]:
    """A fold that was `spoiled`, and cannot be begun again, ends as that."""
    try:
        yield
    except FoldBackError as error:
        if not spoiled or error.code not in (ErrorCode.UNFAMILIAR_GARMENT, *_OUT_OF_REACH):
            raise
        raise FoldBackError(ErrorCode.UNTIDY, f"{spoiled}. Starting over failed: {error}") from None


def _resumable(run: Run, resume: Checkpoint | None) -> Checkpoint | None:
    """None if there is no completed stage to go on from."""
    if resume is None:
        return None
    if not run.task.method.resumable:
        raise bad_input(f"the method {run.task.method.name} does not resume")
    run.name_garment(resume.garment)
    if resume.garment != run.task.garment:
        raise bad_input(f"the unfinished fold is of a {resume.garment}, not a {run.task.garment}")
    return resume if resume.stages_completed else None


def _plan(run: Run, handling: Handling, resume: Checkpoint | None) -> Preparation | None:
    """Prepare and plan. A dry run that would have to prepare returns that motion instead."""
    progress = run.progress
    if resume:
        handling.ask()
        progress.plan = run.planner.resume(run.task, run.observe(), resume.plan, resume.view)
        progress.stages_completed = resume.stages_completed
        return None
    looks = 1
    while True:
        if (moved := handling.reach("fold")) and run.task.dry_run:
            return moved
        try:
            progress.plan = run.planner.plan(run.task, run.observe())
        except FoldBackError as error:
            if error.code == ErrorCode.UNFAMILIAR_GARMENT and looks < run.task.method.looks:
                looks += 1
                run.look_again()
            elif error.code not in _OUT_OF_REACH or not (moved := handling.reach("reach")):
                raise
            elif run.task.dry_run:
                return moved
        else:
            return None


def _follow(run: Run, monitor: Monitor, inspecting: Inspecting) -> None:
    progress, method = run.progress, run.task.method
    run.keep_checkpoint()
    if method.schedule == "key-aligned":
        _follow_key_actions(run, Recovery(run, monitor), inspecting)
    elif method.schedule == "chunks":
        _follow_chunks(run, Recovery(run, monitor))
    else:
        for step in _fixed_schedule(progress, method):
            _advance_unjudged(run, step)
            run.refine()
    _advance_unjudged(run, len(progress.plan.actions))


def _picks_before(progress: Progress, stop: int) -> list[int]:
    """The indices of the Picks still to be made whose windows begin before that step."""
    return [
        index
        for index, key in enumerate(progress.key_actions)
        if key.kind == "pick" and key.start < stop and min(key.steps) >= progress.plan.cursor
    ]


def _advance_unjudged(run: Run, stop: int) -> None:
    """Even a Pick that is not judged gets its last look."""
    progress = run.progress
    for index in _picks_before(progress, stop):
        run.advance(progress.key_actions[index].start)
        look_before(run, progress.plan.actions, progress.key_actions[index])
    run.advance(stop)


def _fixed_schedule(progress: Progress, method: Method) -> Sequence[int]:
    """The steps to refine at, for the schedules that pay no heed to where the windows are."""
    start, stop = progress.plan.cursor, len(progress.plan.actions)
    if method.schedule == "periodic":
        return range(start + method.period, stop, method.period)
    gaps = 1 + sum(start < step < stop for step in window_ends(progress.key_actions))
    return [start + (stop - start) * gap // gaps for gap in range(1, gaps)]


def _follow_chunks(run: Run, recovery: Recovery) -> None:
    """Each refinement adds to the plan. A Pick that is to be judged is not cut in two."""
    progress, method = run.progress, run.task.method
    while (cursor := progress.plan.cursor) < (end := len(progress.plan.actions)):
        stop, keys = min(cursor + method.period, end), progress.key_actions
        due = _picks_before(progress, stop)
        if not (method.recovery and due):
            _advance_unjudged(run, stop)
        elif keys[due[0]].stop == end and keys[due[0]].start > cursor:
            run.advance(keys[due[0]].start)
        else:
            recovery.grasp(due[0])
        run.refine()


def _follow_key_actions(run: Run, recovery: Recovery, inspecting: Inspecting) -> None:
    progress, method = run.progress, run.task.method
    done = sum(key.stop <= progress.plan.cursor for key in progress.key_actions)
    # Each refinement may shift the windows, so they are looked up afresh every time.
    for index in range(done, len(progress.key_actions)):
        run.advance(progress.key_actions[index].start)
        run.refine()
        judged = method.recovery and progress.key_actions[index].kind == "pick"
        if judged:
            recovery.grasp(index)
        else:
            _advance_unjudged(run, progress.key_actions[index].stop)
        if progress.plan.cursor in progress.stage_ends[:-1]:
            confirmed(run, require_garment)
            if method.inspect:
                inspecting.judge_stage()
        run.refine()
        if judged and method.watch_carry and index + 1 < len(progress.key_actions):
            recovery.carry(index)
