"""`foldback train-landmarks`."""

from pathlib import Path
from typing import Annotated

import typer

from foldback_tools.commands.options import AsJson, emit


def train_landmarks(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model; resumed after a kill.")],
    outlines: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Real garments' outline files. Names that end in a multiple of 3 are held out.",
        ),
    ] = None,
    photos: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Photographs of garments: CLASS-NAME.jpg and CLASS-NAME.mask.png."
        ),
    ] = None,
    credit: Annotated[str, typer.Option(help="Whose those are, for the model's manifest.")] = "",
    examples: Annotated[
        int | None, typer.Option(help="Clouds to learn from, if not the shipped net's number.")
    ] = None,
    scenes: Annotated[
        int | None, typer.Option(help="Garments in the simulated cell, if not the shipped net's.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Steps, if not the shipped net's.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="Seeds the training.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Train the net that recognises a garment and its landmarks.

    The photographs show upright garments. Their classes are t-shirt, polo, shirt, longsleeve,
    hoodie, pants and shorts.
    """
    from foldback_garments.recognition.model_files import LandmarkRecipe
    from foldback_tools.training.landmarks import procedure

    flags = {"examples": examples, "scenes": scenes, "steps": steps, "seed": seed}
    recipe = LandmarkRecipe.parse({k: v for k, v in flags.items() if v is not None}, "the flags")
    info = procedure.train_landmarks(out, outlines, recipe, credit, photos)
    learned = {"real_outlines": info.real_outlines, "photographs": info.photographs}
    emit({"model": str(out), **learned, "steps": recipe.steps}, as_json)
