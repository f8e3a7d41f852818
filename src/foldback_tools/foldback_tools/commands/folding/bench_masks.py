"""`foldback bench-masks`."""

from typing import Annotated

import typer

from foldback_tools.commands import options
from foldback_tools.commands.scene_options import ArmMeshes, Camera, Depth, Photos, scene_from


def bench_masks(
    scenes: Annotated[int, typer.Option(min=1, max=10**5, help="Scenes to draw.")] = 200,
    camera: Camera = "wide",
    as_json: options.AsJson = False,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="The first scene's seed.")] = 10_000,
    arm_meshes: ArmMeshes = "",
    depth: Depth = None,
    photos: Photos = "",
) -> None:
    """Measure how well the garment is found, on simulated tables and in simulated light.

    Keys: `good_masks`, `good_masks_with_table` and `false_refusals`, among others.
    """
    from foldback_tools.benchmarks.masks import mask_figures

    first = scene_from(seed=seed, camera=camera, arm_meshes=arm_meshes, depth=depth, photos=photos)
    options.emit({"simulated": True, **mask_figures(scenes, first)}, as_json)
