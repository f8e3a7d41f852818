"""`foldback train`."""

from pathlib import Path
from typing import Annotated

import typer

from foldback_core.errors import bad_input
from foldback_tools import options


def train(
    data: Annotated[Path, typer.Argument(help="A data set, as `foldback demos` writes.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model; resumed after a kill.")],
    preset: Annotated[
        str, typer.Option(metavar="default|tiny", help="`tiny` is a trial run that cannot fold.")
    ] = "default",
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="Seeds the training.")] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Train the tokenizer, the transformer and the monitor, on CUDA where there is one."""
    from foldback_tools.training import PRESETS, train_model

    if preset not in PRESETS:
        raise bad_input(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
    options.emit({"model": str(out), **train_model(data, out, PRESETS[preset], seed)}, as_json)
