"""A folder of logs as one HTML page. It holds one log in memory at a time."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.fold_log import read_log
from foldback_tools.logs.folder_summary import NEAT, fold_row, logs_under, summary_of
from foldback_tools.logs.pages import template
from foldback_tools.logs.snapshots import before_and_after


def render_folder(folder: Path) -> tuple[str, dict[str, Any]]:
    """The page, and its figures. Dry runs and files that are no logs are listed as `skipped`."""
    cards, skipped = [], []
    for path in tqdm(logs_under(folder), "reading", disable=None, delay=1):
        name = str(path.relative_to(folder))
        try:
            log = read_log(path, brief=True)
        except FoldBackError as error:
            skipped.append({"log": name, "reason": error.message})
            continue
        if log.header.task.get("dry_run"):
            skipped.append({"log": name, "reason": "it is a dry run"})
            continue
        pictures = [each.thumbnail() for each in before_and_after(log) if each]
        cards.append((fold_row(name, log), pictures))
    if not cards:
        raise bad_input("no log can be reported; of {log}, {reason}".format(**skipped[0]))
    cards.sort(key=lambda card: card[0].started)
    rows = [row for row, _ in cards]
    summary = summary_of(rows) | {"skipped": skipped}
    page = template("folder.html.j2").render(
        title=folder.resolve().name,
        summary=summary,
        period=(rows[0].started, rows[-1].started),
        failed=[card for card in cards if card[0].outcome != NEAT],
        neat=[card for card in cards if card[0].outcome == NEAT],
    )
    return page, summary | {"results": [asdict(row) for row in rows]}
