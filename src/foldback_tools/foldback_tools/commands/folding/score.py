"""`foldback score`: the paper's metrics, from the logs of real folds."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foldback_core.errors import bad_input
from foldback_core.formats.files import files_in
from foldback_tools.commands.options import AsJson, emit

if TYPE_CHECKING:
    from foldback_tools.logs.real_scores import LoggedFold

MAX_LOGS = 2000
_KEYS = ("trials", "fs", "sc", "rs", "frs", "iou", "recoveries")
_Logs = Annotated[list[Path], typer.Argument(help="Folds' logs, or folders of them.")]
_Reference = Annotated[
    Path, typer.Option(metavar="DEMO", help="A data set of the garment, or one episode file of it.")
]
_Stages = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Confirm the stages by lines such as `fold-1.jsonl: y n`."),
]
_Yes = Annotated[bool, typer.Option("--yes", help="Confirm every stage that was run to its end.")]
_Ask = Annotated[bool, typer.Option("--ask", help="Ask you, and do not take the inspector's word.")]


def score(
    logs: _Logs,
    reference: _Reference,
    stages: _Stages = None,
    yes: _Yes = False,
    as_json: AsJson = False,
    ask: _Ask = False,
) -> None:
    """Score real folds against a demonstration. The inspector says which stages went well.

    Keys: `sc` is the share of the required stages that are confirmed. A fold requires as many as
    the reference has, or as its own plan if that has more. `iou` is the mean overlap of the last
    view from above with the reference's. `fs` is the share of folds that ran to their end with
    every stage confirmed and an IoU of 0.80 or more. `recoveries` counts the stages with a
    rollback. `rs` is the share of those that are confirmed, and `frs` the share that also needed
    only one retry.

    `results` has each log's own figures, its `reference` episode, and the `start_iou` of the two
    first views. `skipped` lists dry runs, other garments, and folds that were resumed after a
    completed stage. The paper's Det and Pres need the truth about each grasp, so they are not
    given.

    From a data set, the reference is the episode whose start was most like the fold's, if possible
    among those with the same order of picks. The fold's result plays no part in that choice.
    """
    from foldback_tools.commands.confirmations import Confirmations, ask_operator

    if bool(stages) + yes + ask > 1:
        raise bad_input("give either --stages or --yes or --ask")
    paths, confirm = _named(logs), Confirmations(stages).of if stages else ask_operator

    from foldback_tools.logs.real_scores import read_references, score_fold
    from foldback_tools.trials.metrics import summarize

    garment, demos = read_references(reference)
    folds, skipped = _read(paths, garment)

    def good(fold: "LoggedFold") -> Sequence[bool]:
        if yes:
            return [True] * fold.stages_run
        if fold.judged is None or stages or ask:
            return confirm(fold.name, fold.stages_run)
        return fold.judged

    results = [score_fold(fold, demos, good(fold)) for fold in folds]
    summary = summarize(results)
    for result in results:
        del result["counts"]
        _warn_if_laid_apart(result)
    emit({**{key: summary[key] for key in _KEYS}, "skipped": skipped, "results": results}, as_json)


def _named(given: list[Path]) -> dict[str, Path]:
    """Each log once, by its path from the folder that holds them all."""
    paths: dict[Path, None] = {}
    for path in given:
        found = files_in(path, ".jsonl") if path.is_dir() else [path]
        if not found:
            raise bad_input(f"the folder {path} holds no log (*.jsonl)")
        paths |= dict.fromkeys(each.resolve() for each in found)
    if len(paths) > MAX_LOGS:
        raise bad_input(f"there are {len(paths):,} logs; the limit is {MAX_LOGS:,}")
    root = os.path.commonpath([path.parent for path in paths])
    return {str(path.relative_to(root)): path for path in paths}


def _read(paths: dict[str, Path], garment: str) -> tuple[list["LoggedFold"], list[dict[str, str]]]:
    """All of them before the first question, so that a bad file wastes no answers."""
    from foldback_core.formats.fold_log import read_log
    from foldback_tools.logs.real_scores import logged_fold, why_no_trial

    folds, skipped = [], []
    for name, path in paths.items():
        log = read_log(path)
        if log.damaged_lines:
            typer.echo(f"foldback: {name}: cannot read line {log.damaged_lines[0]}", err=True)
        if reason := why_no_trial(log, garment):
            skipped.append({"log": name, "reason": reason})
        else:
            folds.append(logged_fold(name, log))
    if not folds:
        raise bad_input("no log can be scored; of {log}, {reason}".format(**skipped[0]))
    return folds, skipped


def _warn_if_laid_apart(result: dict[str, Any]) -> None:
    from foldback_garments.folds.overlap import LEAST_IOU

    if result["stages_completed"] and result["start_iou"] < LEAST_IOU:
        typer.echo(
            f"foldback: {result['log']}: the garment started unlike any reference (IoU "
            f"{result['start_iou']:.2f}), so even a good fold will score low",
            err=True,
        )
