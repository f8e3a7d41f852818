"""`foldback recipe`."""

from pathlib import Path
from typing import Annotated

import typer

from foldback_core.settings import FoldChoice
from foldback_sim.scene import Scene
from foldback_tools.commands import options
from foldback_tools.commands.scene_options import OutlineFile, Rotate, Size


def recipe(
    fold: Annotated[str, typer.Argument(metavar="[NAME|FILE]", help="The recipe.")] = "",
    garment: options.Garment = "tshirt",
    fit: options.Fit = None,
    size: Size = None,
    outline: OutlineFile = None,
    rotate: Rotate = None,
    seed: options.Seed = 0,
    out: Annotated[Path, typer.Option(metavar="PNG", help="The picture.")] = Path("recipe.png"),
    as_json: options.AsJson = False,
) -> None:
    """Draw a fold stage by stage, with where Baxter's hands would pick. Nothing moves."""
    asked: FoldChoice = options.fold_from(fold, fit)
    values = {"garment": garment, "seed": seed, "outline": outline or "", "rotate": rotate}
    values |= {"size": options.sides_from("--size", size), **asked.model_dump()}
    scene = Scene.parse(values, "bad flag")

    from foldback_garments.routes.router import choose_route
    from foldback_sim.cell.categories import draw_garment
    from foldback_tools.logs.recipe_picture import write_recipe_picture

    route = choose_route(laid := draw_garment(scene), asked=scene)
    write_recipe_picture(laid, route, out)
    result = {"strategy": route.strategy.name, "stages": len(route.moves)}
    options.emit(
        result | {"folded_size": route.strategy.size.tolist(), "picture": str(out)}, as_json
    )
