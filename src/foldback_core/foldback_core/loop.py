"""The one fold loop: plan, execute, verify each grasp, and roll back and repair on failure."""

from collections.abc import Iterable, Sequence

from foldback_core.errors import ErrorCode, FoldBackError, bad_input
from foldback_core.events import Observer, Outcome
from foldback_core.key_actions import window_ends
from foldback_core.progress import Progress
from foldback_core.recovery import Recovery
from foldback_core.robot.transit import lead_in
from foldback_core.roles import Camera, Executor, Monitor, Planner
from foldback_core.run import Run
from foldback_core.settings import Method, Task
from foldback_core.types import Checkpoint


def fold(
    task: Task,
    camera: Camera,
    planner: Planner,
    monitor: Monitor,
    executor: Executor,
    observers: Iterable[Observer] = (),
    resume: Checkpoint | None = None,
) -> Outcome:
    """Fold one garment. A `FoldBackError` from any role ends the fold and becomes its outcome.

    `resume` is the checkpoint of an earlier outcome, to go on from its last completed stage.
    """
    progress = Progress(task.method.windows, observers)
    progress.checkpoint = resume
    progress.emit("started", f"folding a {task.garment} with {task.method.name}")
    try:
        run = Run(task, camera, planner, executor, progress)
        _plan(run, resume)
        if task.dry_run:
            message = "dry run: the plan passed every check, and nothing moved"
        else:
            _follow(run, monitor)
            message = "the plan completed"
    except FoldBackError as error:
        return progress.finish(error.code, error.message)
    return progress.finish(ErrorCode.NONE, message)


def _plan(run: Run, resume: Checkpoint | None) -> None:
    task, progress = run.task, run.progress
    if resume and not task.method.resumable:
        raise bad_input(f"the method {task.method.name} does not resume")
    if resume and resume.garment != task.garment:
        raise bad_input(f"the unfinished fold is of a {resume.garment}, not a {task.garment}")
    run.observe().require_no_foreign_object()
    if resume and resume.stages_completed:
        progress.plan = run.planner.resume(task, run.observe(), resume.plan, resume.view)
        progress.stages_completed = resume.stages_completed
    else:
        progress.plan = run.planner.plan(task, run.observe())
    plan, stages = progress.plan, len(progress.stage_ends)
    progress.emit("planned", f"planned {stages} stages in {len(plan.actions)} steps")
    run.executor.check(lead_in(run.state.hands, plan.actions[plan.cursor :]))


def _follow(run: Run, monitor: Monitor) -> None:
    progress, method = run.progress, run.task.method
    run.keep_checkpoint()
    if method.schedule == "key-aligned":
        _follow_key_actions(run, Recovery(run, monitor))
    elif method.schedule == "chunks":
        _follow_chunks(run, Recovery(run, monitor))
    else:
        for step in _fixed_schedule(progress, method):
            run.advance(step)
            run.refine()
    run.advance(len(progress.plan.actions))
    run.arrive(run.executor.home())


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
        due = [
            index
            for index, key in enumerate(keys)
            if key.kind == "pick" and key.start < stop and min(key.steps) >= cursor
        ]
        if not (method.recovery and due):
            run.advance(stop)
        elif keys[due[0]].stop == end and keys[due[0]].start > cursor:
            run.advance(keys[due[0]].start)
        else:
            recovery.grasp(due[0])
        run.refine()


def _follow_key_actions(run: Run, recovery: Recovery) -> None:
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
            run.advance(progress.key_actions[index].stop)
        run.refine()
        if judged and method.watch_carry and index + 1 < len(progress.key_actions):
            recovery.carry(index)
