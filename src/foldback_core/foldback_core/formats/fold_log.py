"""The log of one fold: a line of JSON for its header, then one for each event as it happens.

Version 1 is JSON Lines in UTF-8: a `Header`, and then an `Entry` a line. A key at its default is
left out. Readers ignore keys that they do not know, and take up to 64 MiB and 5,000 lines.

A fold that is killed loses at most part of its last line, and a report names any line that it
could not read. A whole line with an impossible value, such as a negative stage, shows that the log
was edited: such a log is refused. If a log cannot be created, the fold is refused before any
motion. If the disk fills later, there is a warning and the fold goes on.
"""

import logging
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from foldback_core.errors import bad_input
from foldback_core.events import ROUTINE, Event
from foldback_core.formats.files import read_limited
from foldback_core.formats.fold_log_photos import photo_record
from foldback_core.formats.fold_log_records import VERSION, Entry, Header, VerdictRecord, entry_of
from foldback_core.formats.fold_log_views import ViewKeeper
from foldback_core.settings import Task
from foldback_core.types import Observation

MAX_BYTES = 64 * 1024**2
MAX_LINES = 5000
_FARTHEST = 1000.0
"""No garment that a camera saw is this far from the robot, m."""
_PHOTOGRAPHED = frozenset({"planned", "inspected", "verdict", "finished"})
_KIND = re.compile(r'\{"kind":"(\w+)"')


class FoldLog:
    """An observer. Each event is written out at once, so a kill loses at most part of one line."""

    def __init__(self, path: Path, task: Task, simulated: bool = False) -> None:
        """Start `path` afresh. A log that cannot be written is refused here, before any motion."""
        self.path = path
        self._failed = False
        self._last_view: Observation | None = None
        self._photographed: Observation | None = None
        self._views = ViewKeeper()
        header = Header(
            format="foldback-log",
            version=VERSION,
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            task=task.model_dump(mode="json"),
            exclusion_radius=task.method.exclusion_radius,
            simulated=simulated,
        )
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(header.model_dump_json() + "\n", "utf-8")
        except OSError as error:
            raise bad_input(f"cannot write the log {path}: {error.strerror}") from None

    def __call__(self, event: Event) -> None:
        view = self._last_view = event.observation or self._last_view
        entry = entry_of(event, view)
        if view:
            entry = self._views.added_to(entry, event, view)
        due = event.kind in _PHOTOGRAPHED or self._photographed is None
        if due and view and view is not self._photographed:
            entry, self._photographed = entry.model_copy(update={"photo": photo_record(view)}), view
        line = entry.model_dump_json(exclude_defaults=True) + "\n"
        try:
            with self.path.open("a", encoding="utf-8") as file:
                # A failed write may have left half a line.
                file.write("\n" + line if self._failed else line)
        except OSError as error:
            # A full disk is no reason to leave cloth hanging in the air.
            if not self._failed:
                logging.getLogger(__name__).warning("cannot add to %s: %s", self.path, error)
            self._failed = True


@dataclass(frozen=True)
class Log:
    """A log as read back."""

    header: Header
    entries: tuple[Entry, ...]
    damaged_lines: tuple[int, ...]
    """The numbers of the lines that were cut short or are unreadable."""

    @property
    def garment(self) -> str:
        """The category, as it was recognised or else as it was given."""
        recognised = (entry.garment for entry in self.entries if entry.garment)
        return next(recognised, str(self.header.task.get("garment")))

    @property
    def grasps(self) -> list[VerdictRecord]:
        """The verdicts of `judged` entries. Reports and corrections number them from 1."""
        return [each for entry in self.entries if entry.kind == "judged" for each in entry.verdicts]

    @property
    def last_attempt(self) -> tuple[Entry, ...]:
        """From the last plan on, since a fold that starts over plans again."""
        plans = (index for index, entry in enumerate(self.entries) if entry.kind == "planned")
        return self.entries[max(plans, default=0) :]

    @property
    def verdict(self) -> Entry | None:
        """The inspection of the finished fold, if there was one."""
        return next((entry for entry in self.last_attempt if entry.kind == "verdict"), None)


def _header(path: Path, line: str) -> Header:
    try:
        return Header.model_validate_json(line)
    except ValidationError as error:
        problems = {problem["loc"][:1]: problem for problem in error.errors()}
    if ("version",) in problems and ("format",) not in problems:
        raise bad_input(f"{path} is not a version {VERSION} log, which is what this FoldBack reads")
    raise bad_input(f"{path} is not a fold's log: its first line is not a log's header in UTF-8")


def _check_possible(entry: Entry, where: str) -> None:
    """A kill can cut a line short, but only an edit can give a whole one such values."""
    for name in ("stage", "retries"):
        if not 0 <= (count := getattr(entry, name)) <= MAX_LINES:
            raise bad_input(f"{where}: {name} is {count}, and must be 0 to {MAX_LINES:,}")
    expected = entry.inspection.expected if entry.inspection else []
    for points in (entry.seen.garment if entry.seen else [], entry.last_garment, expected):
        if (reach := np.abs(points).max(initial=0)) > _FARTHEST:
            raise bad_input(f"{where}: the garment is {reach:.3g} m from the robot")


def _without_routine(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Of routine events, only the first view, the last, and the one that each verdict is of."""
    kinds = [found[1] if (found := _KIND.match(line)) else "" for _, line in lines]
    views = [index for index, kind in enumerate(kinds) if kind == "observed"]
    kept = {*views[:1], *views[-1:]}
    for index, kind in enumerate(kinds):
        if kind == "verdict":
            kept.update([view for view in views if view < index][-1:])
    return [line for i, line in enumerate(lines) if kinds[i] not in ROUTINE or i in kept]


def read_log(path: Path, brief: bool = False) -> Log:
    """Every event that can be read, also from the log of a fold that was killed.

    With `brief` most routine events, which are nine tenths of a log, are passed over unread.
    """
    text = read_limited(path, MAX_BYTES, "log").decode("utf-8-sig", "replace")
    if (count := text.count("\n")) > MAX_LINES:
        raise bad_input(f"the log {path} has {count:,} lines; the limit is {MAX_LINES:,}")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    header = _header(path, lines[0][1] if lines else "")
    entries, damaged = [], []
    for number, line in _without_routine(lines[1:]) if brief else lines[1:]:
        try:
            entries.append(Entry.model_validate_json(line))
        except ValidationError:
            damaged.append(number)
        else:
            _check_possible(entries[-1], f"{path}, line {number}")
    return Log(header, tuple(entries), tuple(damaged))
