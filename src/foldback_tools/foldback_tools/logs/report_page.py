"""One fold's log as an HTML page."""

from collections.abc import Iterator
from dataclasses import dataclass

from foldback_core.formats.fold_log import Log
from foldback_core.formats.fold_log_records import Entry, ObservationRecord, PlanRecord
from foldback_tools.logs.pages import template
from foldback_tools.logs.snapshots import before_and_after, snapshot_at


@dataclass(frozen=True)
class _Moment:
    """An event, with what was then known."""

    entry: Entry
    seconds: float
    seen: ObservationRecord | None
    plan: PlanRecord | None
    failed_picks: list[tuple[float, float]]
    grasps: int
    """How many were judged before it."""


def _moments(log: Log) -> Iterator[_Moment]:
    # `started` comes before the robot has told the time.
    start = next((entry.time for entry in log.entries if entry.kind != "started"), 0.0)
    seen, plan, grasps = None, None, 0
    failed: list[tuple[float, float]] = []
    for entry in log.entries:
        seen, plan, failed = entry.seen or seen, entry.plan or plan, entry.failed_picks or failed
        yield _Moment(entry, max(entry.time - start, 0.0), seen, plan, failed, grasps)
        grasps += len(entry.verdicts) if entry.kind == "judged" else 0


def render_report(log: Log, title: str) -> str:
    """The page. All text from the log, and `title`, is escaped."""
    verdict, (before, after) = log.verdict, before_and_after(log)
    judged = (entry for entry in log.entries if entry.kind in ("inspected", "verdict"))
    untidy = [entry for entry in judged if entry is not verdict and not entry.judged_neat]
    wrong = [] if verdict and verdict.judged_neat else untidy
    return template("report.html.j2").render(
        verdict=verdict,
        before=before,
        after=after,
        wrong=[(entry.message, shot) for entry in wrong if (shot := snapshot_at(log, entry))],
        title=title,
        log=log,
        moments=list(_moments(log)),
        ending=next((entry for entry in log.entries if entry.kind == "finished"), None),
        verdicts=[verdict for entry in log.entries for verdict in entry.verdicts],
    )
