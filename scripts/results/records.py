"""The recorded trials: a file for each row with a line for each trial, and `bench.json`."""

import json
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from foldback_core.errors import bad_input
from foldback_core.formats.files import write_atomically
from foldback_tools.trials.comparisons.journal import append_line, read_lines

from .rows import ROWS

FOLDER = "results"
BENCH = "bench"
_GIT_DEADLINE = 60.0  # s


class Record(BaseModel):
    """What the pages need of one trial. The keys that `eval` also has mean the same."""

    commit: str
    seed: int
    flags: dict[str, Any]
    error_code: str = "NONE"
    neat: bool = False
    judged_neat: bool | None = False
    success: bool | None = None
    worst_share: float | None = None
    """The worst of `neat`'s measures, over its limit. None unless the fold ran to its end."""
    blamed_obstacle: bool = False
    contacts: int = 0
    folded_size: tuple[float, float] = (0.0, 0.0)
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    counts: dict[str, int] = {}

    @property
    def garment(self) -> str:
        return str(self.flags["garment"])


@dataclass(frozen=True)
class Recorded:
    """All that is on file. Each row's trials are in the order of their seeds."""

    commit: str | None
    trials: dict[str, list[Record]]
    bench: dict[str, Any]


def _read_row(root: Path, name: str) -> list[Record]:
    """A line that was cut short, or is of a scene that the row no longer has, is not counted."""
    by_seed = {}
    for line in read_lines(root / FOLDER / f"{name}.jsonl"):
        with suppress(ValidationError):
            record = Record.model_validate_json(line)
            if record.flags == ROWS[name].flags_of(record.seed):
                by_seed[record.seed] = record
    return [by_seed[seed] for seed in sorted(by_seed)]


def read_records(root: Path) -> Recorded:
    """Raises `BAD_INPUT` if they are of more than one commit."""
    trials = {name: _read_row(root, name) for name in ROWS}
    bench = json.loads("".join(read_lines(root / FOLDER / f"{BENCH}.json")) or "{}")
    commits = {record.commit for row in trials.values() for record in row}
    commits |= {bench["commit"]} if bench else set()
    if len(commits) > 1:
        raise bad_input(f"{FOLDER}/ mixes the commits {sorted(commits)}; keep the files of one")
    return Recorded(next(iter(commits), None), trials, bench)


def add_record(root: Path, name: str, record: Record) -> None:
    (root / FOLDER).mkdir(exist_ok=True)
    append_line(root / FOLDER / f"{name}.jsonl", record.model_dump_json(exclude_defaults=True))


def write_bench(root: Path, commit: str, figures: dict[str, Any]) -> None:
    text = json.dumps({"commit": commit, **figures}, indent=1) + "\n"
    write_atomically(root / FOLDER / f"{BENCH}.json", text.encode())


def _git(root: Path, *words: str) -> str:
    command = ["git", *words, "--", "src"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=_GIT_DEADLINE)
    if done.returncode:
        raise bad_input(f"cannot tell which commit this is: {done.stderr.strip()[:200]}")
    return done.stdout.strip()


def measured_commit(root: Path, recorded: str | None) -> str:
    """The last commit that changed src/. Raises `BAD_INPUT` unless new trials would be of it."""
    if changes := _git(root, "status", "--porcelain"):
        raise bad_input(f"commit {changes.split()[1]} first, so that the trials are of one commit")
    commit = _git(root, "log", "-1", "--format=%H")[:7]
    if recorded not in (None, commit):
        raise bad_input(
            f"the records are of {recorded}, but src/ is of {commit}: "
            f"delete {FOLDER}/ to measure afresh, or give --trials 0 to write only the pages"
        )
    return commit
