"""`foldback report`: a fold's log, or a folder of them, as a page."""

from pathlib import Path
from typing import Annotated, Any

import typer

from foldback_core.errors import bad_input
from foldback_core.formats.files import write_atomically
from foldback_tools.commands.options import AsJson, emit

_Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The page; by default beside the log, or in the folder."),
]


def report(
    log: Annotated[Path, typer.Argument(help="A fold's log, or a folder of logs.")],
    out: _Out = None,
    as_json: AsJson = False,
) -> None:
    """Write one HTML page: all that happened in one fold, or how a folder of folds went.

    A folder's keys: `folds`, `neat_folds`, `judged_neat` (their share), `retried_folds`,
    `neat_after_retry`, `grasps`, `grasp_failure` and `median_seconds` (of a neat fold); the same
    for each garment and method under `groups`; and `causes`, `skipped` and each fold under
    `results`.

    It takes up to 10,000 logs, from subfolders too, and leaves out dry runs.
    """
    if out and out.is_dir():
        raise bad_input(f"--out names the page's file, and {out} is a folder")
    if log.is_dir():
        _report_folder(log, out or log / "report.html", as_json)
    else:
        _report_fold(log, out, as_json)


def _report_fold(log: Path, out: Path | None, as_json: bool) -> None:
    from foldback_core.formats.fold_log import read_log
    from foldback_tools.logs.report_page import render_report

    record = read_log(log)
    page = out or log.with_suffix(".html")
    if page.resolve() == log.resolve():
        raise bad_input(f"the page would overwrite the log {log}; name another with --out")
    write_atomically(page, render_report(record, log.name).encode(errors="replace"))
    result = {"events": len(record.entries), "damaged_lines": len(record.damaged_lines)}
    emit({"page": str(page), "simulated": record.header.simulated, **result}, as_json)


def _report_folder(folder: Path, page: Path, as_json: bool) -> None:
    from foldback_tools.logs.folder_page import render_folder

    if page.resolve().suffix == ".jsonl":
        raise bad_input(f"{page} is a log's name, not a page's; name another with --out")
    text, figures = render_folder(folder)
    write_atomically(page, text.encode(errors="replace"))
    if as_json:
        emit({"page": str(page), **figures}, as_json)
    else:
        _print(figures, page)


def _print(figures: dict[str, Any], page: Path) -> None:
    simulated = f" ({count} simulated)" if (count := figures["simulated_folds"]) else ""
    typer.echo(f"{figures['neat_folds']} of {figures['folds']} folds{simulated} were judged neat.")
    for cause in figures["causes"]:
        typer.echo(f"{cause['folds']:6} {cause['cause']}: {cause['messages'][0]['example']}")
    if figures["skipped"]:
        typer.echo(f"Left out: {len(figures['skipped'])}. The page says which, and why.")
    typer.echo(f"page: {page}")
