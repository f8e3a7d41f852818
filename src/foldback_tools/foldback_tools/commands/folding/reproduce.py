"""`foldback reproduce`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from foldback_tools.commands import options
from foldback_tools.trials.workers import use_one_thread


def reproduce(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Trials, tables and plots; resumed if it exists.")
    ] = Path("out/reproduce"),
    preset: Annotated[
        Literal["full", "quick"],
        typer.Option(help="`full`: 30 trials of every row. `quick`: 3 of each method on towels."),
    ] = "full",
    trials: Annotated[
        int | None, typer.Option(min=0, max=1000, help="For each row; 0 only writes the tables.")
    ] = None,
    table: Annotated[list[str] | None, typer.Option(help="Run only these tables.")] = None,
    case: Annotated[list[str] | None, typer.Option(help="Run only these cases.")] = None,
    method: Annotated[list[str] | None, typer.Option(help="Run only these methods.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="The first trial's.")] = 11000,
    workers: options.Workers = None,
    ray: options.Ray = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare the methods as the paper does, in simulation, on paired seeds.

    Keys: `tables` and `monitor`.

    The paper's tables are `garments`, `slips`, `generalisation` and `ablations`. Ours are
    `no-faults`, `additions`, `no-spots`, `backbones` and `physics`. `--table`, `--case` and
    `--method` may each be repeated. A baseline is skipped for a garment that it is not shipped for.

    The folder gets `trials.jsonl`, a plot of each table, and `tables.md`. There FS has Wilson's 95%
    interval and the paper's figure beside it, and each method has a paired test against the first
    of its case. A mean over categories takes the seeds that all of them have.
    """
    use_one_thread()
    from foldback_tools.trials.comparisons import run

    if trials is None:
        trials = 3 if preset == "quick" else 30
    if preset == "quick" and not (table or case):
        table, case = ["garments"], ["towel"]
    selection = run.Selection(range(seed, seed + trials), table or (), case or (), method or ())
    result = run.reproduce(selection, out, workers, ray)
    if not as_json:
        del result["tables"], result["monitor"]
    options.emit(result, as_json)
