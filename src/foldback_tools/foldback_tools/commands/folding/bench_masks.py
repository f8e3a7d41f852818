"""`foldback bench-masks`."""

from typing import Annotated

import typer

from foldback_tools.commands import options
from foldback_tools.commands.scene_options import Camera


def bench_masks(
    scenes: Annotated[int, typer.Option(min=1, max=10**5, help="Scenes to draw.")] = 200,
    camera: Camera = "wide",
    as_json: options.AsJson = False,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="The first scene's seed.")] = 10_000,
) -> None:
    """Measure how well the garment is found, under simulated shadows, exposure and depth waves."""
    from foldback_tools.benchmarks.masks import mask_figures

    options.emit({"simulated": True, **mask_figures(scenes, camera, seed)}, as_json)
