"""How a folder of logged folds went: the rates, and the causes of failure."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from foldback_core.errors import bad_input
from foldback_core.formats.fold_log import Log

MAX_LOGS = 10_000
MAX_FILES = 200_000
"""Files and folders that are looked through for logs."""
NEAT = "NEAT"
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_MESSAGES = 3
"""So many of a cause's commonest messages are given."""


@dataclass(frozen=True)
class FoldRow:
    """What the summary needs of one log."""

    log: str
    started: str
    simulated: bool
    garment: str
    method: str
    outcome: str
    """`NEAT`, an error code's name, `UNFINISHED` if the log stops short, or `NOT_JUDGED`."""
    message: str
    quality: float | None
    seconds: float
    retries: int
    grasps: int
    failed_grasps: int
    damaged_lines: int


def logs_under(folder: Path) -> list[Path]:
    """The `.jsonl` files in it and in its folders, in order. Hidden ones are left out."""
    found, looked_at = [], 0
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, n) for n in files if n.endswith(".jsonl") and not n.startswith(".")]
        if (looked_at := looked_at + len(folders) + len(files)) > MAX_FILES:
            raise bad_input(f"{folder} holds over {MAX_FILES:,} files; name the folder of the logs")
        if len(found) > MAX_LOGS:
            raise bad_input(f"{folder} holds over {MAX_LOGS:,} logs, which is a report's limit")
    if not found:
        raise bad_input(f"the folder {folder} holds no log (*.jsonl)")
    return sorted(found)


def _outcome(log: Log) -> tuple[str, str]:
    ending = next((entry for entry in log.entries if entry.kind == "finished"), None)
    if ending is None:
        return "UNFINISHED", "the log stops before the fold ended"
    if ending.code != "NONE":
        return ending.code, ending.message
    if log.verdict is None:
        return "NOT_JUDGED", ending.message
    return NEAT if log.verdict.judged_neat else "UNTIDY", log.verdict.message


def fold_row(name: str, log: Log) -> FoldRow:
    entries, method = log.entries, log.header.task.get("method")
    verdicts = log.grasps
    # `started` comes before the robot has told the time.
    times = [entry.time for entry in entries if entry.kind != "started"] or [0.0]
    return FoldRow(
        name,
        log.header.started,
        log.header.simulated,
        log.garment,
        str(method.get("name", "") if isinstance(method, dict) else ""),
        *_outcome(log),
        quality=log.verdict.inspection.quality if log.verdict and log.verdict.inspection else None,
        seconds=round(max(times[-1] - times[0], 0.0), 1),
        retries=max((entry.retries for entry in entries), default=0),
        grasps=len(verdicts),
        failed_grasps=sum(not verdict.verified for verdict in verdicts),
        damaged_lines=len(log.damaged_lines),
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _rates(rows: Sequence[FoldRow]) -> dict[str, Any]:
    neat, retried = [row for row in rows if row.outcome == NEAT], [r for r in rows if r.retries]
    grasps = sum(row.grasps for row in rows)
    return {
        "folds": len(rows),
        "neat_folds": len(neat),
        "judged_neat": _share(len(neat), len(rows)),
        "retried_folds": len(retried),
        "neat_after_retry": _share(sum(row.outcome == NEAT for row in retried), len(retried)),
        "grasps": grasps,
        "grasp_failure": _share(sum(row.failed_grasps for row in rows), grasps),
        "median_seconds": median(row.seconds for row in neat) if neat else None,
    }


def _commonest(messages: Iterable[str]) -> list[dict[str, Any]]:
    """Messages that differ only in their numbers are one, and the first stands for them."""
    alike = defaultdict(list)
    for message in messages:
        alike[_NUMBER.sub("", message.partition(". ")[0])].append(message)
    groups = sorted(alike.values(), key=len, reverse=True)[:_MESSAGES]
    return [{"folds": len(group), "example": group[0]} for group in groups]


def summary_of(rows: Sequence[FoldRow]) -> dict[str, Any]:
    """The rates of all the folds and of each group, and the causes with the commonest first."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.simulated, row.garment, row.method].append(row)
    failed = Counter(row.outcome for row in rows if row.outcome != NEAT)
    return {
        **_rates(rows),
        "simulated_folds": sum(row.simulated for row in rows),
        "groups": [
            {"garment": garment, "method": method, "simulated": simulated, **_rates(group)}
            for (simulated, garment, method), group in sorted(groups.items())
        ],
        "causes": [
            {
                "cause": cause,
                "folds": count,
                "messages": _commonest(row.message for row in rows if row.outcome == cause),
            }
            for cause, count in failed.most_common()
        ],
    }
