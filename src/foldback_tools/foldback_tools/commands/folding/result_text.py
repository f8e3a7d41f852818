"""What `fold` and `eval` print for a person: one plain result, then the figures."""

from collections.abc import Mapping
from typing import Any

import typer

from foldback_tools.commands.options import emit

_PAPER_METRICS = frozenset(
    {"success", "stages_completed", "stages_required", "iou", "landmark_errors"}
    | {"fs", "sc", "rs", "frs", "det", "pres"}
)


def print_fold(result: Mapping[str, Any]) -> None:
    """Print the keys of `fold_result`."""
    if result["neat"]:
        verdict = "is folded neatly"
    elif result["error_code"] == "NONE":
        verdict = "is folded, but not neatly"
    else:
        verdict = f"is not folded neatly: {result['message']}"
    _print(f"the simulated garment {verdict}", result)


def print_evaluation(result: Mapping[str, Any]) -> None:
    """Print the keys of `evaluate`, without each trial's own."""
    neat = sum(trial["neat"] for trial in result["results"])
    figures = {key: value for key, value in result.items() if key != "results"}
    _print(f"{neat} of {result['trials']} simulated folds ended neat", figures)


def _print(headline: str, figures: Mapping[str, Any]) -> None:
    typer.echo(f"Result: {headline}.\n")
    emit({key: value for key, value in figures.items() if key not in _PAPER_METRICS}, False)
    typer.echo("\nThe paper's metrics compare with one reference, which a neat fold may miss:")
    emit({f"  paper's {key}": figures[key] for key in figures if key in _PAPER_METRICS}, False)
