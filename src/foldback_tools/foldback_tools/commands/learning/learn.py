"""`foldback learn`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from foldback_tools.commands import options


def learn(
    logs: Annotated[Path, typer.Argument(help="A folder of one cell's logs.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the better model.")],
    model: options.Model = None,
    cell: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The cell file, if commissioning fitted its monitor."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Improve the policy and the monitor from a cell's own folds.

    The policy learns how far each hand overshoots, from the creases that the camera saw it make.
    The monitor learns from the grasps, if `corrections.yaml` in the folder corrects some.

    One fold in four is held out. The policy is offered if it would have missed its places there by
    3 mm less, with p under 0.05 by Wilcoxon's test over the folds. The monitor is offered if it
    makes fewer mistakes there, and passes no more empty grasps. If neither is, nothing is written
    and the status is 1. It takes up to 1,000 logs, from subfolders too.

    Keys: `model`, `folds`, `held_out` and `skipped`. `policy` and `monitor` each have `offered` and
    a `reason`. Once tried, the first has `miss_before`, `miss_after` and the hands' `overshoots`,
    in metres, and the second `mistakes_before` and `mistakes_after`.
    """
    from foldback_tools.training.on_the_job import learn_from

    result = learn_from(logs, out, model, cell)
    if as_json:
        options.emit(result, as_json)
    else:
        _print(result)
    raise typer.Exit(0 if result["model"] else 1)


def _print(result: dict[str, Any]) -> None:
    typer.echo(f"Of {result['folds']} folds, {result['held_out']} were held out.")
    if skipped := result["skipped"]:
        typer.echo(f"Left out: {len(skipped)}, such as {skipped[0]['log']}: {skipped[0]['reason']}")
    for part in ("policy", "monitor"):
        outcome = "A new {} is offered" if result[part]["offered"] else "No new {} is offered"
        typer.echo(f"{outcome.format(part)}: {result[part]['reason']}.")
    if result["model"]:
        typer.echo(f"model: {result['model']}")
