"""Run the trials that are not yet in results/, then write docs/results.md and the README's row."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.files import write_atomically
from foldback_tools.commands import options
from foldback_tools.commands.exit_status import exit_status
from foldback_tools.trials.workers import use_one_thread

from .pages import current_pages
from .records import BENCH, measured_commit, read_records, write_bench
from .rows import ROWS

ROOT = Path(__file__).resolve().parents[2]
_NAMES = (*ROWS, BENCH)


def measure(
    root: Path, asked: list[str], trials: int | None, paths: dict[str, list[Path]], workers: int
) -> None:
    """Add what the rows lack. A row without its outside data is skipped, unless it is asked for."""
    from foldback_tools.trials.comparisons.run import chosen_among

    from .measure import bench_figures, missing_jobs, run_jobs

    names, recorded, runnable = chosen_among("row", asked, _NAMES), read_records(root), []
    for name in (name for name in dict.fromkeys(names) if name != BENCH):
        if not (lacking := [flag for flag in ROWS[name].needs if not paths.get(flag)]):
            runnable.append(name)
            continue
        reason = f"the row {name} needs --{lacking[0].replace('_', '-')}"
        if asked:
            raise bad_input(reason)
        typer.echo(f"skipped: {reason}", err=True)
    commit = measured_commit(root, recorded.commit)
    run_jobs(root, commit, missing_jobs(runnable, trials, recorded, paths), workers)
    if BENCH in names and not recorded.bench:
        write_bench(root, commit, bench_figures())


def results(
    rows: Annotated[
        list[str] | None, typer.Argument(help=f"Of {', '.join(_NAMES)}. All by default.")
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=0, max=1000, help="For each row; 0 only writes the pages.")
    ] = None,
    arm_meshes: Annotated[
        list[Path] | None, typer.Option(exists=True, help="A URDF. Several are taken in turn.")
    ] = None,
    photos: Annotated[
        list[Path] | None, typer.Option(exists=True, help="A folder of photographs with masks.")
    ] = None,
    outline: Annotated[
        list[Path] | None, typer.Option(exists=True, help="A folder of outlines of `other`.")
    ] = None,
    workers: options.Workers = None,
) -> None:
    """Measure the results of one commit, and write their tables into the docs.

    It goes on from its records after a kill. Several runs may work at once, on different rows.
    """
    use_one_thread()
    paths = {"arm_meshes": arm_meshes or [], "photos": photos or [], "outline": outline or []}
    if trials != 0:
        measure(ROOT, rows or [], trials, paths, workers or 0)
    for path, text in current_pages(ROOT).items():
        write_atomically(path, text.encode())


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(results)
    try:
        app()
    except FoldBackError as error:
        typer.echo(f"results: {error}", err=True)
        sys.exit(exit_status(error.code))
