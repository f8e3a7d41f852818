"""`foldback inspect`: what a data set holds, and what is wrong with it."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from foldback_tools.commands.options import AsJson, emit


def inspect(
    data: Annotated[Path, typer.Argument(help="A data set.")],
    episode: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this one, with its key actions.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder, for pictures of each episode and a page."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count a data set's episodes, steps and picks, and warn of what would spoil training.

    Keys: `episodes`, `steps`, `picks` (one for each hand that closes) and `clouds`, among others.
    """
    from foldback_learn.dataset import Dataset
    from foldback_tools.data.exchange.new_folder import new_folder
    from foldback_tools.data.inspection.survey import survey

    dataset = Dataset(data)
    with new_folder(out) if out else nullcontext() as draft:
        result = survey(dataset, episode, draft)
    if out:
        result["page"] = str(out / "index.html")
    emit(result if as_json else result | {"warnings": result["warnings"] or 0}, as_json)
