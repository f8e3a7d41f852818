"""`foldback train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from foldback_core.errors import bad_input
from foldback_tools import options


def train(
    data: Annotated[
        list[Path], typer.Argument(help="Data sets. The policy is for the garment of the first.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model; resumed after a kill.")],
    preset: Annotated[
        str, typer.Option(metavar="default|tiny", help="`tiny` is a trial run that cannot fold.")
    ] = "default",
    steps: Annotated[
        int | None, typer.Option(min=1, max=10**8, help="The transformer's, if not the preset's.")
    ] = None,
    learning_rate: Annotated[
        float | None, typer.Option(max=1, help="The transformer's highest, if not the preset's.")
    ] = None,
    base: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Start from this model's policy.")
    ] = None,
    only: Annotated[
        Literal["policy", "monitor"] | None,
        typer.Option(help="Train just this."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="Seeds the training.")] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Train the tokenizer, the transformer and the monitor, on CUDA where there is one."""
    from foldback_tools.training import PRESETS, Run, train_model

    if preset not in PRESETS:
        raise bad_input(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
    recipe = PRESETS[preset].with_transformer(steps, learning_rate)
    figures = train_model(Run(tuple(data), recipe, seed, only, base), out)
    options.emit({"model": str(out), **figures}, as_json)
