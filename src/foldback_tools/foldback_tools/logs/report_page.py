"""A fold's log as one HTML page that needs nothing else: no script, and no other file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from foldback_core.formats.fold_log import Log
from foldback_core.formats.fold_log_records import (
    COLORS,
    Entry,
    ObservationRecord,
    PlanRecord,
    VerdictRecord,
)
from foldback_core.types import ARM_NAMES

_Position = Sequence[float]


@dataclass(frozen=True)
class _Moment:
    """An event, with what was then known."""

    entry: Entry
    seconds: float
    seen: ObservationRecord | None
    plan: PlanRecord | None
    failed_picks: list[tuple[float, float]]


def _moments(log: Log) -> Iterator[_Moment]:
    # `started` comes before the robot has told the time.
    start = next((entry.time for entry in log.entries if entry.kind != "started"), 0.0)
    seen, plan = None, None
    failed: list[tuple[float, float]] = []
    for entry in log.entries:
        seen, plan, failed = entry.seen or seen, entry.plan or plan, entry.failed_picks or failed
        yield _Moment(entry, max(entry.time - start, 0.0), seen, plan, failed)


def _from_above(point: _Position) -> str:
    """Millimetres on the page, with the robot at the bottom."""
    return f"{-1000 * point[1]:.0f} {-1000 * point[0]:.0f}"


def _from_behind(point: _Position) -> str:
    return f"{-1000 * point[1]:.0f} {-1000 * point[2]:.0f}"


def _dots(places: Iterator[str]) -> str:
    return "".join(f"M{place}h0" for place in places)


def _crop_box(verdict: VerdictRecord) -> str:
    """A square view box around both crops."""
    page = -1000 * np.array(verdict.before + verdict.after or [(0, 0, 0)])[:, 1:]
    side = max(np.ptp(page, axis=0).max(), 150) + 20
    left, top = (page.min(axis=0) + page.max(axis=0) - side) / 2
    return f"{left:.0f} {top:.0f} {side:.0f} {side:.0f}"


def render_report(log: Log, title: str) -> str:
    """The page. All text from the log, and `title`, is escaped."""
    environment = Environment(
        loader=PackageLoader("foldback_tools"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "from_above": _from_above,
        "from_behind": _from_behind,
        "dots": _dots,
        "crop_box": _crop_box,
    }
    environment.globals |= {"colors": COLORS, "arms": ARM_NAMES}
    moments = list(_moments(log))
    judged = [m for m in moments if m.entry.kind in ("inspected", "verdict")]
    verdict = next((m for m in judged if m.entry is log.verdict), None)
    return environment.get_template("report.html.j2").render(
        verdict=log.verdict,
        before=next((moment for moment in moments if moment.seen), None),
        after=verdict or next(reversed(moments), None),
        wrong=[m for m in judged if m is not verdict and not m.entry.judged_neat],
        title=title,
        log=log,
        moments=moments,
        ending=next((entry for entry in log.entries if entry.kind == "finished"), None),
        verdicts=[verdict for entry in log.entries for verdict in entry.verdicts],
    )
