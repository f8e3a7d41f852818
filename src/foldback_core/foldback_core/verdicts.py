"""Asking the monitor about a grasp, and telling the observers."""

from collections.abc import Iterable

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.roles import Monitor
from foldback_core.run import Run
from foldback_core.types import ARM_NAMES, KeyAction, Observation, Verdict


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
            run.arrive(run.executor.state())


def report(run: Run, verdicts: tuple[Verdict, ...], key: KeyAction, bad: str) -> tuple[int, ...]:
    """Tell the observers, and return the arms that hold nothing."""
    message = ", ".join(
        f"{ARM_NAMES[v.arm]} grasp {'verified' if v.verified else bad}" for v in verdicts
    )
    run.progress.emit("judged", message, verdicts=verdicts, key_action=key)
    return tuple(verdict.arm for verdict in verdicts if not verdict.verified)
