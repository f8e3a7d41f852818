"""`foldback bench-landmarks`."""

from pathlib import Path
from typing import Annotated

import typer

from foldback_tools.commands import options


def bench_landmarks(
    outlines: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Outline files. Only the held-out ones are measured."),
    ] = None,
    turns: Annotated[int, typer.Option(min=1, max=1000, help="Clouds of each of those.")] = 4,
    drawn: Annotated[
        int, typer.Option(min=0, max=10**5, help="Drawn garments of each category.")
    ] = 50,
    model: options.Model = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure recognition on simulated clouds of flat garments, at any turn.

    Each outline is seen from the `wide` camera's pose at 640 by 360, with ragged edges and 2 to 5
    mm of depth noise, and goes through ingest. The category is not given, and a wrong family counts
    as a miss for every landmark.
    """
    import torch

    from foldback_garments.recognition.model_files import SHIPPED
    from foldback_tools.benchmarks.recognition import measure

    torch.set_num_threads(1)
    results = list(measure(model or SHIPPED, outlines, turns, drawn))
    options.emit({"simulated": True, "results": results}, as_json)
