"""Asking the monitor about a grasp, and telling the observers."""

from collections.abc import Iterable

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.remedies.sight import require_unhidden
from foldback_core.roles import Monitor
from foldback_core.run import Run
from foldback_core.types import ARM_NAMES, POSITION, KeyAction, Observation, Verdict


def names_of(arms: Iterable[int]) -> str:
    return " and ".join(ARM_NAMES[arm] for arm in arms)


def judge(
    run: Run, monitor: Monitor, before: Observation, arms: tuple[int, ...]
) -> tuple[Verdict, ...]:
    """Raises `VIEW_BLOCKED` only after the method's number of looks."""
    looks = 1
    while True:
        try:
            return monitor.judge(before, run.observe(), arms)
        except FoldBackError as error:
            if error.code != ErrorCode.VIEW_BLOCKED or looks == run.task.method.looks:
                raise
            looks += 1
            run.look_again()


def judge_if_seen(run: Run, monitor: Monitor, before: Observation, arm: int) -> tuple[Verdict, ...]:
    """By the latest view. It is empty if that hides the hand."""
    try:
        return monitor.judge(before, run.observe(), (arm,))
    except FoldBackError as error:
        if error.code != ErrorCode.VIEW_BLOCKED:
            raise
        return ()


def require_nobody_in_the_way(run: Run, arms: tuple[int, ...]) -> None:
    """After a lift that could not be judged. If it passes, the arms may put the cloth back down."""
    view = run.observe()
    for arm in arms:
        require_unhidden(view, view.state.hands[[arm], POSITION], f"the {ARM_NAMES[arm]} hand")


def report(run: Run, verdicts: tuple[Verdict, ...], key: KeyAction, bad: str) -> tuple[int, ...]:
    """Tell the observers, and return the arms that hold nothing."""
    message = ", ".join(
        f"{ARM_NAMES[v.arm]} grasp {'verified' if v.verified else bad}" for v in verdicts
    )
    run.progress.emit("judged", message, verdicts=verdicts, key_action=key)
    return tuple(verdict.arm for verdict in verdicts if not verdict.verified)
