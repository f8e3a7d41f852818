"""`foldback report`: a fold's log as a page."""

from pathlib import Path
from typing import Annotated

import typer

from foldback_core.errors import bad_input
from foldback_core.formats.files import write_atomically
from foldback_tools.commands.options import AsJson, emit


def report(
    log: Annotated[Path, typer.Argument(help="A fold's log.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The page; by default, beside the log.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write one HTML page of what a fold saw, planned, judged and retried."""
    from foldback_core.formats.fold_log import read_log
    from foldback_tools.logs.report_page import render_report

    record = read_log(log)
    page = out or log.with_suffix(".html")
    if page.resolve() == log.resolve():
        raise bad_input(f"the page would overwrite the log {log}; name another with --out")
    write_atomically(page, render_report(record, log.name).encode(errors="replace"))
    result = {"events": len(record.entries), "damaged_lines": len(record.damaged_lines)}
    emit({"page": str(page), "simulated": record.header.simulated, **result}, as_json)
