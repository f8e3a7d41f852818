"""`foldback train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from foldback_core.errors import bad_input
from foldback_core.settings import PolicyKind
from foldback_tools.commands import options


def train(
    data: Annotated[
        list[Path], typer.Argument(help="Data sets. The policy is for the garment of the first.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model; resumed after a kill.")],
    preset: Annotated[
        str | None,
        typer.Option(
            metavar="default|fine-tune|tiny",
            help="`fine-tune` is the default with --from. `tiny` is a trial run that cannot fold.",
        ),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, max=10**8, help="The policy's, if not the preset's.")
    ] = None,
    learning_rate: Annotated[
        float | None, typer.Option(max=1, help="The policy's highest, if not the preset's.")
    ] = None,
    base: Annotated[
        Path | None,
        typer.Option("--from", metavar="MODEL", help="Start from a folder, or a shipped garment."),
    ] = None,
    only: Annotated[
        Literal["policy", "monitor"] | None,
        typer.Option(help="Train just this."),
    ] = None,
    policy: Annotated[PolicyKind, typer.Option(help="Ours, or a baseline.")] = "masked",
    held_out: Annotated[
        float, typer.Option(help="The share of the episodes that is only measured, up to 0.5.")
    ] = 0.1,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="Seeds the training.")] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Train a policy and the monitor, on CUDA where there is one. It also runs under torchrun.

    Several data sets must agree in their ingest settings. The `default` preset is 9,000 steps, and
    `fine-tune` 1,500 at a lower rate. With `--steps`, no other network trains for longer than the
    policy, or than 100 steps.

    Keys: `tokenizer_error_mm` is the median distance between a held-out fingertip and where its
    token puts it. `monitor_threshold` is the one, from 0.15 to 0.85, with the fewest mistakes on
    held-out grasps. `monitor_caught` and `monitor_false_alarms` are of those same grasps. Their
    failures are made up as in training, which flatters the monitor.
    """
    from foldback_learn.distributed import process_group, rank
    from foldback_tools.training.procedure import TrainingRun, train_model
    from foldback_tools.training.recipes import PRESETS

    preset = preset or ("fine-tune" if base else "default")
    if preset not in PRESETS:
        raise bad_input(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
    recipe = PRESETS[preset].with_policy(steps, learning_rate)
    with process_group():
        figures = train_model(
            TrainingRun(tuple(data), recipe, seed, only, base, policy, held_out), out
        )
        if rank() == 0:
            options.emit({"model": str(out), **figures}, as_json)
